"""The people and organisations of a group of stories."""

from collections import Counter
from collections.abc import Sequence

from firststory.analysis.characters import fold, unaccent

FULL_NAME_SHARE = 0.1
"""A surname counts for a full name only if that is at least this common beside it. A rarer one may be a relative's."""


def counted_names(stories: Sequence[Sequence[tuple[str, bool]]]) -> tuple[Counter[str], Counter[str]]:
    """The people and the other names, each with the number of stories that have it.

    A story is given as its names, each with whether it was taken for a person's. Case and accents are ignored, and
    a lone surname counts for the commonest full name that ends in it.
    """
    written = Counter(name for story in stories for name, _ in story)
    keys = {name: unaccent(fold(name)) for name in written}
    usual = {keys[name]: name for name, _ in reversed(written.most_common())}
    counts = Counter(keys[name] for name in written.elements())
    for key, count in reversed(counts.most_common()):
        if (surname := key.rpartition(" ")[2]) != key and count >= FULL_NAME_SHARE * counts[surname]:
            usual[surname] = usual[key]
    totals = Counter(name for story in stories for name in dict.fromkeys(usual[keys[name]] for name, _ in story))
    votes = Counter((usual[keys[name]], is_person) for story in stories for name, is_person in story)
    people = Counter({name: count for name, count in totals.items() if votes[name, True] > votes[name, False]})
    return people, totals - people
