"""JSON values, one at a time: from lines, from a long list, or from objects that follow one another."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from firststory.core.errors import InputError
from firststory.files.cells import quoted, well_formed
from firststory.files.limits import JSON_VALUE_CHARACTERS, MEGABYTE
from firststory.files.streams import not_utf8

Skimmed = msgspec.Raw

# Python's parser is slower than msgspec, but takes the NaN, half emoji and raw tabs that scrapers write.
_LENIENT = json.JSONDecoder(strict=False)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_GAP = re.compile(r"[\s,\ufeff\x1a\x1e]*")
_CAUSES: dict[str | tuple[str, ...], str] = {
    ("}", "]"): "a comma has nothing after it, or brackets do not match",
    ("//", "/*", "#"): "JSON has no comments",
    ("'", "“"): 'JSON needs straight double quotes (")',
    "```": "that is a Markdown fence",
}
_WORTH_SKIMMING = 1500
_TOO_DEEP = "the JSON is nested deeper than Python can read (about 1,000 levels). Flatten it."


class LineValues:
    """The values of JSON Lines, with their line numbers."""

    def __init__(self, lines: Iterable[bytes], name: str) -> None:
        self._lines, self._name = lines, name
        self.skimming = False
        """Whether to leave the members of a long object unparsed, which takes a third of the time."""

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        decode, skim = msgspec.json.Decoder().decode, msgspec.json.Decoder(dict[str, Skimmed]).decode
        for number, line in enumerate(self._lines, 1):
            try:
                value = skim(line) if self.skimming and len(line) > _WORTH_SKIMMING else decode(line)
            except (ValueError, RecursionError):
                if not line.isspace():
                    yield from Values((line,), self._name, number)
            else:
                yield number, value


def unskimmed(member: Skimmed) -> Any:
    """None if it is broken. That is reported when the line is read in full."""
    try:
        return msgspec.json.decode(member)
    except (ValueError, RecursionError):
        return None


class Values:
    """The values of a document, with the lines that they start on. A list at the top gives its items."""

    def __init__(self, chunks: Iterable[bytes], name: str, line: int = 1) -> None:
        self._texts = codecs.iterdecode(chunks, "utf-8")
        self._name, self._line = name, line
        self._text, self._at = "", 0
        self.in_list = False

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        while self._skip_gap():
            if self._text[self._at] == ("]" if self.in_list else "["):
                self.in_list = not self.in_list
                self._at += 1
            else:
                yield self._line, self._value()
        if self.in_list:
            raise self._error('the list has no closing "]", so the file seems cut short. Export it again.')

    @property
    def drained(self) -> bool:
        """Whether the next object would have to be waited for."""
        return self._text.find("}", self._at) < 0

    def _skip_gap(self) -> bool:
        while True:
            gap = _GAP.match(self._text, self._at)
            self._advance(gap.end() if gap else self._at)
            if self._at < len(self._text):
                return True
            if not self._read_more():
                return False

    def _value(self) -> Any:
        while True:
            try:
                value, end = _LENIENT.raw_decode(self._text, self._at)
                if _SURROGATE_ESCAPE.search(self._text, self._at, end):
                    value = _LENIENT.decode(well_formed(json.dumps(value, ensure_ascii=False)))
            except json.JSONDecodeError as error:
                unfinished = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 10
                if unfinished and self._read_more():
                    continue
                raise self._syntax_error(error) from None
            except RecursionError:
                raise self._error(_TOO_DEEP) from None
            except ValueError:
                raise self._error("a number has thousands of digits. Put it in quotes.") from None
            self._advance(end)
            return value

    def _read_more(self) -> bool:
        """Double what is held, so that a long value is parsed only a few times."""
        parts = [self._text[self._at :]]
        held, added = len(parts[0]), 0
        if held > JSON_VALUE_CHARACTERS:
            limit = JSON_VALUE_CHARACTERS // MEGABYTE
            raise self._error(f"one JSON value is larger than {limit} MB, which is the limit. Save it as JSON Lines.")
        try:
            for text in self._texts:
                parts.append(text)
                added += len(text)
                if held < MEGABYTE or added >= min(held, JSON_VALUE_CHARACTERS - held):
                    break
        except UnicodeDecodeError as error:
            line = self._line + sum(part.count("\n") for part in parts) + error.object.count(b"\n", 0, error.start)
            raise not_utf8(f"{self._name}, line {line}") from None
        if added:
            self._text, self._at = "".join(parts), 0
        return added > 0

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _syntax_error(self, error: json.JSONDecodeError) -> InputError:
        at = min(error.pos, len(self._text.rstrip()))
        near = self._text[max(self._at, at - 25) : at + 25]
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        problem = next((cause for mark, cause in _CAUSES.items() if self._text.startswith(mark, at)), problem)
        if at == len(self._text.rstrip()) or problem.startswith("Unterminated"):
            problem = "it is cut short, or broken over two lines"
        self._advance(at)
        return self._error(f"not valid JSON near {quoted(' '.join(near.split()))}: {problem}. Correct or remove it.")

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._name}, line {self._line}: {problem}")
