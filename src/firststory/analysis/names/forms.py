"""The keys of a whole name, and of the shorter forms that may stand for it. They depend on the name alone."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

from firststory.analysis.characters import fold, split_words
from firststory.analysis.language import language
from firststory.analysis.names.spellings import given_name_key, keys_of, loose_key, well_known_names

MOST_READINGS = 12
"""Each word of an inflected name has several plain forms. Only this many of their combinations are tried."""
LONGEST_PERSON, LONGEST_NAME = 5, 200
"""In words, and in characters."""
_CLITIC = re.compile(r"(?<=\w\w)['’:](?![A-Z]\w\w)\w{0,6}\b|(?<=\w)\.(?=\w\b)|(?<=\b\w)['’&]")
_WORD = re.compile(r"[A-Za-z\d]+")


class Form(NamedTuple):
    words: tuple[str, ...]
    """Folded, and without particles, legal forms and a Jr. Initials that stand together are one word."""
    own: tuple[str, ...]
    """Two names that share one of these keys are the same. The first is of the name as it is written."""
    core: tuple[str, ...] = ()
    """If it is a person's: the keys without middle names, or with only their initials."""
    surname: tuple[str, ...] = ()
    """If it is a person's."""


@cache
def listed(name: str, lang: str = "en") -> frozenset[str]:
    """A list of the language's names.toml."""
    return frozenset(fold(language(lang).data("names").get(name, "")).split())


@lru_cache(maxsize=1 << 14)
def form_of(text: str, lang: str = "") -> Form:
    """With a `lang`, its words may have that language's case endings."""
    form, known = _form_of(text, lang), _well_known()
    if len(form.words) == 2 and _puts_family_names_first(lang):  # foreign names keep their order, so either may hold
        turned = _form_of(" ".join(form.words[::-1]), lang)
        form = form._replace(own=form.own + turned.own, surname=form.surname + turned.surname)
    if known.keys().isdisjoint(form.own):
        return form
    return Form(form.words, tuple(dict.fromkeys(known.get(key, key) for key in form.own)))


@lru_cache(maxsize=256)
def _puts_family_names_first(lang: str) -> bool:
    return bool(lang and language(lang).data("names").get("given_names_last"))


@cache
def _well_known() -> dict[str, str]:
    """From the key of each name of a listed organisation to that of its first."""
    keys = [[_form_of(name, "").own[0] for name in names] for names in well_known_names()]
    return {key: group[0] for group in keys for key in group}


def _form_of(text: str, lang: str) -> Form:
    words, generation = _parts(text)
    if not words:
        return Form((), ())
    if len(words) == 1 and words[0] in listed("lookalikes") and text[:2].istitle() and text[:2].isalpha():
        return Form(words, (f"{words[0]} as a word",))  # Ice is not ICE
    keys = [keys_of(word, lang) for word in words]
    alone = _joined(keys[-1], [generation]) if generation else keys[-1]
    if len(words) == 1:
        return Form(words, alone, (), keys[0] if generation else ())
    surname = (*keys[-1], *alone)
    if words[0] in listed("family_names_first"):  # Kim Jong Un, though perhaps Kim Kardashian
        surname = keys[0] + surname * (len(words) == 2)
    if words[-1] in listed("organisations"):  # Ford alone is seldom a Mr Ford
        surname = ()
    keys[1:] = [tuple(dict.fromkeys(map(loose_key, some))) for some in keys[1:]]
    last = _joined(keys[-1], [generation]) if generation else keys[-1]
    given = list(dict.fromkeys(map(given_name_key, keys[0])))
    own = _joined(given, *keys[1:-1], last)
    if len(words) == 3 and words[1] == "of":  # the Department of Justice is the Justice Department
        own += _form_of(f"{words[2]} {words[0]}", "").own
    if len(words) > LONGEST_PERSON or not listed("links").isdisjoint(words):
        return Form(words, own)
    core: tuple[str, ...] = ()
    if middle := words[1:-1]:
        core = _joined(given, last) + _joined(given, keys_of("".join(word[0] for word in middle)), last)
        core += tuple(key for one in keys[1:-1] for key in _joined(given, one, last))
    return Form(words, own, tuple(key for key in dict.fromkeys(core) if key not in own), tuple(dict.fromkeys(surname)))


@lru_cache(maxsize=1 << 14)
def short_keys(text: str, lang: str, is_person: bool) -> tuple[str, ...]:
    """The keys of all that may stand for this name where it has been given in full, such as a first name."""
    form, (words, generation) = form_of(text, lang), _parts(text)
    if is_person:
        shorter = [f"{some} {generation}" for some in _of_person(text, words)] + [acronym_of(text)] * (len(words) > 2)
    else:
        shorter = _of_organisation(text, words)
    keys = [key for some in shorter for key in form_of(some if some.isupper() else some.title(), lang).own]
    keys += form.core + form.surname if is_person else ()
    # The EU is not short for the EU Commission.
    return tuple(key for key in dict.fromkeys(keys) if key not in form.own and key not in _well_known())


def _of_person(text: str, words: Sequence[str]) -> list[str]:
    if len(words) < 2:
        return []
    shorter = [*words[-2:], *map(" ".join, (words[1:], words[-2:])), f"{words[0][0]} {words[-1]}"]
    if len(words) <= 3:  # a longer one may be two names that the tagger ran together
        shorter += [words[0], " ".join(words[:2])]
    shorter += ["".join(word[0] for word in words)] * (len(words) > 2)
    shorter += [
        f"{word} {words[-1]}" for word in _split(text)[-2:-1] if word.lower() in listed("particles")
    ]  # Van Dijk
    return [some for some in shorter if some not in listed("organisations")]


def _of_organisation(text: str, words: Sequence[str]) -> list[str]:
    if len(words) < 2:
        return []
    acronyms = acronym_of(text), acronym_of(text.partition(" and ")[0]), "".join(word[0] for word in words)
    shorter = [*(acronym.upper() for acronym in acronyms if len(acronym) > 1), "".join(words)]
    if words[-1] in listed("organisation_words") or words[0] in listed("organisations"):  # Samsung Electronics
        shorter.append(" ".join(words[:-1]))
    if len(words[0]) in (2, 3) and text[0].isupper() and not text[1].islower():  # the US Senate, PKN Orlen
        shorter.append(" ".join(words[1:]))
    if words[0] in listed("organisation_words") and len(words) > 3 and words[1] in listed("links"):
        shorter.append(" ".join(words[2:]))  # the Department of Homeland Security
    return shorter


def acronym_of(text: str) -> str:
    """The initials of its capitalised words."""
    return "".join(word[0] for word in _split(text) if word[0].isupper() and word.lower() not in _unwanted())


def is_regnal(title: str) -> bool:
    """Whether a given name follows it, as in King Charles."""
    return fold(title) in listed("regnal_titles")


def without_titles(text: str, languages: Sequence[str]) -> str:
    """President Trump as Trump. The tagger has already done this to the names in stories."""
    titles = {
        title.lstrip("-") for lang in ("en", *languages) for kind in ("titles", "ranks") for title in listed(kind, lang)
    }
    words = text.split()
    while len(words) > 1 and fold(words[0]).rstrip(".") in titles:
        del words[0]
    return " ".join(words)


@cache
def _unwanted() -> frozenset[str]:
    return listed("legal_forms") | listed("generations") | {"the"}


def _split(text: str) -> list[str]:
    text = _CLITIC.sub("", text[:LONGEST_NAME])
    return _WORD.findall(text) if text.isascii() else split_words(text)


def _parts(text: str) -> tuple[tuple[str, ...], str]:
    """The words that count, and any Jr or III."""
    spelled, particles, generation = _split(text), listed("particles"), ""
    folded = list(map(str.lower if text.isascii() else fold, spelled))
    while len(folded) > 1 and folded[-1] in _unwanted():
        generation = folded[-1] if folded[-1] in listed("generations") else generation
        del folded[-1]
    words: list[str] = []
    for at, word in enumerate(folded):
        # A particle at the start may be a given name: Al Gore, but Al-Qaeda and Von der Leyen.
        is_given = not at and word in particles and (text[0].isupper() or text.islower())
        is_given = is_given and f"{spelled[0]}-" not in text
        if at < len(folded) - 1 and (word in particles or word == "the") and (not is_given or folded[1] in particles):
            continue
        if at and words and len(word) == len(folded[at - 1]) == 1 and word.isalpha():
            words[-1] += word
        elif word:
            words.append(word)
    return tuple(words), generation


def _joined(*keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(" ".join, islice(product(*keys), MOST_READINGS)))
