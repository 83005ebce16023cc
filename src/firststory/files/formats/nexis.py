"""Nexis downloads. The older ones number their documents, and those of Nexis Uni end each with a line."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from firststory.core.wording import one_line
from firststory.files.dates.parser import first_time

NUMBERED = re.compile(
    r"^[ \t]*(?:(?:FOCUS - )?\d+ (?:of|van|de|di) \d+ DOCUMENT(?:S|EN|OS|I)?"
    r"|Do[ck]umento? \d+ (?:von|de|di|van) \d+)\s*?$",
    re.MULTILINE,
)
_END = re.compile(r"End of Document|Ende des Dokuments|Fin du document|Einde van (?:het )?document", re.IGNORECASE)
_BODY = re.compile(r"Body|Text|Corps|Hoofdtekst")
# Headlines and datelines are written like labels too ("LONDON: ..."), so only these count.
_ABOVE = "BYLINE SECTION LENGTH DATELINE HIGHLIGHT SOURCE SERIES AUTOR RUBRIK LÄNGE AUTEUR RUBRIQUE LONGUEUR ORIGINE"
_BELOW = (
    "LOAD-DATE LANGUAGE PUBLICATION-TYPE DOCUMENT-TYPE JOURNAL-CODE GRAPHIC URL SUBJECT UPDATE SPRACHE GRAFIK "
    "DATE-CHARGEMENT LANGUE GRAPHIQUE TYPE-PUBLICATION"
)
_LABEL = re.compile(r"([^\W\d_][\w-]{2,20}) ?: ?(.*)")
_LENGTH = ("LENGTH", "LÄNGE", "LONGUEUR")
_DISTRIBUTOR = "Newstex Blogs"  # stands between the headline and the blog's name
_APPENDIX = ("Classification", "Graphic", "Notes")
_COPYRIGHT = re.compile(r"Copyright (?:\(c\) |© )?\d{4}\b")
_EDITION = re.compile(r"(?:\S+ ){0,3}Edition(?: \d+)?;?", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")

Row = dict[str, Any]


def nexis_rows(paragraphs: Iterable[str]) -> list[Row]:
    """Nothing if these are not the paragraphs of a download."""
    paragraphs = [paragraph for paragraph in paragraphs if paragraph.strip()]
    if any(map(NUMBERED.match, paragraphs)):
        return [_numbered(document) for document in _split(paragraphs, NUMBERED)[1:] if document]
    lines = [one_line(line) for paragraph in paragraphs for line in paragraph.splitlines() if line.strip()]
    if not (any(map(_END.fullmatch, lines)) and any(map(_BODY.fullmatch, lines))):
        return []
    *documents, rest = _split(lines, _END)
    return [_ended(document) for document in (*documents, rest * any(map(_BODY.fullmatch, rest))) if document]


def is_cover(paragraphs: list[str]) -> bool:
    """Whether it is only the list of documents, which comes with a download of one file for each."""
    return any(paragraph.startswith("Job Number:") for paragraph in paragraphs[:10])


def _split(paragraphs: list[str], mark: re.Pattern[str]) -> list[list[str]]:
    documents: list[list[str]] = [[]]
    for paragraph in paragraphs:
        if mark.fullmatch(paragraph):
            documents.append([])
        else:
            documents[-1].append(paragraph)
    return documents


def _numbered(paragraphs: list[str]) -> Row:
    """The publisher, the date, the headline, some labelled lines, the text, and more labelled lines."""
    lines = list(map(one_line, paragraphs))
    if _COPYRIGHT.match(lines[0]) and len(lines) > 1:
        paragraphs, lines = paragraphs[1:], lines[1:]
    dated = next(_date_lines([paragraph.strip().splitlines()[0] for paragraph in paragraphs[:5]]), 0)
    labels = [_label(line) if line[:3].isupper() else "" for line in lines]
    end = next((at for at, label in enumerate(labels) if at > dated and label in _BELOW.split()), len(lines))
    start = next((at for at in range(dated + 1, min(end, dated + 7)) if labels[at] in _ABOVE.split()), dated + 2)
    title = " ".join(line for line in lines[dated + 1 : min(start, end)] if not _EDITION.fullmatch(line))
    text = [lines[at] for at in range(start, end) if labels[at] not in _ABOVE.split()]
    title = next((line for line in text if line.startswith("HEADLINE:")), title)
    text = [line.removeprefix("BODY:").strip() for line in text if not line.startswith("HEADLINE:")]
    return _row(title.removeprefix("HEADLINE:").strip(), lines[0], lines[dated] if dated else "", text, lines[end:])


def _ended(lines: list[str]) -> Row:
    """The headline, the publisher, the date, labelled lines, "Body", the text and an appendix. A cover may lead."""
    lines = [line for line in lines if line != _DISTRIBUTOR]
    body = next((at for at, line in enumerate(lines) if _BODY.fullmatch(line)), len(lines))
    top = next((at for at, line in enumerate(lines[:body]) if _label(line) in _LENGTH), body)
    dated = max(_date_lines(["" if _label(line) in _ABOVE.split() else line for line in lines[:top]]), default=None)
    title, source, date = ["", "", *lines[: 2 if dated is None else dated + 1], *[""] * (dated is None)][-3:]
    below = (at for at in range(body, len(lines)) if lines[at] in _APPENDIX or _label(lines[at]) == "LOAD-DATE")
    end = next(below, len(lines))
    return _row(title, source, date, lines[body + 1 : end], lines[end:])


def _row(title: str, source: str, date: str, text: list[str], appendix: list[str]) -> Row:
    labelled = {found[1].upper(): found[2] for found in map(_LABEL.match, appendix) if found}
    return {
        "title": title,
        "text": "\n".join(line for line in text if line and not _COPYRIGHT.match(line)),
        "time": _time(date) or _time(labelled.get("LOAD-DATE", "")),
        "source": source,
        "url": labelled.get("URL"),
        "lang": labelled.get("LANGUAGE", "").partition(";")[0],
    }


def _date_lines(lines: list[str]) -> Iterator[int]:
    """Where the date may stand. A monthly has no day, so failing a date a short line with a year will do."""
    dated = [at for at, line in enumerate(lines) if at and _YEAR.search(line) and not _COPYRIGHT.match(line)]
    exact = [at for at in dated if _time(lines[at])]
    return iter(exact or [at for at in dated if len(lines[at].split()) <= 3])


def _time(line: str) -> datetime | None:
    """The edition may follow the date."""
    words = line.split()[:12]
    return first_time(*(" ".join(words[:end]) for end in range(len(words), 2, -1)))


def _label(line: str) -> str:
    return found[1].upper() if (found := _LABEL.match(line)) else ""
