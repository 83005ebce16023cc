"""`analyze` on the workers. They also write the JSON, which costs more than the analysis."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import count
from types import SimpleNamespace
from typing import Any, cast

import msgspec

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.annotations import CLASSES, Analysis, analyze_batches
from firststory.analysis.categories.taxonomy import Categories
from firststory.analysis.mentions import NameMention, PlaceMention, Term, TimeMention
from firststory.core.batches import batched
from firststory.core.story import Story, StoryId
from firststory.distributed.archive import RemoteArchive
from firststory.distributed.tasks import Factory
from firststory.distributed.workers import with_absolute_paths


class _Row(msgspec.Struct):
    id: StoryId
    lang: str
    countries: tuple[str, ...]
    kind: str
    subject: str
    industries: tuple[str, ...]
    terms: tuple[Term, ...]
    names: tuple[NameMention, ...]
    places: tuple[PlaceMention, ...]
    times: tuple[TimeMention, ...]


class Piece:
    """The analyses of consecutive stories."""

    def __init__(self, lines: list[bytes], first: int, archive: RemoteArchive) -> None:
        self._lines, self._archive, self._numbers = lines, archive, range(first, first + len(lines))

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Analysis]:
        return map(partial(_Fetched, self), count(), map(msgspec.json.Decoder(_Row).decode, self._lines))

    def json_rows(self) -> Iterator[Any]:
        """For a writer of JSON, which copies them as they are."""
        return map(msgspec.Raw, self._lines)

    @cached_property
    def stories(self) -> list[Story]:
        return self._archive.take(self._numbers)


class _Fetched(Analysis):
    __slots__ = ("_piece", "_place")

    def __init__(self, piece: Piece, place: int, row: _Row) -> None:
        unpacked = SimpleNamespace(lang=row.lang, **{name: [getattr(row, name)] for name in ("countries", *CLASSES)})
        unpacked.categories = [Categories(row.kind, row.subject, row.industries)]
        super().__init__(row.id, cast(Any, unpacked), 0)
        self._piece, self._place = piece, place

    @property
    def story(self) -> Story:
        return self._piece.stories[self._place]


def analyze_pieces(archive: RemoteArchive, **options: Any) -> Iterator[Piece]:
    """The options are an `Analyzer`'s."""
    Analyzer(**options)  # so that a wrong one is reported before any file is read
    factory, first = Factory(partial(Analyzer, **with_absolute_paths(options))), 0
    for lines in archive.map_pieces(partial(factory.use, _json_lines)):
        yield Piece(lines, first, archive)
        first += len(lines)


def _json_lines(analyzer: Analyzer, stories: list[Story]) -> list[bytes]:
    return [msgspec.json.encode(one.to_row()) for batch in analyze_batches(batched(stories), analyzer) for one in batch]
