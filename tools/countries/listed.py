"""The cues of the names in names.toml."""

import tomllib
from pathlib import Path

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.countries.associations import GROUPS, short_keys
from firststory.core.story import Story
from firststory.kernels.hashes import key_of

LANGUAGES = "en pl de fr es pt it nl sv da no fi cs ro hu tr id"
"""Each stems a name in its own way."""


def listed_cues(analyzer, codes):
    """Rows of a key, a country and a group."""
    table = tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))
    world, rows = analyzer.gazetteer, set()
    for code, territories in table.pop("territories").items():
        keys = np.array([key_of(world[world.countries[territory]].id) for territory in territories.split()], np.uint64)
        rows.update((key, codes.index(code), GROUPS.index("territories")) for key in short_keys(keys).tolist())
    names = [
        (name.replace("_", " "), codes.index(code), GROUPS.index(group))
        for group, lists in table.items()
        for code, listed in lists.items()
        for name in listed.split()
    ]
    for language in LANGUAGES.split():
        evidence = analyzer.evidence([Story(text=f"x {name} x", lang=language) for name, _, _ in names])
        for index, (name, country, group) in enumerate(names):
            entries = evidence.of(index)
            whole = (entries["start"] == 2) & (entries["end"] == 2 + len(name))
            whole &= np.isin(entries["kind"], (e.TERM, e.NAME)) & (entries["flags"] & e.SHORT_FORM == 0)
            rows.update((key, country, group) for key in short_keys(entries["key"][whole]).tolist())
    return np.array(sorted(rows), np.uint64)
