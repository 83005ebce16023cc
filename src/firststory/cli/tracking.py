"""Send a tracking run to a file, a pipe or a person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from heapq import nlargest
from pathlib import Path

from firststory.cli.output import inert, is_terminal, printable, progress
from firststory.core.story import Story
from firststory.files.output import open_records
from firststory.tracking.tracker import Match, TopicName

SHOWN_STORIES, SHOWN_OF_EACH = 40, 8


def run_tracker(
    results: Iterable[tuple[list[Story], list[Match]]], output: Path | None, each: bool, live: bool
) -> None:
    findings = Findings(SHOWN_OF_EACH if each else SHOWN_STORIES) if is_terminal() else None
    columns = ["id", "score", "on_topic", *["example"] * each, "why"]
    with ExitStack() as stack:
        write = stack.enter_context(open_records(output, columns)) if output or findings is None else None
        advance = stack.enter_context(progress("Stories", shown=not live))
        for stories, matches in results:
            if write:
                write(map(Match.to_dict, matches))
            if findings:
                findings.add(stories, matches)
            if live and not write:
                for story, match in _on_topic(stories, matches):
                    topic = f"[{printable(match.example)[:30]}]  " * each
                    print(f"{match.score:.2f}  {topic}{printable(match.id)}  {printable(story.headline)}")
            advance(len(stories))
    if findings:
        findings.show()


def _on_topic(stories: list[Story], matches: list[Match]) -> Iterator[tuple[Story, Match]]:
    return ((stories[at * len(stories) // len(matches)], match) for at, match in enumerate(matches) if match.on_topic)


class Findings:
    """What a person sees: each topic's best stories, in the order in which they came."""

    def __init__(self, shown: int) -> None:
        self._shown = shown
        self._best: dict[TopicName, list[tuple[float, int, Match, str, str]]] = defaultdict(list)
        self._scored: Counter[TopicName] = Counter()
        self._found: Counter[TopicName] = Counter()

    def add(self, stories: list[Story], matches: list[Match]) -> None:
        self._scored.update(match.example for match in matches)
        for story, match in _on_topic(stories, matches):
            self._found[match.example] += 1
            day = f"{story.time.day} {story.time:%b %Y}" if story.time else ""
            best = self._best[match.example]
            best.append((match.score, -self._found[match.example], match, day, story.headline))
            best[:] = nlargest(self._shown, best)

    def show(self) -> None:
        from rich.console import Console
        from rich.table import Table

        console = Console(highlight=False)
        if not self._scored:
            console.print("No story comes after the examples.")
        for name, scored in self._scored.items():
            found, best = self._found[name], self._best[name]
            if name is not None:
                console.print(inert(f"Example: {name}", "bold"), no_wrap=True, overflow="ellipsis")
            rest = f"   The best {len(best)} are shown; -o FILE writes all." * (found > len(best))
            console.print(f"On topic: [bold]{found:,}[/] of {scored:,}{rest}\n")
            table = Table(box=None, pad_edge=False, header_style="bold")
            table.add_column("Score", justify="right", no_wrap=True)
            table.add_column("Date", justify="right", style="cyan", no_wrap=True)
            table.add_column("Id", style="dim", overflow="fold", max_width=20)
            table.add_column("Story")
            for score, _, match, day, headline in sorted(best, key=lambda row: -row[1]):
                story = inert(headline).append("\n").append(inert(match.why, "dim"))
                table.add_row(f"{score:.2f}", day, inert(match.id), story)
            if best:
                console.print(table, "")
