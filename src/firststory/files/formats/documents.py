"""Text, HTML and Word files: one story, a download that is split into its stories, or a bundle that is refused."""

import re
from typing import Any

from firststory.core.errors import InputError, Option, Remedy
from firststory.files.columns import TEXT_FIELDS, fields_of
from firststory.files.dates.parser import first_time
from firststory.files.formats.factiva import factiva_rows
from firststory.files.formats.html import html_to_text, lines_of, page_fields, parse_html
from firststory.files.formats.nexis import NUMBERED, nexis_rows
from firststory.files.inference import is_date

# A file that has one of these marks twice holds many articles.
BUNDLES = {
    "a ProQuest download": r"^(?:ProQuest document ID:|Publication title:|Document \d+ of \d+\s*$)",
    "a Factiva download that is not in HTML": r"^Document [A-Za-z0-9]{25}\s*$",
    "a Factiva list of headlines": r"""<tr class=["']?headline\b""",
    "a Europresse download": r"""class=["']?(?:docOcurrContainer|titreArticleVisu)""",
    "a NewsBank download": r"^Record Number: ?\w+\s*$",
    "a Gale download": r"^Gale Document Number:",
    "a Westlaw download": r"^-+ INDEX REFERENCES -+\s*$",
    "a list of references (RIS)": r"^TY  - \w+\s*$",
    "a list of references (BibTeX)": r"^@[A-Za-z]+\{[^,\s]+,",
    "a mailbox": r"^From \S+ +\w{3} \w{3} [ \d]\d ",
    "a web archive (WARC)": r"^WARC/1\.\d\s*$",
    "a corpus in SGML": r"^<(?:DOC|doc|REUTERS)[ >]",
    "a list of bookmarks": r"<(?:A HREF|a href)=[^<>]{1,2000} (?:ADD_DATE|time_added)=",
    "a list of articles with labelled lines": r"^(?i:title|headline) ?: *\S",
}
_RULE = re.compile(r"^(?:[-=_*~#]{3,}[ \t]*\r?$|\f|#{1,3} )", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\s*\n(?:[a-z -].*\n){1,50}?---")
_CLAUSE_END = re.compile(r"""[.,;:。।]["'”’»)]?$""")
_FEWEST_HEADLINES = 3


def text_rows(text: str, id: str, *, checked: bool) -> list[dict[str, Any]]:
    """Unless `checked`, the user has said that it is one story."""
    paragraphs = re.split(r"\n\s*\n", NUMBERED.sub(r"\n\g<0>\n", "\n".join(text.splitlines())))
    if rows := nexis_rows(paragraphs):
        return rows
    if checked:
        _refuse(_marked_bundle(text) or _ruled_bundle(text), "text")
        if _is_list_of_headlines(text):
            choices = Option("format", "lines"), Option("format", "text")
            raise InputError("each of its lines may be a story, or all of them one.", Remedy("Say which", *choices))
    return [{"id": id, "text": text}]


def html_rows(html: str, id: str, *, checked: bool) -> list[dict[str, Any]]:
    if rows := factiva_rows(html):
        return rows
    text = html_to_text(html)
    if rows := nexis_rows(text.split("\n")):
        return rows
    if checked:
        _refuse(_marked_bundle(text) or _marked_bundle(html) or _page_bundle(html), "html")
    fields = page_fields(html)
    return [{**fields, "id": id, "time": first_time(fields["time"])}]


def _refuse(bundle: str, format: str) -> None:
    if bundle:
        raise InputError(
            f"it is {bundle}, which holds many articles and cannot be split. Export them as CSV, Excel or JSON.",
            Remedy("If it is one story, say so", Option("format", format)),
        )


def _marked_bundle(text: str) -> str:
    return next((name for name, mark in BUNDLES.items() if len(re.findall(mark, text, re.MULTILINE)) > 1), "")


def _ruled_bundle(text: str) -> str:
    """An article may have rules and headings too, but not a date under each."""
    if 2 * text.count("\n|") > text.count("\n") > 2:
        return "a table in Markdown"
    parts = _RULE.split(_FRONT_MATTER.sub("", text), 20)
    heads = (part.strip().split("\n")[:5] for part in parts)
    dated = sum(any(_is_date_line(line) for line in head) for head in heads) if len(parts) > 1 else 0
    return "a list of dated articles" if dated > 1 else ""


def _is_date_line(line: str) -> bool:
    return not line.strip().isdigit() and is_date(re.sub(r"^[A-Za-z ]+:", "", line.strip()))


def _is_list_of_headlines(text: str) -> bool:
    """Prose has full stops, and when it is wrapped most of its lines start in lower case."""
    lines = [line.strip() for line in text[:20_000].splitlines() if line.strip()]
    alike = sum(
        3 <= len(line.split()) <= 25 and not line[0].islower() and not _CLAUSE_END.search(line) for line in lines
    )
    return len(lines) >= _FEWEST_HEADLINES and alike >= 0.9 * len(lines)


def _page_bundle(html: str) -> str:
    tree = parse_html(html)
    for table in tree.css("table")[:20]:
        rows = table.css("tr")
        fields = fields_of(map(lines_of, rows[0].css("th, td"))) if len(rows) > 2 else set()
        if len(fields) > 1 and fields & TEXT_FIELDS and 2 * len(lines_of(table)) > len(lines_of(tree.body)):
            return "a table"
    if tree.css_first('meta[property="og:type"][content=article]'):  # whose other articles are teasers
        return ""
    sizes = [len(lines_of(one)) for one in tree.css("article:not(article article):has(h1, h2, h3)")]
    is_list = len(sizes) > 1 and max(sizes) < 0.7 * sum(sizes) and 2 * sum(sizes) > len(lines_of(tree.body))
    return f"a page of {len(sizes)} articles" if is_list else ""
