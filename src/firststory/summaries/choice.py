"""Which story gives a group its title, and which is its first report.

A group made by a detector holds strays, and its earliest story is the likeliest to be one. So each story is first
weighed by how typical it is, in words and in time. The weights were set on model-labelled feeds.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import compress, count, islice, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firststory.analysis.categories.taxonomy import FILLER
from firststory.analysis.cues import has_cue
from firststory.core.story import Story
from firststory.summaries.keywords import rarities
from firststory.summaries.passages import opening_stems
from firststory.summaries.sample import Sample, to_read

LEAD_STEMS, LEAD_WEIGHT = 30, 0.6
"""So many stems of the text are compared, and count for this much beside the title's."""
STEM_LETTERS = 6
"""Cut to this length, names match across languages and inflections."""
SAME_SOURCE = 0.5
"""What a publisher's likeness to itself counts for."""
MOST_SUPPORT = 0.5
"""Likeness beyond this adds no support, or a story and its reprint would outweigh the rest."""
CLOSE_HOURS, CLOSE_GAPS = 36, 5
"""Closeness falls to 1/e over so many hours or, where stories come slowly, so many of the usual gaps between them."""

SUPPORT, RELATIVE_SUPPORT, BIAS = 6.0, 4.2, -4.8
"""In log odds, like all these weights. A story's support is its mean likeness to the others."""
EARLIEST, BELONGS = 2.2, 1.3
"""The earliest story's head start, and what a first report needs: a wrong one misleads more than a late one."""
OTHER_NEWS, SAME_NEWS = 0.15, 0.6
"""A story less like the title's than the one is no first report. One as like it as the other is, however early."""
DIFFUSE, SAME_NEWS_THEN = 0.5, 0.4
"""In an event that runs for days, no story is this typical, and none very like the title's. Less likeness then does."""
JUST_BEFORE, SUPPORT_THEN = 0.9, 0.5
"""A story this close to a first report, which is about four hours, takes its place if it has this much support."""
KINDS = {"comment": -0.3, "roundup": -0.7, "filler": -3.8}

TELLING, LATE = 1.5, -1.7
"""For a headline's own likeness to the others, and for being the last."""
TITLE_KINDS = {"comment": -1.0, "roundup": -4.0}
NO_HEADLINE, FLAWED = -5.0, -1.0
SHORTEST_TITLE, LONGEST_TITLE = 25, 110


class Choice(NamedTuple):
    """By position in the sample."""

    title: int
    first: int
    typicality: tuple[float, ...]
    """The log odds that each story is about what most of the group is."""
    likeness: tuple[float, ...]
    """Of each story to the title's, from 0 to 1."""
    closeness: tuple[float, ...]
    """The same in time."""


def choose(sample: Sample) -> Choice:
    return _choose(sample) if sample.size > 1 else Choice(0, 0, (0.0,), (1.0,), (1.0,))


@lru_cache(1024)  # keyed by the text, so no edit can leave it stale
def _choose(sample: Sample) -> Choice:
    votes, (titles, leads) = _votes(sample), _vectors(sample)
    likeness, closeness = leads @ leads.T, _closeness(sample)
    supports, tellings = (np.minimum(pairs, MOST_SUPPORT) * votes for pairs in (likeness, titles @ leads.T))
    support, telling = (supports * closeness).sum(axis=1), tellings.sum(axis=1)
    typicality = SUPPORT * support + RELATIVE_SUPPORT * _relative(support) + BIAS
    typicality += [KINDS.get(kind, 0.0) for kind in sample.kinds]
    lateness = np.array(to_read(range(sample.size))) / (sample.size - 1)
    as_first = typicality + EARLIEST * (lateness == 0)
    as_title = typicality + TELLING * _relative(telling) + LATE * np.sqrt(lateness)
    as_title += list(map(_fitness, sample.stories, sample.kinds))
    title = int(as_title.round(6).argmax())
    same_news = SAME_NEWS if typicality.max() >= DIFFUSE else SAME_NEWS_THEN
    belongs = (as_first >= min(BELONGS, as_first.max())) | (likeness[title] >= same_news)
    is_news = np.array(sample.kinds) != FILLER
    belongs &= (likeness[title] >= OTHER_NEWS) & is_news
    first = next((at for at in range(title) if belongs[at]), title)
    # When news breaks, the earliest reports say little that the later ones do. They are judged by their own hours.
    for at in reversed(range(first)):
        if closeness[first, at] >= JUST_BEFORE and is_news[at]:
            support_then = _relative(supports @ closeness[first])
            first = at if support_then[at] >= SUPPORT_THEN else first
    return Choice(title, first, *(tuple(row.tolist()) for row in (typicality, likeness[title], closeness[title])))


def is_plain(story: Story) -> bool:
    """Whether its title states the news, as a live blog's or a teaser's does not."""
    title = story.headline
    is_question = title.rstrip("\"'’”»").endswith(("?", "？", "؟"))
    return not (is_question or has_cue(title, "live", story.lang) or has_cue(title, "teaser", story.lang))


def _fitness(story: Story, kind: str) -> float:
    title = story.headline
    if not title:
        return -np.inf
    flaws = (
        not story.title.strip(),
        title.endswith(("…", "...")),
        title.isupper(),
        " | " in title,
        len(title.encode()) < SHORTEST_TITLE,
        max(len(title) - LONGEST_TITLE, 0) / SHORTEST_TITLE,
    )
    return min(TITLE_KINDS.get(kind, 0.0), 0.0 if is_plain(story) else NO_HEADLINE) + FLAWED * min(sum(flaws), 3)


def _votes(sample: Sample) -> NDArray[np.float64]:
    """How much each other story counts in judging each story. A row sums to 1."""
    sources = np.array([story.source for story in sample.stories], object)
    votes = np.where((sources[:, None] == sources) & (sources != ""), SAME_SOURCE, 1.0)
    votes *= np.bincount(sample.spread)
    np.fill_diagonal(votes, 0)
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))


def _vectors(sample: Sample) -> NDArray[np.float64]:
    """Unit vectors of the titles, and of the titles with their leads."""
    terms, columns = list(map(_terms, sample.stories)), defaultdict[str, int](count().__next__)
    sizes = [len(stems) for stems, _ in terms]
    stems, codes = [stem for own, _ in terms for stem in own], np.repeat([one.lang for one in sample.stories], sizes)
    weights = np.empty(len(stems))
    for code in {story.lang for story in sample.stories}:
        is_own = codes == code
        weights[is_own] = rarities(list(compress(stems, is_own.tolist())), code)
    in_title = np.concatenate([np.arange(len(own)) < titled for own, titled in terms])
    cells = np.arange(len(terms)).repeat(sizes), [columns[stem[:STEM_LETTERS]] for stem in stems]
    vectors = np.zeros((2, len(terms), len(columns)))
    vectors[0][cells], vectors[1][cells] = weights * in_title, weights * np.where(in_title, 1.0, LEAD_WEIGHT)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=2, keepdims=True), 1e-9))


@lru_cache(1 << 13)  # a growing event is sampled anew, but mostly from the same stories
def _terms(story: Story) -> tuple[list[str], int]:
    """Its stems, and how many of them are its title's, which come first."""
    title, lead = opening_stems(story, story.lang)
    titled = dict.fromkeys(title)
    return list(titled | dict.fromkeys(islice(lead, LEAD_STEMS))), len(titled)


def _closeness(sample: Sample) -> NDArray[np.float64]:
    hours = np.array([np.nan if story.time is None else story.time.timestamp() / 3600 for story in sample.stories])
    gaps = [later - earlier for earlier, later in pairwise(sorted(set(hours[~np.isnan(hours)].tolist())))]
    scale = max(CLOSE_HOURS, CLOSE_GAPS * median(gaps) if len(gaps) > 1 else 0)
    return np.asarray(np.fmin(np.exp(-abs(hours[:, None] - hours) / scale), 1.0))  # 1 where either is undated


def _relative(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(values / max(values.max(), 1e-9))
