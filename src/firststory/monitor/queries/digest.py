"""The digest, and how it reads as Markdown, text, HTML and JSON. Publishers' text stays text in each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from firststory.analysis.categories.taxonomy import UNKNOWN
from firststory.core.errors import OptionError
from firststory.core.jinja import render
from firststory.core.wording import clock_time, counted, day, joined, one_line, period
from firststory.files.output import atomic_write
from firststory.monitor.feeds.gaps import Gap
from firststory.store.database import as_json
from firststory.store.records import Event, Plain
from firststory.summaries.summary import Quote, Summary

_LABELS = {
    "arts": "Arts and entertainment",
    "crime": "Crime and justice",
    "disaster": "Disasters and accidents",
    "economy": "Economy and business",
    "science": "Science and technology",
    UNKNOWN: "Other news",
}


@dataclass(frozen=True, slots=True)
class Item(Plain):
    """An event, told by those of its stories that are in the period and pass any filters."""

    event: Event
    """As it was known at the end of the period."""
    headline: str
    """The event's title. If that is from before the period or beside the filters, their most telling headline."""
    factual: bool
    """Whether the headline states news, as that of a comment, a live blog or a teaser does not."""
    story: int
    """This number, `source` and `url` are of the story that the headline is from."""
    source: str
    url: str
    new: bool
    """Whether the event began in the period."""
    added: int
    """The number of those stories."""
    sources: int
    """How many independent sources they are from."""
    summary: Summary
    repeated: bool = False
    """Whether the event began before the period, and these stories mostly restate its earlier headlines."""

    @property
    def size(self) -> str:
        """In brief, for a list."""
        return counted(self.sources, "source") if self.sources > 1 else self.source


@dataclass(frozen=True, slots=True)
class Report(Plain):
    number: int
    headline: str
    source: str
    url: str
    time: datetime


@dataclass(frozen=True, slots=True)
class Entry(Plain):
    """A top storyline."""

    storyline: int
    headline: str
    """This and `url` are the lead's."""
    url: str
    events: int
    """This, `stories` and `sources` count only what is in the period and passes any filters."""
    stories: int
    sources: int
    first: Report
    """The lead's first report."""
    quotes: tuple[Quote, ...]
    """From the lead's summary: the first sentence that adds to the headline."""
    lead: Item
    developments: tuple[Item, ...] = ()


@dataclass(frozen=True, slots=True)
class Followed(Plain):
    watch: int
    kind: str
    """watch or follow."""
    label: str
    stories: int
    """How many it matched."""
    events: int
    items: tuple[Item, ...] = ()
    """The leading event, and then others that the digest has not told."""


@dataclass(frozen=True, slots=True)
class Section(Plain):
    subject: str
    """One of IPTC's 17 top-level topics, or unknown. A complete report ends with filler."""
    items: tuple[Item, ...]

    @property
    def label(self) -> str:
        return _LABELS.get(self.subject) or self.subject.replace("-", " ").capitalize()


class Paragraph(NamedTuple):
    """An entry or an item, in the words that every format gives it."""

    event: int
    headline: str
    url: str
    facts: str
    quotes: tuple[Quote, ...] = ()
    number: int = 0
    """Its place in the top, if it is there."""
    lines: tuple["Paragraph", ...] = ()


class Part(NamedTuple):
    heading: str
    note: str
    paragraphs: list[Paragraph]


@dataclass(frozen=True, slots=True)
class Digest(Plain):
    title: str
    since: datetime
    until: datetime
    cursor: int
    """For `mark_read`."""
    lead: str
    """The period in one sentence."""
    stories: int
    new_events: int
    grown_events: int
    gaps: tuple[Gap, ...]
    complete: bool
    """Whether it was asked to list every event, each with its summary."""
    top: tuple[Entry, ...] = ()
    followed: tuple[Followed, ...] = ()
    """Follows and watches that matched something, those with the most stories first."""
    sections: tuple[Section, ...] = ()
    new: tuple[Item, ...] = ()
    """The weightiest events that began in the period, told above or not. `grown` has those that began before it."""
    grown: tuple[Item, ...] = ()

    @property
    def period(self) -> str:
        if self.since < self.until and self.since.time() == self.until.time() == time():
            return f"{period(self.since, self.until - timedelta(days=1))} {self.since:%Z}"
        since = f"{clock_time(self.since)} {self.since:%Z}".removesuffix(f" {self.until:%Z}")
        until = f"{clock_time(self.until)} {self.until:%Z}".removeprefix(f"{day(self.since)} ")
        return f"{since} to {until}"

    @property
    def subject(self) -> str:
        """For a message."""
        return f"{self.title}: {self.top[0].headline if self.top else self.lead}"

    @property
    def words(self) -> int:
        return len(self.to_markdown().split())

    @property
    def omission(self) -> str:
        """What a complete report had no room for."""
        left_out = self.new_events + self.grown_events - len(self.new) - len(self.grown)
        return f"It leaves out {counted(left_out, 'event')}: narrow the period." if self.complete and left_out else ""

    def told(self) -> list[Event]:
        """The events that the top, the watches and the sections tell, each once."""
        items = [item for entry in self.top for item in (entry.lead, *entry.developments)]
        items += [item for one in self.followed for item in one.items]
        items += [item for one in self.sections for item in one.items]
        return list({item.event.id: item.event for item in items}.values())

    def parts(self) -> Iterator[Part]:
        if self.top:
            yield Part("Top stories", "", [self._entry(entry, at) for at, entry in enumerate(self.top, 1)])
        places = {entry.lead.event.id: at for at, entry in enumerate(self.top, 1)}
        for one in self.followed:
            note = f"{counted(one.stories, 'story')} in {counted(one.events, 'event')}"
            lines = [self._line(item, places.get(item.event.id)) for item in one.items]
            yield Part(f"{'Following' if one.kind == 'follow' else 'Watch'}: {one.label}", note, lines)
        for section in self.sections:
            yield Part(section.label, "", list(map(self._line, section.items)))

    def _entry(self, entry: Entry, number: int) -> Paragraph:
        lead, first = entry.lead, entry.first
        size = counted(entry.stories, "story") + (f" from {entry.sources:,} sources" if entry.sources > 1 else "")
        is_new = lead.new or first.time >= self.since
        when = clock_time(first.time) if is_new else day(first.time)
        when, by = when.replace(f" {self.until.year}", "").removesuffix(" 00:00"), first.source and f"by {first.source}"
        facts = joined(size, _background(lead), joined("first reported", by, f"on {when}", by=" "))
        lines = tuple(map(self._line, entry.developments))
        return Paragraph(lead.event.id, entry.headline, entry.url, facts, entry.quotes, number, lines)

    def _line(self, item: Item, place: int | None = None) -> Paragraph:
        if not self.complete:
            return Paragraph(item.event.id, item.headline, item.url, f"see {place} above" if place else item.size)
        facts = joined(item.size, period(item.event.first, item.event.last), _background(item))
        return Paragraph(item.event.id, item.headline, item.url, facts, item.summary.sentences[:1])

    def _opening(self) -> str:
        return joined(f"{self.period}.", self.lead, self.omission, by=" ")

    def to_json(self) -> str:
        return as_json(self) + "\n"

    def to_markdown(self) -> str:
        def linked(one: Paragraph) -> str:
            url = quote(one.url, safe=":/?#@!$&*+,;=%")
            return f"[{_markdown(one.headline)}]({url})" if url else _markdown(one.headline)

        def line(one: Paragraph) -> str:
            head = joined(linked(one), one.facts and f"({_markdown(one.facts)})", by=" ")
            return joined(f"- {head}", _markdown(_quoted(one)), by="  \n  ")

        blocks = [f"# {_markdown(self.title)}", self._opening()]
        blocks += [f"> **Gap:** {_markdown(gap.text)}" for gap in self.gaps]
        for heading, note, paragraphs in self.parts():
            blocks += [f"## {_markdown(heading)}", note and f"*{note}*"]
            for one in filter(lambda one: one.number, paragraphs):
                blocks += [f"### {one.number}. {linked(one)}", _markdown(_quoted(one)), f"*{_markdown(one.facts)}*"]
                blocks.append("\n".join(map(line, one.lines)))
            blocks.append("\n".join(line(one) for one in paragraphs if not one.number))
        return joined(*blocks, by="\n\n") + "\n"

    def to_text(self, escape: Callable[[str], str] = one_line, escape_link: Callable[[str], str] = one_line) -> str:
        def block(one: Paragraph) -> str:
            if one.number:
                texts = f"{one.number}. {one.headline}", _quoted(one), one.facts
            else:
                texts = f"- {one.headline}" + (one.facts and f" ({one.facts})"), _quoted(one), ""
            return joined(*map(escape, texts), escape_link(one.url), *map(block, one.lines), by="\n")

        blocks = [self._opening()]
        blocks += [escape(f"Gap: {gap.text}") for gap in self.gaps]
        for heading, note, paragraphs in self.parts():
            between = "\n\n" if paragraphs[0].number else "\n"
            blocks.append(between.join([escape(joined(heading.upper(), note)), *map(block, paragraphs)]))
        return "\n\n".join(blocks) + "\n"

    def to_html(self) -> str:
        """A page that needs nothing else, and is also fit for mail."""
        return render("firststory.monitor.queries", "digest_page.html", digest=self)

    def save(self, path: str | PathLike[str]) -> None:
        """As Markdown, HTML or JSON, by the file's ending."""
        text = writer_for(None, Path(path))(self)
        with atomic_write(path) as file:
            file.write(text.encode())

    def _repr_html_(self) -> str:
        return render("firststory.monitor.queries", "digest.html", digest=self)


def writer_for(format: str | None, path: Path | None) -> Callable[[Digest], str]:
    """By the format's name, or else by the file's ending."""
    writers = {"markdown": Digest.to_markdown, "md": Digest.to_markdown, "html": Digest.to_html, "htm": Digest.to_html}
    writers |= {"json": Digest.to_json, "jsonl": Digest.to_json}
    if (name := format or (path.suffix[1:] if path else "").lower()) not in writers:
        raise OptionError(f'a digest cannot be written as "{name}". Choose markdown (.md), html or json.')
    return writers[name]


def _background(item: Item) -> str:
    return "" if item.headline == item.event.title else f"{'part of' if item.new else 'follows'}: {item.event.title}"


def _quoted(paragraph: Paragraph) -> str:
    return " ".join(f"{one.text} ({one.source})" if one.source else one.text for one in paragraph.quotes)


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>&#|~$@{}]|^[-+=]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or it would start a numbered list
