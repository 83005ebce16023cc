"""The results of `detect` and `cluster`, which can be drawn, and compared by source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from firststory.analysis.analyzer import OwnPlaces
from firststory.analysis.categories.classifier import Classifier
from firststory.analysis.categories.taxonomy import is_filler
from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.core.story import Decision
from firststory.files import Stories
from firststory.files.time_order import time_order, timestamps
from firststory.results.base import Results, StoryRecord
from firststory.results.coverage.attention import Indexer, asked
from firststory.results.coverage.inputs import AnalysedInput
from firststory.results.coverage.reports import level_of
from firststory.results.coverage.tables import Attention, Coverage, Spread
from firststory.results.descriptions import title_of
from firststory.results.figures import Event, Headline, Target, check_target
from firststory.results.filler import leading
from firststory.results.timeline import draw_timeline
from firststory.results.worldmap import draw_map
from firststory.summaries.sample import READ_STORIES, even_sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure


MOST_ROWS = 100


class EventRecord(StoryRecord, Protocol):
    @property
    def event(self) -> int: ...

    @property
    def storyline(self) -> int: ...


R = TypeVar("R", bound=EventRecord)


def _titles() -> Headline:
    classifier = Classifier()
    return lambda event: title_of(event.stories, classifier)


class Events(Results[R]):
    def __init__(
        self, records: Iterable[R], given: Stories, indexer: Indexer, places: "OwnPlaces | None" = None
    ) -> None:
        """`places` are the user's own, which the map should know too."""
        super().__init__(records, given)
        self._indexer, self._places = indexer, places

    def plot(self, path: Target = None, *, events: int | Iterable[int] = 15, filler: bool = False) -> "Figure":
        """A timeline with a row for each event.

        Args:
            path: A .png, .svg or .pdf file to save it in.
            events: How many of the largest to show, or their ids.
            filler: Let events that are mostly filler count among the largest.
        """
        check_target(path)
        chosen = self._chosen(events, filler)
        if len(chosen) > MOST_ROWS:
            raise OptionError(f"cannot draw {len(chosen):,} events in one timeline. Choose {MOST_ROWS} at most.")
        return draw_timeline(chosen, _titles(), path)

    def map(self, path: Target = None, *, events: int | Iterable[int] = 500, filler: bool = False) -> "Figure":
        """A map of where the events happened.

        Args:
            path: A .png, .svg or .pdf file to save it in.
            events: How many of the largest to show, or their ids.
            filler: Let events that are mostly filler count among the largest.
        """
        check_target(path)
        return draw_map(self._chosen(events, filler), _titles(), self._places, path)

    def coverage(self) -> Coverage:
        """A record for each source: its events, how often it was first, and how far behind it ran."""
        return self._analysed.coverage()

    def spread(self, event: int | None = None, *, storyline: int | None = None) -> Spread:
        """The order in which sources took up an event or a storyline, who copied whom, and who ignored it."""
        level, id = level_of(event, storyline)
        return self._analysed.spread(level, id)

    def attention(
        self,
        *,
        storylines: int | Iterable[int] = (),
        names: str | Iterable[str] = (),
        places: str | Iterable[str] = (),
        sources: str | Iterable[str] = (),
        every: str | None = None,
    ) -> Attention:
        """The stories on each of these over time, also as shares of the news. By default, on the largest storylines.

        `every` is "hour", "day", "week" or "month". By default the length of the input decides.
        """
        sought = {"name": asked(names), "place": asked(places), "source": asked(sources)}
        return self._analysed.attention(asked(storylines), sought, every)

    @cached_property
    def _analysed(self) -> AnalysedInput:
        stories = self._stories_of(range(len(self._records)))
        groups = [(record.event, record.storyline) for record in self._records]
        decisions = [record for record in self._records if isinstance(record, Decision)]
        return AnalysedInput(stories, groups, decisions or None, self._places, self._indexer)

    def _frame_row(self, record: Any) -> dict[str, Any]:
        """Every field, so that a frame's columns do not depend on whether there were any copies."""
        return {field: getattr(record, field) for field in record.__match_args__}

    def _chosen(self, events: int | Iterable[int], filler: bool) -> list[Event]:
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
        count = len(ids) if isinstance(events, Iterable) else events if isinstance(events, Integral) else 0
        if count < 1:
            raise OptionError(f"events={events!r} leaves nothing to draw. Give a number from 1, or a list of ids.")
        if filler or isinstance(events, Iterable):
            return self._events(ids[:count], members)
        classifier = Classifier()

        def news_among(some: list[int]) -> Iterator[Event]:
            for event in self._events(some, members):
                if not is_filler([one.kind for one in classifier.categories(even_sample(event.stories, READ_STORIES))]):
                    yield event

        if not (chosen := leading(ids, count, news_among, 2 * count)):  # each step reads the input again
            raise InputError("every event is filler. Pass filler=True to draw them.")
        return chosen

    def _events(self, ids: list[int], members: Mapping[int, list[int]]) -> list[Event]:
        stories = iter(self._stories_of([at for id in ids for at in members[id]]))
        chosen = []
        for id in ids:
            own = list(islice(stories, len(members[id])))
            storyline = self._records[members[id][0]].storyline
            chosen.append(Event(id, storyline, [own[at] for at in time_order(timestamps(own))], members[id]))
        return chosen
