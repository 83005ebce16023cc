"""Tokens and tagged spans of one language -> evidence."""

import numpy as np

from firststory.analysis import digests
from firststory.analysis import entries as c
from firststory.analysis import evidence as e
from firststory.analysis.characters import fold
from firststory.analysis.tokens import NUMBER, ORGANISATION, PERSON, Spans, Tokens
from firststory.analysis.words import WordFacts, Words, weak_method
from firststory.kernels.compiler import Array
from firststory.kernels.keys import keys_of

FRAGMENT_LETTERS = 5
_NO_MENTIONS = np.zeros(0, c.MENTION)


class EvidenceExtractor:
    def __init__(self, words: Words) -> None:
        self._words = words
        self._language = keys_of([words.language.code])[0]
        data = words.language.data("evidence")
        self._digits = {fold(word): str(value) for word, value in data.get("numbers", {}).items()}
        self._roles = (
            dict.fromkeys(fold(data.get("aside_cues", "")).split(), c.ASIDE_CUE)
            | dict.fromkeys([*fold(data.get("episode_cues", "")).split(), "#", "/"], c.EPISODE_CUE)
            | dict.fromkeys(self._digits, c.AMOUNT)
            | {",": c.SEPARATOR, ".": c.SEPARATOR, ":": c.COLON}
        )
        self._parts = WordFacts(words, c.WORD_PARTS, weak_method(self._describe))

    def evidence(self, tokens: Tokens, spans: Spans | None) -> e.Evidence:
        """Without spans there are only terms and numbers, which is all that Yang's methods read."""
        mentions = _NO_MENTIONS if spans is None else _mentions(tokens, spans)
        text, stories = self._text(tokens, mentions), len(tokens.bounds) // 2
        fragments = 2 * min(len(text.positions), 2 * stories * c.LEAD_TOKENS)
        out = e.Evidence(
            np.zeros(stories, e.DIGEST),
            np.empty(len(text.positions) + len(mentions) + fragments + 1, e.ENTRY),
            np.empty(stories + 1, np.int64),
            np.empty(len(text.positions), e.SENTENCE),
            np.empty(stories + 1, np.int64),
        )
        lengths = tokens.bounds[2::2] - tokens.bounds[:-2:2]
        c.count(text, spans is not None, np.zeros(c.table_size(int(lengths.max())), np.int32), out)
        digests.digest(tokens, self._words.rows, out)
        out.digests["language"], out.digests["has_background"] = self._language, bool(self._words.language.background)
        return out._replace(entries=out.entries[: out.bounds[-1]], sentences=out.sentences[: out.sentence_bounds[-1]])

    def _text(self, tokens: Tokens, mentions: Array) -> c.Text:
        parts, size = self._parts.current(), len(tokens.records)
        opens_mention, positions = np.zeros(size, bool), np.empty(size, np.int32)
        opens_mention[mentions["first"]] = True
        positions = positions[: c.find_positions(tokens.records, parts, opens_mention, positions)]
        return c.Text(*tokens, self._words.rows, parts, mentions, positions)

    def _describe(self, new: slice, out: Array) -> None:
        rows, folded, stems = self._words.rows[new], self._words.folded[new], self._words.stems[new]
        out["term"], out["role"] = rows["term"], [self._roles.get(word, 0) for word in folded]
        if in_letters := np.flatnonzero(out["role"] == c.AMOUNT).tolist():
            out["term"][in_letters] = keys_of([self._digits[folded[index]] for index in in_letters])
        out["role"][rows["shape"] == NUMBER] = c.AMOUNT
        out["background"], out["counts"] = rows["background"], ~rows["stop"] | (out["role"] == c.AMOUNT)
        lengths = np.where(out["role"] == c.AMOUNT, 0, list(map(len, stems)))
        out["front"] = keys_of([stem[:FRAGMENT_LETTERS] for stem in stems]) * (lengths >= FRAGMENT_LETTERS - 1)
        out["back"] = keys_of([stem[-FRAGMENT_LETTERS:] for stem in stems]) * (lengths >= 2 * FRAGMENT_LETTERS)


def _mentions(tokens: Tokens, spans: Spans) -> Array:
    """Every span in order of its first token. A name counts twice: in full, and by its head."""
    groups = (spans.times, spans.places, spans.names, spans.names)
    mentions = np.zeros(sum(map(len, groups)), c.MENTION)
    parts, done = [], 0
    for group, kind in zip(groups, (e.TIME, e.PLACE, e.NAME, e.NAME), strict=True):
        parts.append(part := mentions[done : done + len(group)])
        part["first"], part["stop"], part["kind"] = group["first"], group["stop"], kind
        done += len(group)
    times, places, names, heads = parts
    times["low"], times["high"] = spans.times["first_day"], spans.times["last_day"]
    times["key"] = times["low"].astype(np.int64) << 32 | times["high"]
    places["low"] = places["key"] = spans.places["place"]
    places["flags"] = e.MAIN_PLACE * spans.places["main"] + e.DEMONYM * spans.places["demonym"]
    names["key"], names["flags"] = spans.names["key"], e.OF_PERSON * (spans.names["kind"] == PERSON)
    heads["key"], heads["flags"] = ~spans.names["head"], names["flags"] | e.SHORT_FORM
    names["flags"][spans.names["kind"] == ORGANISATION] = e.OF_ORGANISATION
    first, last = spans.names["first"][spans.names["full"]], spans.names["stop"][spans.names["full"]] - 1
    names["low"] = tokens.records["start"][first]
    names["high"] = tokens.records["end"][last] * (tokens.fields_of(first) % 2 * 2 - 1)
    return mentions.take(mentions["first"].argsort(kind="stable"))
