"""Stories and events as JSON Lines, CSV, GeoJSON and Atom."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement

import msgspec

from firststory.core.errors import Command, OptionError, Remedy
from firststory.core.wording import counted, shortened
from firststory.files.output import atomic_write, open_records, table_writer
from firststory.monitor.feeds.gaps import Gap
from firststory.monitor.feeds.opml import as_xml
from firststory.monitor.queries.cards import Card
from firststory.store.records import Event, Location, StoredStory

Exported: TypeAlias = StoredStory | Event

FORMATS = ("jsonl", "csv", "geojson", "atom")
_FIELDS = {
    "stories": "id event storyline new title text time source url lang tags novelty why copy_of revision_of number "
    "countries kind subject industries",
    "events": "id storyline title stories sources first last source url",
}
COLUMNS = {what: [*fields.split(), "place", "lat", "lon"] for what, fields in _FIELDS.items()}
_SUFFIXES = {".geojson": "geojson", ".atom": "atom", ".xml": "atom"}


def row_of(record: Exported) -> dict[str, Any]:
    """Flat, and readable again by `ingest` and `evaluate`."""
    columns, place = COLUMNS["events" if isinstance(record, Event) else "stories"], _place(record)
    values = msgspec.to_builtins([getattr(record, field) for field in columns[:-3]])
    values += (place.label, place.lat, place.lon) if place else (None, None, None)
    return dict(zip(columns, values, strict=True))


def write(
    what: str, records: Iterable[Exported], path: str | PathLike[str] | None, format: str | None, uid: str
) -> None:
    """To stdout if there is no `path`. Without a `format`, the path's ending names it."""
    if (format or Path(path or "").suffix[1:]).lower() in ("md", "markdown", "html"):
        raise OptionError("an export is data for other programs.", Remedy("For a report to read", Command.DIGEST))
    if format not in (None, *FORMATS):
        raise OptionError(f'there is no format "{format}". Choose one of: {", ".join(FORMATS)}.')
    path = None if str(path) == "-" else path
    format = format or _SUFFIXES.get(Path(path or "").suffix.lower())
    columns = COLUMNS[what]
    if format is None:
        with open_records(path, columns) as add:
            add(map(row_of, records))
        return
    with atomic_write(path) if path else nullcontext(sys.stdout.buffer) as file:
        if format == "csv":
            with table_writer(file, columns, ",") as add:
                add(map(row_of, records))
        elif format == "atom":
            file.write(to_atom(records, f"firststory {what}", uid).encode())
        elif format == "geojson":
            file.writelines(to_geojson(records))
        else:
            file.writelines(msgspec.json.encode(row_of(record)) + b"\n" for record in records)


def to_geojson(records: Iterable[Exported]) -> Iterator[bytes]:
    """A point at each record's main place. A record without a place has no geometry."""
    yield b'{"type":"FeatureCollection","features":['
    for at, record in enumerate(records):
        row = row_of(record)
        lon, lat = row.pop("lon"), row.pop("lat")
        point = None if lat is None else {"type": "Point", "coordinates": [lon, lat]}
        yield (b",\n" if at else b"\n") + msgspec.json.encode({"type": "Feature", "geometry": point, "properties": row})
    yield b"\n]}\n"


def to_atom(records: Iterable[Exported | Card | Gap], title: str, uid: str, name: str = "") -> str:
    """`uid` is the store's, which keeps its entries apart from another's. `name` tells its feeds apart."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, id=f"urn:firststory:{uid}:feed:{quote(name or title)}", title=shortened(title))
    updated, times = SubElement(feed, "updated"), []
    _add(SubElement(feed, "author"), name="firststory")
    for fields in map(_entry, records):
        entry = SubElement(feed, "entry")
        times.append(fields.last)
        _add(entry, id=f"urn:firststory:{uid}:{fields.key}", title=fields.title)
        _add(entry, published=fields.first.isoformat(), updated=fields.last.isoformat())
        SubElement(entry, "content", type="text").text = fields.text
        if fields.url:
            SubElement(entry, "link", href=fields.url)
        if fields.source:
            _add(SubElement(entry, "source"), title=fields.source)
    updated.text = max(times, default=datetime.now(UTC)).isoformat()
    return as_xml(feed)


class _Entry(NamedTuple):
    key: str
    title: str
    first: datetime
    last: datetime
    text: str
    url: str = ""
    source: str = ""


def _entry(record: Exported | Card | Gap) -> _Entry:
    if isinstance(record, Card):
        entry = _entry(record.event)
        return entry._replace(text=" ".join([*(sentence.text for sentence in record.summary), f"({entry.text})"]))
    if isinstance(record, Gap):
        key = f"gap:{quote(record.cause)}:{record.since.astimezone(UTC):%Y%m%d%H%M%S}"
        return _Entry(key, f"News may be missing ({record.cause})", record.since, record.since, record.text)
    if isinstance(record, Event):
        sizes = f"{counted(record.stories, 'story')} from {counted(record.sources, 'independent source')}"
        text = f"{record.place.label}: {sizes}" if record.place else sizes
        return _Entry(f"event:{record.id}", record.title, record.first, record.last, text, record.url, record.source)
    key = f"story:{record.number}"
    return _Entry(key, record.headline, record.time, record.time, record.text, record.url, record.source)


def _add(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag, {"type": "text"} if tag == "title" else {}).text = text


def _place(record: Exported) -> Location | None:
    return record.place if isinstance(record, Event) else next(iter(record.places), None)
