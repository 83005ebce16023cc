"""Factiva's pages of articles, saved with or without their indexing."""

import re
from typing import TYPE_CHECKING, Any

from firststory.files.dates.parser import first_time, is_clock
from firststory.files.formats.html import lines_of, parse_html

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_ARTICLE = re.compile(r"""class=["']?article ([a-z]{2})[a-z]*Article""")
_NUMBER = re.compile(r"\w+ (\w{8,})")  # "Document LBA0000020260316em3g00001", in the page's language


def factiva_rows(html: str) -> list[dict[str, Any]]:
    """Nothing if it is another page."""
    if not _ARTICLE.search(html):
        return []
    return list(map(_row, parse_html(html).css("div.article[class$=Article]")))


def _row(article: "LexborNode") -> dict[str, Any]:
    rows = (row.css("td") for row in article.css("tr:has(> td.index)"))
    fields = {lines_of(cells[0]): lines_of(cells[1]) for cells in rows if len(cells) > 1} or _unlabelled(article)
    day, number = fields.get("PD", ""), _NUMBER.fullmatch(fields.get("AN", ""))
    language = _ARTICLE.match(f"class={article.attributes.get('class')}")
    return {
        "id": number and number[1],
        "title": " ".join(fields.get("HD", "").split()),
        "text": "\n".join(filter(None, (fields.get("LP"), fields.get("TD")))),
        "time": first_time(f"{day} {fields.get('ET', '')}", day),
        "source": fields.get("SN"),
        "lang": language and language[1],
    }


def _unlabelled(article: "LexborNode") -> dict[str, str]:
    """Without the indexing, the publisher follows the date and the time, each on a line of its own."""
    lines = [lines_of(line) for line in article.iter() if line.tag == "div" and not line.attributes]
    dated = next((at for at, line in enumerate(lines) if first_time(line)), len(lines))
    day, rest = "".join(lines[dated : dated + 1]), [*lines[dated + 1 :], "", ""]
    clock = rest.pop(0) if is_clock(rest[0]) else ""
    return {
        "HD": " ".join(map(lines_of, article.css("[class$=Headline]")[:1])),
        "PD": day,
        "ET": clock,
        "SN": rest[0],
        "TD": "\n".join(filter(None, map(lines_of, article.css(".articleParagraph")))),
        "AN": "".join(map(lines_of, article.css("p:not([class])")[-1:])),
    }
