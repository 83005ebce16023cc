"""A digest as Markdown, HTML or JSON. Publishers' text stays text in each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from html import escape
from pathlib import Path
from urllib.parse import quote

from firststory.core.errors import OptionError
from firststory.core.wording import clock_time, counted, joined, one_line
from firststory.monitor.queries.digest import Digest, Item
from firststory.store.database import as_json
from firststory.summaries.summary import Summary

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 42rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 }
h2 { font-size: 1rem; letter-spacing: .03em; border-bottom: 1px solid #8886; margin-top: 2.5rem }
h3 { font-size: 1.15rem; line-height: 1.3; margin: 1.5rem 0 0 }
a { color: inherit; text-decoration-color: #8888 }
p { margin: .35rem 0; overflow-wrap: anywhere }
small, cite { opacity: .75; font-size: .85rem; font-style: normal }
.gap { border-left: 3px solid #d97706; padding-left: .75rem; margin-top: .75rem }
</style>"""


def sections(digest: Digest) -> Iterator[tuple[str, list[Item]]]:
    """Each one's heading and items. An event that an earlier section has told is only named."""
    parts = [
        (f"Following: {one.label}" if one.kind == "follow" else one.label, one.items, one.events)
        for one in digest.followed
    ]
    parts += [("New", digest.new, digest.new_events), ("Growing", digest.grown, digest.grown_events)]
    told: set[int] = set()
    for title, items, total in parts:
        if items:
            heading = f"{title} (the top {len(items)} of {total:,})" if total > len(items) else title
            yield heading, [replace(item, summary=Summary()) if item.event.id in told else item for item in items]
            told.update(item.event.id for item in items)


def period(digest: Digest) -> str:
    return f"{clock_time(digest.since)} to {clock_time(digest.until)} UTC"


def facts(item: Item) -> str:
    event = item.event
    size = counted(event.stories, "story")
    return joined(
        event.place.label if event.place else "",
        counted(event.sources, "source"),
        f"{item.added:,} of {size}" if item.added < event.stories else size,
        f"since {clock_time(event.first)}",
        f"event {event.id}" if item.headline == event.title else f"event {event.id}: {event.title}",
    )


def to_json(digest: Digest) -> str:
    return as_json(digest) + "\n"


def to_markdown(digest: Digest) -> str:
    blocks = [f"# {_markdown(digest.title)}", f"{period(digest)}. {digest.lead}"]
    blocks += [f"> **Gap:** {_markdown(gap.text)}" for gap in digest.gaps]
    for title, items in sections(digest):
        blocks.append(f"## {_markdown(title)}")
        for item in items:
            headline, url = _markdown(item.headline), quote(item.url, safe=":/?#@!$&*+,;=%")
            blocks += [f"### [{headline}]({url})" if url else f"### {headline}", _markdown(facts(item))]
            quotes = (f"{one.text} ({one.source})" if one.source else one.text for one in item.summary.sentences)
            blocks.append("\n".join(f"- {_markdown(text)}" for text in quotes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def to_html(digest: Digest) -> str:
    return f"{_HEAD}\n<title>{_html(digest.title)}</title>\n{html_body(digest)}\n</html>\n"


def html_body(digest: Digest) -> str:
    lines = [f"<h1>{_html(digest.title)}</h1>", f"<p><small>{period(digest)}</small></p>", f"<p>{digest.lead}</p>"]
    lines += [f'<p class="gap"><b>Gap:</b> {_html(gap.text)}</p>' for gap in digest.gaps]
    for title, items in sections(digest):
        lines.append(f"<h2>{_html(title)}</h2>")
        for item in items:
            lines.append(f'<h3 dir="auto">{_link(item.headline, item.url)}</h3>')
            lines.append(f"<p><small>{_html(facts(item))}</small></p>")
            for one in item.summary.sentences:
                lines.append(f'<p dir="auto">{_html(one.text)} <cite>{_link(one.source, one.url)}</cite></p>')
    return "\n".join(lines)


def writer_for(format: str | None, path: Path | None) -> Callable[[Digest], str]:
    """By the format's name, or else by the file's ending."""
    writers = {"markdown": to_markdown, "md": to_markdown, "html": to_html, "htm": to_html}
    writers |= {"json": to_json, "jsonl": to_json}
    if (name := format or (path.suffix[1:] if path else "").lower()) not in writers:
        raise OptionError(f'a digest cannot be written as "{name}". Choose markdown (.md), html or json.')
    return writers[name]


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>&#|~$@{}]|^[-+=]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or it would start a numbered list


def _html(text: str) -> str:
    return escape(one_line(text))


def _link(text: str, url: str) -> str:
    return f'<a href="{_html(url)}">{_html(text)}</a>' if url and text else _html(text)
