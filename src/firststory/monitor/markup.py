"""A digest as Markdown, HTML or JSON. Publishers' text stays text in each."""

import re
from collections.abc import Iterator
from html import escape
from urllib.parse import quote

from firststory.monitor.digest import Digest, Item, clock_time, counted
from firststory.store.database import as_json

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>News digest</title>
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
</style>
<h1>News digest</h1>"""


def sections(digest: Digest) -> Iterator[tuple[str, tuple[Item, ...]]]:
    yield from ((followed.label, followed.items) for followed in digest.followed)
    for title, items, total in (("New", digest.new, digest.new_events), ("Growing", digest.grown, digest.grown_events)):
        if items:
            yield title + f" (the top {len(items)} of {total:,})" * (total > len(items)), items


def period(digest: Digest) -> str:
    return f"{clock_time(digest.since)} to {clock_time(digest.until)} UTC"


def facts(item: Item) -> str:
    event = item.event
    size = counted(event.stories, "story") + f", {item.added:,} new" * (item.added < event.stories)
    parts = event.place.label if event.place else "", counted(event.sources, "source"), size, clock_time(event.first)
    return " · ".join([*filter(None, parts), f"event {event.id}"])


def to_json(digest: Digest) -> str:
    return as_json(digest) + "\n"


def to_markdown(digest: Digest) -> str:
    blocks = ["# News digest", f"{period(digest)}. {digest.lead}"]
    blocks += [f"> **Gap:** {_markdown(gap.text)}" for gap in digest.gaps]
    for title, items in sections(digest):
        blocks.append(f"## {_markdown(title)}")
        for item in items:
            headline, url = _markdown(item.event.title), quote(item.event.url, safe=":/?#@!$&*+,;=%")
            blocks += [f"### [{headline}]({url})" if url else f"### {headline}", _markdown(facts(item))]
            quotes = (f"{one.text} ({one.source})" if one.source else one.text for one in item.summary.sentences)
            blocks.append("\n".join(f"- {_markdown(text)}" for text in quotes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def to_html(digest: Digest) -> str:
    lines = [_HEAD, f"<p><small>{period(digest)}</small></p>", f"<p>{digest.lead}</p>"]
    lines += [f'<p class="gap">{_html(gap.text)}</p>' for gap in digest.gaps]
    for title, items in sections(digest):
        lines.append(f"<h2>{_html(title)}</h2>")
        for item in items:
            lines.append(f'<h3 dir="auto">{_link(item.event.title, item.event.url)}</h3>')
            lines.append(f"<p><small>{_html(facts(item))}</small></p>")
            for one in item.summary.sentences:
                lines.append(f'<p dir="auto">{_html(one.text)} <cite>{_link(one.source, one.url)}</cite></p>')
    return "\n".join([*lines, "</html>\n"])


def _one_line(text: str) -> str:
    return _CONTROLS.sub("", " ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#|~$@{}]|^[-+=]|:(?=//)|(?<=www)\.|(?<=\d)[.)](?= )", r"\\\g<0>", _one_line(text))


def _html(text: str) -> str:
    return escape(_one_line(text))


def _link(text: str, url: str) -> str:
    return f'<a href="{_html(url)}">{_html(text)}</a>' if url and text else _html(text)
