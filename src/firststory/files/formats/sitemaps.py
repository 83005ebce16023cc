"""News sitemaps, which give each article's link, headline and date."""

import re
from typing import Any

from firststory.core.errors import InputError
from firststory.files.dates.parser import first_time
from firststory.files.publishers import host_of

_ROOT = re.compile(r"(?:<[?!][^>]*>\s*)*<(?:\w+:)?(urlset|sitemapindex)\b")


def is_sitemap(document: str) -> bool:
    return bool(_ROOT.match(document))


def sitemap_rows(document: str, name: str) -> list[dict[str, Any]]:
    from lxml import etree

    try:
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
        root = etree.fromstring(document.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is a sitemap that is broken or cut short ({error.msg}). Download it again.") from None
    rows = list(map(_row, root.iterfind("{*}url")))
    if len(root) and not any(row["title"] for row in rows):
        kind = "a sitemap without headlines" if rows else "a list of sitemaps"
        raise InputError(f"{name} is {kind}. Give the site's news sitemap, or its feed.")
    return rows


def _row(entry: Any) -> dict[str, Any]:
    def value(*path: str) -> str:
        return " ".join(entry.findtext("/".join("{*}" + tag for tag in path), "").split())

    link = value("loc") if host_of(value("loc")) else ""
    return {
        "id": link,
        "title": value("news", "title"),
        "text": "",
        "time": first_time(value("news", "publication_date"), value("lastmod")),
        "source": value("news", "publication", "name"),
        "url": link,
        "lang": value("news", "publication", "language"),
        "tags": value("news", "keywords"),
    }
