from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from heapq import nlargest
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import firststory
from firststory.cli import options
from firststory.cli.first_run import precompiling
from firststory.cli.options import Inputs, with_option_groups
from firststory.cli.output import inert, is_terminal, progress, record_writer, show_table, show_text
from firststory.core.story import Decision, Story
from firststory.core.wording import one_line, period

app = typer.Typer()

COLUMNS = ("id", "event", "storyline", "new", "novelty", "why", "copy_of", "revision_of")
SHOWN_EVENTS = 15
_MOST_TALLIED = 250_000


@dataclass
class PaperOptions:
    """The parameters of the papers' methods. Only `window` applies to the default method too."""

    window: Annotated[int | None, Option(metavar="N", help="How many earlier stories to remember.")] = None
    decay: Annotated[bool | None, Option(help="yang: let older stories count for less. On unless told.")] = None
    novelty_threshold: Annotated[
        float | None, Option(metavar="X", help="yang: a story is new up to this similarity. 0.16 unless told.")
    ] = None
    clustering_threshold: Annotated[
        float | None, Option(metavar="X", help="yang: join a cluster only above this similarity. Off unless told.")
    ] = None
    terms: Annotated[int | None, Option(metavar="K", help="yang: keep only a story's K heaviest terms.")] = None
    weighting: Annotated[str | None, Option(metavar="SMART", help="yang: term weights. ltc unless told.")] = None
    background: Annotated[
        str | None,
        Option(metavar="FILE", help='yang: start IDF from these stories, or "none", not the shipped counts.'),
    ] = None
    update_idf: Annotated[bool | None, Option(help="yang: count each story towards IDF. On unless told.")] = None
    stop_words: Annotated[bool | None, Option(help="yang: drop function words. On unless told.")] = None
    stemming: Annotated[bool | None, Option(help="yang: stem words. On unless told.")] = None
    threshold: Annotated[
        float | None, Option(metavar="X", help="makkonen, skew and the cosines: join an event only above this score.")
    ] = None
    subjects: Annotated[
        bool | None,
        Option(help="makkonen, skew and the cosines: join only events of the story's subject. Off unless told."),
    ] = None
    class_weights: Annotated[
        tuple[float, float, float, float] | None,
        Option(metavar="PLACES NAMES TERMS TIMES", help="makkonen and cosine-classes: 2 2 0.8 1 unless told."),
    ] = None
    reward: Annotated[
        float | None,
        Option(metavar="X", help="makkonen: factor for a third shared class, and a fourth. 1.5 unless told."),
    ] = None
    penalty: Annotated[
        float | None, Option(metavar="X", help="makkonen: factor for sharing no term. 0.5 unless told.")
    ] = None
    fill_classes: Annotated[
        bool | None,
        Option(
            help="makkonen, skew and cosine-classes: score a class that a story lacks as its terms. On unless told."
        ),
    ] = None
    shortlist: Annotated[
        int | None, Option(metavar="N", help="makkonen and skew: events to compare in full. 100 unless told.")
    ] = None
    skew_models: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="skew: labelled stories to fit the models on (repeatable), or a saved .toml pair."),
    ] = None


@app.command()
@with_option_groups
def detect(
    inputs: Inputs,
    paper_options: PaperOptions,
    output: options.Output = None,
    method: Annotated[
        str, Option(metavar="NAME", help="default, yang, makkonen, skew, cosine or cosine-classes.")
    ] = "default",
    encoder: options.Encoder = None,
    model: options.Model = None,
    granularity: options.Granularity = None,
    places: options.Places = None,
) -> None:
    """Flag first stories and group stories into events, on arrival."""
    batches = inputs.batches(output)

    chosen: dict[str, Any] = vars(paper_options) | {"skew_models": paper_options.skew_models or None}
    if paper_options.background == "none":
        chosen["background"] = False
    with precompiling(method):
        detector = firststory.Detector(
            method, encoder=encoder, model=model, granularity=granularity, places=places, **chosen
        )
        run_detector(detector, batches, output, live=inputs.live)


def run_detector(
    detector: "firststory.Detector", batches: Iterable[list[Story]], output: Path | None, live: bool = False
) -> None:
    """With `live`, each batch is answered before the next is awaited."""
    overview = Overview() if is_terminal() else None
    one_by_one = ((batch, detector.decide(detector.analyze(batch))) for batch in batches)
    with (
        record_writer(output, COLUMNS) as write,
        progress("Stories", shown=not live) as advance,
    ):
        for stories, decisions in one_by_one if live else detector.add_batches(batches):
            if write:
                write([decision.to_dict() for decision in decisions])
            if overview:
                overview.add(stories, decisions)
            if live and not write:
                for story, decision in zip(stories, decisions, strict=True):
                    print(f"{'NEW' if decision.new else 'old'}  event {decision.event:<6} {one_line(story.headline)}")
            advance(len(stories))
    if overview:
        overview.show()


@dataclass(slots=True)
class _Event:
    headline: str
    stories: int = 0
    first: date | None = None
    last: date | None = None


class Overview:
    """What a terminal shows of a run: its largest events."""

    def __init__(self) -> None:
        self._events: dict[int, _Event] = {}  # the one that grew last comes last
        self._stories = self._first_stories = self._repeats = 0

    def add(self, stories: Sequence[Story], decisions: Sequence[Decision]) -> None:
        for story, decision in zip(stories, decisions, strict=True):
            event = self._events.pop(decision.event, None) or _Event(story.headline)
            self._events[decision.event] = event
            event.stories += 1
            if story.time:
                day = story.time.date()
                event.first, event.last = min(event.first or day, day), max(event.last or day, day)
            self._first_stories += decision.new
            self._repeats += decision.copy_of is not None or decision.revision_of is not None
        self._stories += len(stories)
        if len(self._events) > 2 * _MOST_TALLIED:  # so that memory does not follow the file
            self._events = dict(self._largest()) | dict(list(self._events.items())[-_MOST_TALLIED:])

    def _largest(self) -> list[tuple[int, _Event]]:
        return nlargest(SHOWN_EVENTS, self._events.items(), key=lambda item: (item[1].stories, -item[0]))

    def show(self) -> None:
        show_text(
            f"Stories: [bold]{self._stories:,}[/]   First stories: [bold]{self._first_stories:,}[/]   "
            f"Copies and revisions: [bold]{self._repeats:,}[/]\n"
        )
        rows = (
            (inert(number, "dim"), f"{event.stories:,}", inert(period(event.first, event.last), "cyan"), event.headline)
            for number, event in self._largest()
        )
        show_table(["Event>", "Stories>", "Dates", "First story*"], rows)
