"""The results of `detect` and `cluster`, which can be drawn."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from firststory.analysis.analyzer import OwnPlaces
from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.files import Stories
from firststory.files.time_order import time_order, timestamps
from firststory.results.base import Results, StoryRecord
from firststory.results.figures import Event, Target, check_target
from firststory.results.timeline import draw_timeline
from firststory.results.worldmap import draw_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure


MOST_ROWS = 100


class EventRecord(StoryRecord, Protocol):
    @property
    def event(self) -> int: ...

    @property
    def storyline(self) -> int: ...


R = TypeVar("R", bound=EventRecord)


class Events(Results[R]):
    def __init__(self, records: Iterable[R], given: Stories, places: "OwnPlaces | None" = None) -> None:
        """`places` are the user's own, which the map should know too."""
        super().__init__(records, given)
        self._places = places

    def plot(self, path: Target = None, *, events: int | Iterable[int] = 15) -> "Figure":
        """A timeline with a row for each event.

        Args:
            path: A .png, .svg or .pdf file to save it in.
            events: How many of the largest to show, or their ids.
        """
        check_target(path)
        chosen = self._chosen(events)
        if len(chosen) > MOST_ROWS:
            raise OptionError(f"cannot draw {len(chosen):,} events in one timeline. Choose {MOST_ROWS} at most.")
        return draw_timeline(chosen, self._headline, path)

    def map(self, path: Target = None, *, events: int | Iterable[int] = 500) -> "Figure":
        """A map of where the events happened.

        Args:
            path: A .png, .svg or .pdf file to save it in.
            events: How many of the largest to show, or their ids.
        """
        check_target(path)
        return draw_map(self._chosen(events), self._headline, self._places, path)

    def _frame_row(self, record: Any) -> dict[str, Any]:
        """Every field, so that a frame's columns do not depend on whether there were any copies."""
        return {field: getattr(record, field) for field in record.__match_args__}

    def _headline(self, event: Event) -> str:
        """The headline of its first story."""
        return next((story for story in event.stories if story.time), event.stories[0]).headline

    def _chosen(self, events: int | Iterable[int]) -> list[Event]:
        """Largest first."""
        members = defaultdict(list)
        for at, record in enumerate(self._records):
            members[record.event].append(at)
        if not members:
            raise InputError("there are no stories to draw.")
        ids = list(dict.fromkeys(events if isinstance(events, Iterable) else members))
        if unknown := [id for id in ids if id not in members]:
            raise NotFoundError(f"there is no event {unknown[0]!r}. Take ids from the results' event column.")
        ids.sort(key=lambda id: (-len(members[id]), id))
        if not isinstance(events, Iterable):
            ids = ids[: max(events, 0)] if isinstance(events, Integral) else []
        if not ids:
            raise OptionError(f"events={events!r} leaves nothing to draw. Give a number from 1, or a list of ids.")
        stories = iter(self._stories_of([at for id in ids for at in members[id]]))
        chosen = []
        for id in ids:
            own = list(islice(stories, len(members[id])))
            storyline = self._records[members[id][0]].storyline
            chosen.append(Event(id, storyline, [own[at] for at in time_order(timestamps(own))], members[id]))
        return chosen
