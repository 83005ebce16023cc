"""The digest, and how it reads as Markdown, HTML and JSON. Publishers' text stays text in each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from urllib.parse import quote

from firststory.core.errors import OptionError
from firststory.core.jinja import render
from firststory.core.wording import clock_time, counted, joined, one_line
from firststory.files.output import atomic_write
from firststory.monitor.feeds.gaps import Gap
from firststory.store.database import as_json
from firststory.store.records import Event, Plain
from firststory.summaries.summary import Summary


@dataclass(frozen=True, slots=True)
class Item(Plain):
    """An event, told by those of its stories that are in the period and pass any filters."""

    event: Event
    headline: str
    """The event's title."""
    url: str
    """The link of the event's most telling report."""
    added: int
    """The number of those stories."""
    summary: Summary
    """Of those stories. Its headline is that of one of them, if the title is from another story."""

    @property
    def facts(self) -> str:
        event = self.event
        size = counted(event.stories, "story")
        return joined(
            event.place.label if event.place else "",
            counted(event.sources, "source"),
            f"{self.added:,} of {size}" if self.added < event.stories else size,
            f"since {clock_time(event.first)}",
            f"event {event.id}",
            f"led by: {self.summary.headline}" if self.summary.headline not in ("", self.headline) else "",
        )


@dataclass(frozen=True, slots=True)
class Followed(Plain):
    watch: int
    kind: str
    """watch or follow."""
    label: str
    events: int
    """How many it matched. `items` has the leading ones."""
    items: tuple[Item, ...]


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
    followed: tuple[Followed, ...]
    """Follows and watches that matched something."""
    new: tuple[Item, ...]
    grown: tuple[Item, ...]

    @property
    def period(self) -> str:
        return f"{clock_time(self.since)} to {clock_time(self.until)} {self.until:%Z}"

    def sections(self) -> Iterator[tuple[str, list[Item]]]:
        """Each section's heading and items. An event that an earlier section has is listed without quotes."""
        parts = [
            (f"Following: {one.label}" if one.kind == "follow" else one.label, one.items, one.events)
            for one in self.followed
        ]
        parts += [("New", self.new, self.new_events), ("Growing", self.grown, self.grown_events)]
        told: set[int] = set()
        for title, items, total in parts:
            if items:
                heading = f"{title} (the top {len(items)} of {total:,})" if total > len(items) else title
                yield heading, [replace(item, summary=Summary()) if item.event.id in told else item for item in items]
                told.update(item.event.id for item in items)

    def to_json(self) -> str:
        return as_json(self) + "\n"

    def to_markdown(self) -> str:
        blocks = [f"# {_markdown(self.title)}", f"{self.period}. {self.lead}"]
        blocks += [f"> **Gap:** {_markdown(gap.text)}" for gap in self.gaps]
        for title, items in self.sections():
            blocks.append(f"## {_markdown(title)}")
            for item in items:
                headline, url = _markdown(item.headline), quote(item.url, safe=":/?#@!$&*+,;=%")
                blocks += [f"### [{headline}]({url})" if url else f"### {headline}", _markdown(item.facts)]
                quotes = (f"{one.text} ({one.source})" if one.source else one.text for one in item.summary.sentences)
                blocks.append("\n".join(f"- {_markdown(text)}" for text in quotes))
        return "\n\n".join(filter(None, blocks)) + "\n"

    def to_html(self) -> str:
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


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>&#|~$@{}]|^[-+=]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or it would start a numbered list
