"""`firststory follow --update` and `watches lessons`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from firststory.cli import options
from firststory.cli.output import say, show_table, with_note, wrote_records
from firststory.cli.store import Db, open_store

if TYPE_CHECKING:
    from firststory.monitor import Monitor
    from firststory.monitor.alerts.watches import Watch
    from firststory.monitor.follows.teaching import Lesson

MOST_HEADLINES = 5


def teach(
    monitor: "Monitor", watch: int, examples: Sequence[str], rejected: Sequence[str], undone: Sequence[str]
) -> "Watch":
    """Teach a follow, and say what that changed."""
    for story in undone:
        lesson = monitor.watches.undo(watch, story)
        _say_change(monitor, f"Taking back story {lesson.story}", lesson)
    before = monitor.watches.lessons(watch)
    taught = monitor.watches.teach(watch, examples=examples, rejected=rejected)
    for lesson in reversed([one for one in monitor.watches.lessons(watch) if one not in before]):
        _say_change(monitor, f"Story {lesson.story}", lesson)
        say(f"To take it back: firststory follow --update {watch} --undo '#{lesson.story}'")
    return taught


def _say_change(monitor: "Monitor", cause: str, lesson: "Lesson") -> None:
    say(f"{cause} {lesson.change}.")
    for sign, numbers in (("+", lesson.added), ("-", lesson.removed)):
        for number in numbers[-MOST_HEADLINES:]:
            say(f"  {sign} {monitor.story(number).headline}")
        if numbers[MOST_HEADLINES:]:
            say(f"  {sign} and {len(numbers) - MOST_HEADLINES:,} more")


def list_lessons(watch: Annotated[int, Argument(metavar="ID")], db: Db = None, output: options.Output = None) -> None:
    """Show what a follow was taught, and what each story changed."""
    with open_store(db) as monitor:
        lessons = monitor.watches.lessons(watch)
    if not wrote_records(lessons, output):
        rows = (
            (
                one.story,
                "yes" if one.on_topic else "no",
                with_note(one.headline, one.change if one.time else "at its start"),
            )
            for one in lessons
        )
        show_table(["Story>", "On topic", "Title and change*"], rows, "It has only pasted text.")
