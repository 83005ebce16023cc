"""Run a detector over batches of stories, towards a file, a pipe or a person."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from firststory.cli.output import is_terminal, printable, progress
from firststory.core.story import Story

if TYPE_CHECKING:
    from firststory.detection.detector import Detector

COLUMNS = ("id", "event", "storyline", "new", "novelty", "why", "copy_of", "revision_of")


def run_detector(detector: "Detector", batches: Iterable[list[Story]], output: Path | None, live: bool = False) -> None:
    """With `live`, each batch is answered before the next is awaited."""
    from firststory.detection.precompile import precompiling
    from firststory.files.output import open_records

    overview = None
    if is_terminal():
        from firststory.cli.overview import Overview

        overview = Overview()
    echo = live and overview is not None and output is None
    one_by_one = ((batch, detector.decide(detector.analyze(batch))) for batch in batches)
    with ExitStack() as stack:
        stack.enter_context(precompiling(detector.method))
        write = stack.enter_context(open_records(output, COLUMNS)) if output or overview is None else None
        advance = stack.enter_context(progress("Stories", shown=not live))
        for stories, decisions in one_by_one if live else detector.add_batches(batches):
            if write:
                write([decision.to_dict() for decision in decisions])
            if overview:
                overview.add(stories, decisions)
            if echo:
                for story, decision in zip(stories, decisions, strict=True):
                    print(f"{'NEW' if decision.new else 'old'}  event {decision.event:<6} {printable(story.headline)}")
            advance(len(stories))
    if overview:
        overview.show()
