"""On the very first run, a second process compiles a method's loop while this one compiles the analysis.

They share only the cache of kernels. If the helper is late or fails, the loop is compiled here as it always would be.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from firststory.analysis.evidence import DIGEST, ENTRY, SENTENCE, Evidence
from firststory.core.story import Story
from firststory.detection.detector import Analyzed, Detector
from firststory.detection.method import make_method
from firststory.detection.repeats import marks_of
from firststory.kernels.compiler import on_first_compile
from firststory.kernels.keys import offsets


@contextmanager
def precompiling(method: str) -> Iterator[None]:
    with ExitStack() as stack:

        def start_helper() -> None:
            # -P, so that no module is taken from the folder that the user happens to be in.
            command, nowhere = [sys.executable, "-P", "-m", __name__, method], subprocess.DEVNULL
            helper = stack.enter_context(subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))
            stack.callback(helper.kill)

        on_first_compile.append(start_helper)
        stack.callback(on_first_compile.remove, start_helper)
        yield


def compile_loop(method: str) -> None:
    """Decide a blank story, which needs no analysis."""
    stories, digests, bounds = [Story()], np.zeros(1, DIGEST), offsets([0])
    evidence = Evidence(digests, np.zeros(0, ENTRY), bounds, np.zeros(0, SENTENCE), bounds)
    extra = make_method(method, {}).analyze(stories)
    Detector(method).decide(Analyzed(stories, evidence, marks_of(stories, digests), extra))


if __name__ == "__main__":
    compile_loop(sys.argv[1])
