"""`firststory demo`."""

import sys

import typer

from firststory.cli import options

ORDER = 0
app = typer.Typer()


@app.command()
def demo(output: options.Output = None) -> None:
    """Find the events in a bundled sample of invented news, offline."""
    from firststory import sample
    from firststory.cli.detecting import run_detector
    from firststory.detection.detector import Detector

    print("A sample of invented news: the places are real, the happenings and people are not.\n", file=sys.stderr)
    run_detector(Detector(), options.story_batches([sample.PATH]), output)
    print("\nNow try your own stories: firststory detect FILE", file=sys.stderr)
