from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from firststory.cli import options
from firststory.cli.options import Inputs, with_option_groups
from firststory.cli.output import inert, is_terminal, progress, record_writer, show_table, show_text, stacked, with_note
from firststory.core.story import Story
from firststory.core.wording import one_line, shortened

if TYPE_CHECKING:
    from rich.text import Text

    from firststory.tracking.tracker import Match, TopicName

app = typer.Typer()

SHOWN_STORIES, SHOWN_OF_EACH = 40, 8
ID_WIDTH = 20


@app.command()
@with_option_groups
def track(
    inputs: Inputs,
    examples: Annotated[
        list[str] | None, Option("--example", metavar="ID", help="A story that is on topic. Repeatable.")
    ] = None,
    negatives: Annotated[
        list[str] | None,
        Option("--not", metavar="ID", help="A story that is not, from its place in the stream on. Repeatable."),
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="An example in your own or pasted words. Repeatable.")
    ] = None,
    each: Annotated[bool, Option("--each", help="Make every example a topic of its own.")] = False,
    threshold: Annotated[
        float | None, Option(metavar="X", help="A story is on topic above this score. Raise it for fewer.")
    ] = None,
    encoder: options.Encoder = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="Tracking weights fitted to your own labels.")] = None,
    places: options.Places = None,
    output: options.Output = None,
) -> None:
    """Follow an event from a few example stories."""
    batches = inputs.batches(output)
    from firststory.tracking.run import Run
    from firststory.tracking.tracker import Tracker

    tracker, live = Tracker(threshold=threshold, encoder=encoder, model=model, places=places), inputs.live
    results = Run(tracker, examples, negatives, text, each).batches(batches, live)
    findings = Findings(SHOWN_OF_EACH if each else SHOWN_STORIES) if is_terminal() else None
    columns = ["id", "score", "on_topic", *["example"] * each, "why"]
    with record_writer(output, columns) as write, progress("Stories", shown=not live) as advance:
        for stories, matches in results:
            if write:
                write(match.to_dict() for match in matches)
            if findings:
                findings.add(stories, matches)
            if live and not write:
                for story, match in _on_topic(stories, matches):
                    topic = f"[{one_line(match.example)[:30]}]  " * each
                    print(f"{match.score:.2f}  {topic}{one_line(match.id)}  {one_line(story.headline)}")
            advance(len(stories))
    if findings:
        findings.show()


def _on_topic(stories: list[Story], matches: list["Match"]) -> Iterator[tuple[Story, "Match"]]:
    return ((stories[at * len(stories) // len(matches)], match) for at, match in enumerate(matches) if match.on_topic)


class Findings:
    """What a person sees: each topic's best stories, in the order in which they came."""

    def __init__(self, shown: int) -> None:
        self._shown = shown
        self._best: dict[TopicName, list[tuple[float, int, Match, str, str]]] = defaultdict(list)
        self._scored: Counter[TopicName] = Counter()
        self._found: Counter[TopicName] = Counter()

    def add(self, stories: list[Story], matches: list["Match"]) -> None:
        self._scored.update(match.example for match in matches)
        for story, match in _on_topic(stories, matches):
            self._found[match.example] += 1
            day = f"{story.time.day} {story.time:%b %Y}" if story.time else ""
            best = self._best[match.example]
            best.append((match.score, -self._found[match.example], match, day, story.headline))
            best[:] = nlargest(self._shown, best)

    def show(self) -> None:
        if not self._scored:
            show_text("No story comes after the examples.")
        for name, scored in self._scored.items():
            found, best = self._found[name], self._best[name]
            if name is not None:
                show_text(inert(shortened(f"Example: {name}", 75), "bold"))
            rest = f"   The best {len(best)} are shown; -o FILE writes all." * (found > len(best))
            show_text(f"On topic: [bold]{found:,}[/] of {scored:,}{rest}\n")
            rows = (
                (f"{score:.2f}", inert(day, "cyan"), _folded(match.id), with_note(headline, match.why))
                for score, _, match, day, headline in sorted(best, key=lambda row: -row[1])
            )
            if best:
                show_table(["Score>", "Date>", "Id", "Story*"], rows)
                show_text("")


def _folded(id: object) -> "Text":
    """An id may be a long link, which must leave room for the headline."""
    text = one_line(id)
    return stacked(*(inert(text[at : at + ID_WIDTH], "dim") for at in range(0, len(text), ID_WIDTH)))
