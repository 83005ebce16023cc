"""What a column holds, judged by its values, where its name does not tell."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from statistics import median
from typing import Any, NamedTuple

from firststory.core.errors import InputError, Option, Remedy
from firststory.files.cells import BLANKS, CellError, plain, quoted
from firststory.files.columns import simplified
from firststory.files.dates.parser import AmbiguousDateError, is_clock, parse_time
from firststory.files.publishers import host_of

Samples = Mapping[Any, Sequence[Any]]
"""Some of each column's values, none of them blank."""
Found = dict[str, list[Any]]
"""For each field, its columns, best first."""

DOUBTFUL = frozenset({"data", "day", "when", "subject", "article", "story"})
"""Names that their values must bear out. "data" is a date in Italian and Polish, and anything in English."""
LATER_TIMES = frozenset({"updated", "updatedat", "modified"})
SUMMARIES = frozenset({"description", "summary", "abstract", "snippet", "excerpt", "lead", "teaser"})
SHARE = 0.8
"""Of a column's values, how many must be of a kind for the column to be of that kind."""
FEWEST_WORDS = 4
LONGEST_HEADLINE = 25
"""In words."""

_ASIDE = re.compile(
    r"\b(?:gold|label|author|byline|user|image|img|photo|thumbnail|icon|logo|caption|copyright|duration|length|query"
    r"|api|feed|version|id|ref)s?\b"
)
_LABEL = re.compile(r"\b(?:event|topic|cluster|storyline)s?\b")
_NAMED_LIKE = {
    "title": re.compile(r"\b(?:title|headline)$"),
    "text": re.compile(r"\b(?:text|body|content)$"),
    "time": re.compile(r"date|time|publi|creat|issued|releas|posted|epoch|\b(?:ts|day|data|when)\b"),
    "fetched": re.compile(r"crawl|fetch|scrap|index|retriev|download"),
    "published": re.compile(r"publi|\bpub\b"),
}
_DAY_PARTS = (
    "year yr jahr annee ano anno jaar vuosi",
    "month monat mois mes mese maand kuukausi",
    "day tag jour dia giorno dag paiva",
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")


class ChoiceError(InputError):
    """Columns that could each hold a field. Whoever catches it knows the file."""

    def __init__(self, field: str, keys: Sequence[Any]) -> None:
        remedy = Remedy("Choose one", *(Option("columns", {field: str(key)[:60]}) for key in keys[:4]))
        super().__init__(f"{' and '.join(map(quoted, keys[:10]))} could each be the {field}.", remedy)


class DayParts(NamedTuple):
    """The three columns of a date that is split."""

    year: Any
    month: Any
    day: Any


def is_filled(value: Any) -> bool:
    return value.strip() not in BLANKS if isinstance(value, str) else plain(value) is not None


def is_date(value: Any, *, numbers: bool = False) -> bool:
    """A number may as well be an id or a count, so without `numbers` it must be spelled like 20260327."""
    value = plain(value)
    digits = re.fullmatch(r"\d+([.,]\d+)?", str(value))
    if isinstance(value, bool) or (digits and not numbers and not re.fullmatch(r"(19|20)\d{6}", str(value))):
        return False
    try:
        return parse_time(value) is not None
    except CellError as error:
        return isinstance(error, AmbiguousDateError)


def is_link(value: Any) -> bool:
    return isinstance(value, str) and bool(host_of(value)) and " " not in value.strip()


def is_prose(values: Sequence[Any]) -> bool:
    """Whether they are headlines or sentences, and not names, codes, lists or a few categories."""

    def is_wording(value: Any) -> bool:
        return isinstance(value, str) and value[0] not in "[{" and 2 * len(re.findall("[,;|]", value)) < _words(value)

    return (
        _mostly(is_wording, values)
        and _size(values) >= FEWEST_WORDS
        and not (_repeat(values) or _mostly(is_date, values))
    )


def holds_stories(samples: Samples, named: set[str]) -> bool:
    """For a table whose header names only these fields."""
    dated = any(_mostly(is_date, values) for values in samples.values())
    return (dated or "title" in named) and any(map(is_prose, samples.values()))


def infer(named: Found, samples: Samples, unknown: Callable[[str], list[Any]], fixed: set[str]) -> Found:
    """Add to the columns that were found by name. `unknown` gives those that a field may take. The user set `fixed`."""
    if not named and _may_lack_header(list(samples)):
        return named  # or the first story would be lost
    found = {
        field: [key for key in keys if field in fixed or _is_borne_out(field, key, samples)]
        for field, keys in named.items()
    }
    doubted = [key for field, keys in named.items() for key in keys if key not in found[field]]

    def free(field: str) -> Samples:
        taken = {key for keys in found.values() for key in keys}
        keys = [key for key in (*unknown(field), *doubted) if key not in taken and not _ASIDE.search(_in_words(key))]
        return {key: samples[key] for key in keys if samples[key]}

    times = found.get("time", [])
    if times or "time" not in fixed:
        found["time"] = _times(times, samples, free("time"), "time" in fixed)
    missing = [field for field in ("url", "title", "text") if not found.get(field) and field not in fixed]
    if "url" in missing:
        links = [key for key, values in free("url").items() if _mostly(is_link, values) and not _repeat(values)]
        found["url"] = links if len(links) == 1 else []
    if "title" in missing:
        found["title"] = _title(free("title"), [samples[key] for key in found.get("text", ())], "text" in missing)
    if "text" in missing:
        found["text"] = _text(free("text"))
    elif "text" not in fixed and simplified(found["text"][0]) in SUMMARIES:
        least = 2 * _size(samples[found["text"][0]])
        longer = [key for key, values in _prose(free("text")).items() if _size(values) > least]
        found["text"] = longer + found["text"] if len(longer) == 1 else found["text"]
    return {field: keys for field, keys in found.items() if keys}


def _may_lack_header(keys: list[Any]) -> bool:
    if len(keys) == 1:
        return not (_named_like("title", keys) or _named_like("text", keys))
    return any(is_date(key) or is_link(key) or _words(str(key)) >= FEWEST_WORDS for key in keys)


def _is_borne_out(field: str, key: Any, samples: Samples) -> bool:
    values = samples[key]
    if simplified(key) not in DOUBTFUL:
        return True
    if field == "time":
        return _mostly(partial(is_date, numbers=True), values)
    if field == "title":  # a subject is a mail's title, or a story's category
        return is_prose(values) or not (_repeat(values) or len(_prose(samples)) > bool(_named_like("text", samples)))
    return not _mostly(lambda value: is_link(value) or str(value).isdigit(), values)


def _times(named: list[Any], samples: Samples, free: Samples, fixed: bool) -> list[Any]:
    """A column of times of day comes first, since it is joined to the date that follows."""
    clocks = [key for key in named if _mostly(is_clock, samples[key])]
    dates = [key for key in named if key not in clocks]
    if not clocks:
        clocks = [key for key, values in free.items() if all(map(is_clock, values))]
        clocks = clocks if len(clocks) == 1 else []
    filled = [key for key in dates if any(not isinstance(value, bool) for value in samples[key])]
    if not fixed and all(simplified(key) in LATER_TIMES for key in filled):
        worse = _named_like("fetched", free) if filled else []
        dates = _dates({key: values for key, values in free.items() if key not in worse}, samples) + dates
    return clocks + dates if dates else named


def _dates(free: Samples, samples: Samples) -> list[Any]:
    counted = _named_like("time", free)
    dates = {key: values for key, values in free.items() if _mostly(partial(is_date, numbers=key in counted), values)}
    if keys := _named_like("published", dates) or list(dates):
        if any(dates[key] != dates[keys[0]] for key in keys):
            raise ChoiceError("time", keys)
        return keys[:1]
    parts = [[key for key in samples if simplified(key) in names.split()] for names in _DAY_PARTS]
    return [DayParts(*(keys[0] for keys in parts))] if all(parts) else []


def _title(free: Samples, texts: list[Sequence[Any]], lacks_text: bool) -> list[Any]:
    if len(alike := _named_like("title", _strings(free))) == 1:
        return alike
    prose = _prose(free)
    longest = max(map(_size, [*texts, *prose.values()]), default=0)
    hinted_texts = _named_like("text", prose)
    alone = lacks_text and len(prose) == 1
    headlines = [
        key
        for key, values in prose.items()
        if key not in hinted_texts
        and _size(values) <= LONGEST_HEADLINE
        and not _mostly(lambda value: str(value).endswith((".", "。")), values)
        and (alone or _size(values) < longest)
    ]
    return headlines if len(headlines) == 1 else []


def _text(free: Samples) -> list[Any]:
    prose = _prose(free)
    keys = _named_like("text", prose) or list(prose) or _named_like("text", _strings(free))
    longest = max((_size(free[key]) for key in keys), default=0)
    keys = [key for key in keys if 2 * _size(free[key]) > longest]
    if len(keys) > 1:
        raise ChoiceError("text", keys)
    return keys


def _prose(samples: Samples) -> Samples:
    """Without the names of events, which would hand a detector the answer."""
    return {key: values for key, values in samples.items() if not _LABEL.search(_in_words(key)) and is_prose(values)}


def _strings(samples: Samples) -> list[Any]:
    return [key for key, values in samples.items() if _mostly(lambda value: isinstance(value, str), values)]


def _named_like(kind: str, keys: Iterable[Any]) -> list[Any]:
    return [key for key in keys if _NAMED_LIKE[kind].search(_in_words(key))]


def _in_words(name: object) -> str:
    return re.sub(r"\(.*\)|[\W_]|(?<=[a-z])(?=[A-Z])", " ", str(name)[:200]).strip().lower()


def _mostly(is_of_kind: Callable[[Any], bool], values: Sequence[Any]) -> bool:
    return sum(map(is_of_kind, values)) >= SHARE * len(values) > 0


def _repeat(values: Sequence[Any]) -> bool:
    return len(values) > 1 and 2 * len(set(map(str, values))) <= len(values)


def _size(values: Sequence[Any]) -> float:
    """The usual number of words."""
    return median(_words(str(value)) for value in values) if values else 0


def _words(text: str) -> float:
    return max(len(text.split()), len(_UNSPACED.findall(text)) / 2)
