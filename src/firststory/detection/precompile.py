"""Compiles a method's loop and nothing else: `python -m firststory.detection.precompile METHOD`."""

import sys

import numpy as np

from firststory.analysis.evidence import DIGEST, ENTRY, SENTENCE, Evidence
from firststory.core.story import Story
from firststory.detection.detector import Analyzed, Detector
from firststory.detection.method import make_method
from firststory.detection.repeats import marks_of
from firststory.kernels.keys import offsets


def compile_loop(method: str) -> None:
    """Decide a blank story, which needs no analysis."""
    stories, digests, bounds = [Story()], np.zeros(1, DIGEST), offsets([0])
    evidence = Evidence(digests, np.zeros(0, ENTRY), bounds, np.zeros(0, SENTENCE), bounds)
    extra = make_method(method, {}).analyze(stories)
    Detector(method).decide(Analyzed(stories, evidence, marks_of(stories, digests), extra))


if __name__ == "__main__":
    compile_loop(sys.argv[1])
