# /// script
# requires-python = ">=3.11"
# dependencies = ["firststory", "wordfreq"]
# [tool.uv.sources]
# firststory = { path = "..", editable = true }
# ///
"""Rebuild each language's background.npz: the share of ordinary stories that hold each stem.

    uv run tools/build_backgrounds.py ../shared/data/other/articles.jsonl.xz ../shared/data/other/rss-en.jsonl.xz

Shares are estimated from wordfreq's word frequencies. For English the estimate is averaged with the shares counted in
the news files given.
"""

import json
import lzma
import math
import sys
from collections import Counter

import numpy as np
import wordfreq

from firststory.analysis.language import FOLDER, Background, Language
from firststory.analysis.words import Words

LANGUAGES = "ar bg ca cs da de el en es fi fr he hi hu id it ja lt nl no pl pt ro ru sk sl sv tr uk zh"
STORY_WORDS, STORY_CHARACTERS = 250, 1500
STEMS_KEPT = {"en": 40_000, "fi": 40_000}
STEMS_KEPT_OTHERWISE = 12_000


def estimated_shares(words):
    frequencies = wordfreq.get_frequency_dict({"no": "nb"}.get(words.language.code, words.language.code))
    common = list(frequencies)[:200_000]
    tokens = words.split_fields(common)
    terms = words.rows["term"][tokens.records["word"][tokens.bounds[:-1]]]
    totals = Counter()
    for word, term, length in zip(common, terms.tolist(), np.diff(tokens.bounds).tolist(), strict=True):
        if length == 2:  # one token and its boundary
            totals[term] += frequencies[word]
    return {term: 1 - math.exp(-STORY_WORDS * frequency) for term, frequency in totals.items()}


def counted_shares(words, path):
    with lzma.open(path) as lines:
        rows = [json.loads(line) for line in lines]
    counts = Counter()
    for row in rows:
        tokens = words.split_fields([row["title"], row["text"][:STORY_CHARACTERS]])
        counts.update(set(words.rows["term"][tokens.records["word"]].tolist()))
    return {term: count / len(rows) for term, count in counts.items()}


def main(news_files):
    for code in LANGUAGES.split():
        words = Words(Language(code))
        sources = [estimated_shares(words)] + [counted_shares(words, path) for path in news_files if code == "en"]
        shares = Counter()
        for source in sources:
            shares.update(source)
        terms, totals = zip(*shares.most_common(STEMS_KEPT.get(code, STEMS_KEPT_OTHERWISE)), strict=True)
        (FOLDER / code).mkdir(exist_ok=True)
        background = Background.of(np.array(terms, np.uint64), np.array(totals) / len(sources))
        background.save(FOLDER / code / "background.npz")
        print(f"{code}: {len(terms):,} stems, down to a share of {totals[-1] / len(sources):.5f}")


if __name__ == "__main__":
    main(sys.argv[1:])
