"""The kernels against the paper's Figure 4 in plain Python, which scans every event."""

import math
import random
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from streams import made_up

from firststory import Detector, detect
from firststory.analysis import evidence as e
from firststory.analysis.analyzer import Analyzer
from firststory.analysis.places import Gazetteer
from firststory.detection import weights
from firststory.detection.makkonen import SkewModels, fit_skew_models
from firststory.detection.makkonen import method as shared_method
from firststory.detection.makkonen.models import fitted_threshold

KINDS = (e.PLACE, e.NAME, e.TERM, e.TIME)
MODELS = SkewModels((0.4, 0.3, 0.3, 0.2), (0.1, 0.02, 0.05, 0.03))
EXTRAS = ["", "", " It crossed the Rhine.", " Talks in France and Spain end in May.", " It began in Lyon in 2025."]


@pytest.fixture(scope="module")
def stories(sample):
    chance = random.Random(1)
    invented = [
        replace(
            story,
            text="" if chance.random() < 0.15 else story.text + chance.choice(EXTRAS),
            categories=tuple(chance.sample("abc", chance.choice([0, 0, 1, 2]))),
        )
        for story in made_up(90)
    ]
    stream = sample[:60] + invented
    return [story for story, decision in zip(stream, detect(stream, "yang"), strict=True) if not decision.revision_of]


def vectors_of(stories, for_cosine=False):
    evidence, holding, vectors = Analyzer().evidence(stories), Counter(), []
    for position in range(len(stories)):
        vector = {kind: {} for kind in KINDS}
        for entry in evidence.of(position):
            kind, key = entry["kind"], int(entry["key"])
            score = float(entry["plain_score" if kind == e.TERM else "rank_score"])
            if kind in KINDS and score and not entry["flags"] & e.SHORT_FORM:
                holding[key] += 1
                background = weights.BACKGROUND_STORIES if kind == e.TERM else weights.UNLISTED_STORIES
                idf = math.log2((position + 1 + background) / (holding[key] + float(entry["background"]) * background))
                thing = {e.PLACE: int(entry["low"]), e.TIME: (int(entry["low"]), int(entry["high"]))}.get(kind, key)
                vector[kind][thing] = score * (idf if for_cosine or kind != e.TIME else 1)
        vectors.append(list(vector.values()))
    return vectors


@cache
def path_similarity(place, other):
    def paths(row):
        bounds, others = Gazetteer.load().other_paths
        return [path.tolist() for path in (Gazetteer.load().paths[row], *others[bounds[row] : bounds[row + 1]])]

    def common(one, two):
        shared = next(level for level in range(5) if one[level] != two[level])
        return (shared - one[:shared].count(-1)) / (10 - (one + two).count(-1))

    return 1 if place == other else max(common(one, two) for one in paths(place) for two in paths(other))


def overlap(one, other):
    return (
        2 * len(range(max(one[0], other[0]), min(one[1], other[1]) + 1)) / (one[1] - one[0] + other[1] - other[0] + 2)
    )


def rank_weighted(ours, theirs):
    shared = sum(ours[term] + theirs[term] for term in ours.keys() & theirs.keys())
    return shared and shared / (sum(ours.values()) + sum(theirs.values()))


def covered(ours, theirs, similarity):
    if not (ours and theirs):
        return 0
    covers = [max(similarity(a, b) for b in other) for own, other in ((ours, theirs), (theirs, ours)) for a in own]
    return np.mean(covers) * np.average(covers, weights=[*ours.values(), *theirs.values()])


def cosine(ours, theirs):
    product = sum(weight * theirs.get(term, 0) for term, weight in ours.items())
    return product and product / math.hypot(*ours.values()) / math.hypot(*theirs.values())


def similarities(ours, theirs, cosines=False, fill_classes=True):
    by_paper = (
        lambda *two: covered(*two, path_similarity),
        rank_weighted,
        rank_weighted,
        lambda *two: covered(*two, overlap),
    )
    each = [(cosine if cosines else compare)(a, b) for compare, a, b in zip(by_paper, ours, theirs, strict=True)]
    return [value if own or not fill_classes else each[2] for value, own in zip(each, ours, strict=True)]


def divergence(observed, model):
    observed, model = (np.append(np.divide(four, 4), 1 - sum(four) / 4) for four in (observed, model))
    return np.sum(model * np.log(model / (0.99 * observed + 0.01 * model)))


def score(method, ours, theirs, class_weights=(2, 2, 0.8, 1), reward=1.5, penalty=0.5, fill_classes=True):
    if method == "cosine":
        return cosine(*({(c, key): w for c in range(4) for key, w in one[c].items()} for one in (ours, theirs)))
    each = similarities(ours, theirs, method == "cosine-classes", fill_classes)
    if method == "skew":
        return divergence(each, MODELS.no) / max(divergence(np.minimum(each, MODELS.yes), MODELS.yes), 1e-9)
    factor = {3: reward, 4: reward**2}.get(np.count_nonzero(each), 1) * (1 if each[2] else penalty)
    return np.dot(class_weights, each) * (factor if method == "makkonen" else 1)


def shares_anything(ours, theirs):
    return any(own.keys() & other.keys() for own, other in zip(ours, theirs, strict=True))


def full_scan(stories, method, window, threshold, **options):
    """Each story's event, and the best score of the events that share something with it."""
    vectors, events = vectors_of(stories, "cosine" in method), []
    for position, (story, ours) in enumerate(zip(stories, vectors, strict=True)):
        scored = [(0, 0, None, True)]
        for number, members in enumerate(events):
            if not (live := [member for member in members if member >= position - window]):
                continue
            if story.categories and (allowed := stories[live[0]].categories) and not {*allowed} & {*story.categories}:
                continue
            ends = zip(vectors[live[0]], vectors[live[-1]], strict=True)
            mean = [{key: (a.get(key, 0) + b.get(key, 0)) / 2 for key in a | b} for a, b in ends]
            scored.append((score(method, ours, mean, **options), live[-1], number, shares_anything(ours, mean)))
        best, _, number, _ = max(scored)
        if best <= threshold:
            number = len(events)
            events.append([])
        events[number].append(position)
        yield number + 1, max(value for value, *_, shares in scored if shares)


@pytest.mark.parametrize(
    ("method", "window", "options"),
    [
        ("makkonen", 2500, {}),
        ("makkonen", 14, {}),
        ("makkonen", 30, {"class_weights": (1, 0.5, 3, 2), "reward": 2, "penalty": 0.1, "fill_classes": False}),
        ("skew", 30, {}),
        ("cosine", 2500, {}),
        ("cosine", 14, {}),
        ("cosine-classes", 30, {}),
    ],
)
def test_the_index_finds_what_a_full_scan_finds(stories, method, window, options):
    events, scores = zip(*full_scan(stories, method, window, fitted_threshold(method), **options), strict=True)
    decisions = detect(stories, method, window=window, **options, skew_models=MODELS if method == "skew" else None)
    assert [decision.event for decision in decisions] == list(events)
    assert max(Counter(events).values()) > 3
    perfect = [{1: 1}, {1: 1}, {1: 1}, {(1, 1): 1}]
    highest = score(method, perfect, perfect, **options)
    novelties = [1 / (1 + best) if method == "skew" else 1 - best / highest for best in scores]
    assert [decision.novelty for decision in decisions] == pytest.approx(novelties, abs=1e-5)


def test_a_full_cache_of_covers_changes_nothing(stories, monkeypatch):
    expected = detect(stories, "makkonen")
    monkeypatch.setattr(shared_method, "CACHED_COVERS", 5)
    assert detect(stories, "makkonen") == expected


def test_a_shortlist_keeps_the_most_promising_events(stories):
    whole, short = detect(stories, "makkonen"), Detector("makkonen", shortlist=3)
    novelties = [decision.novelty for decision in short.decide(short.analyze(stories), whole)]
    lost = np.subtract(novelties, [decision.novelty for decision in whole])
    assert lost.min() == 0 < lost.max()
    assert not lost[[not decision.new for decision in whole]].any()


def test_the_models_are_the_means_of_pairwise_comparisons(stories):
    stories = [replace(story, categories=(), event=story.event if n % 5 else None) for n, story in enumerate(stories)]
    vectors, pairs = vectors_of(stories), {True: [], False: []}
    for later, story in enumerate(stories):
        for earlier in range(max(later - 25, 0), later):
            if None not in (story.event, stories[earlier].event) and shares_anything(vectors[later], vectors[earlier]):
                pairs[story.event == stories[earlier].event].append(similarities(vectors[later], vectors[earlier]))
    models = fit_skew_models(stories, window=25)
    assert models.yes == pytest.approx(np.mean(pairs[True], axis=0), abs=1e-5)
    assert models.no == pytest.approx(np.mean(pairs[False], axis=0), abs=1e-5)
