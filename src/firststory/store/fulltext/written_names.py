"""Whether a story writes a word as a name, for the names that the tagger missed."""

import re
from functools import lru_cache
from itertools import pairwise

from firststory.store.fulltext.index_text import words_of

_BEFORE_NAMES = re.compile(
    "about|after|against|amid|and|as|at|but|by|for|from|how|inside|into|like|of|or|over|says|than|vs|when|why|with|&"
)
_NAME_SHAPE = re.compile(r"['’]s\b|[a-z][A-Z]")
_OBJECT = re.compile(r"(?i)(?:the|your|our|their|his|its|these|those|them)\b")
"""The start of a verb's object. "A" and "an" follow names in other languages."""
_OPEN_LIST_OF_VERBS = re.compile(r"(?i)\b(?:to|will|would|could|must)(?: [^\s,:;]+){1,4}(?:,|,? and|,? or)$")
"""As in "Pledges to Bolster Police, Target Addiction"."""
_PREDICATE = re.compile(r"(?i)(?:\S+ )?(?:\w+(?:s|ed|ing)|to|will|may|can|could|must|should|would|and|in|on|under|&)\b")
"""What follows a subject, as in "Target Cuts Prices" or "Target CEO Resigns"."""


def has_name(title: str, text: str, names: str) -> bool:
    """Whether any of these names, joined by "|", has its last word other than all in small letters, like Shell or eBay.

    A word that is given in capitals must occur so: WHO is not Who. One with a final * may go on. Where a headline
    would give any word a capital, a name of one word must also stand as a name does: Target does not in "Hackers
    Target Banks". There it does not count either if the text has it only in small letters.
    """
    sought = names.split("|")
    certain = [name.rpartition(" ")[2] for name in sought if " " in name or name.isupper()]
    words = [name.rpartition(" ")[2] for name in sought]
    plain, doubtful = _possible_names(title)
    if _has_any(words, [*plain, *text.split()]) or _has_any(certain, title.split()):
        return True
    return _has_any(words, doubtful) and _has_any([word for word in words if not _is_in(text, word)], doubtful)


def _has_any(sought: list[str], words: list[str]) -> bool:
    prefixes = tuple(name[:-1] for name in sought if name.endswith("*"))
    written = (form for word in set(words) if not word.islower() for form in _bare(word))
    return any(form in sought or form.startswith(prefixes) for form in written)


def _is_in(text: str, word: str) -> bool:
    return word in text and re.search(rf"(?<![\w./@#]){re.escape(word)}(?:s|ed|ing)?\b(?!\.\w)", text) is not None


def _possible_names(title: str) -> tuple[list[str], list[str]]:
    """The words whose capital would mark a name, and those that have one anyway but stand where a name could."""
    words, plain, doubtful = title.split(), [], []
    is_title_case = _is_title_case(words)
    for at, (before, word) in enumerate(pairwise([".", *words])):
        if _NAME_SHAPE.search(word) or not (is_title_case or before[-1] in ".:?!"):
            plain.append(word)
        elif _BEFORE_NAMES.fullmatch(before.lower()) or before[-1] in ":;,.?!|–—":
            rest = " ".join(words[at + 1 : at + 3]) if word[-1].isalnum() else ""
            may_be_verb = before[-1] == ":" or _OPEN_LIST_OF_VERBS.search(" ".join(words[:at]))
            is_verb = is_title_case and may_be_verb and rest and not _PREDICATE.match(rest)
            if not (is_verb or _OBJECT.match(rest)):
                doubtful.append(word)
    return plain, doubtful


def _is_title_case(words: list[str]) -> bool:
    """A long headline may leave a word in small letters, such as "billion"."""
    capitals = sum(len(word) > 3 and word[0].isalpha() and not word.islower() for word in words[1:])
    small = [word for word in words if len(word) > 2 and word[0].isalpha() and word.islower() and word != "the"]
    return capitals >= max(2, 6 * sum(not _BEFORE_NAMES.fullmatch(word) for word in small))


@lru_cache(maxsize=1 << 14)
def _bare(spelled: str) -> frozenset[str]:
    """The words of this that are not in small letters. One in capitals is there in capitals too."""
    parts = re.split(r"[-–—/'’]", spelled)
    words = [(word, part.isupper()) for part in parts if not part.islower() for word in words_of(part)]
    return frozenset(form for word, is_upper in words for form in (word, word.upper())[: 1 + is_upper])
