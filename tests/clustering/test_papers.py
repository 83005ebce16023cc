"""GAC and INCR against plain versions on dense matrices."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from streams import made_up

from firststory import OptionError, Story, cluster
from firststory.analysis.analyzer import Analyzer
from firststory.clustering import forest
from firststory.clustering.papers import weigh
from firststory.clustering.sparse import ALL_TERMS, Groups, add_up, renumbered

STREAM = made_up(90)


def vectors_of(stories, weighting="ltc", terms=ALL_TERMS, background=False):
    return weigh([Analyzer(tagged=False).evidence(stories)], weighting, terms, background)


def dense(vectors):
    matrix = np.zeros((vectors.size, vectors.width))
    matrix[np.arange(vectors.size).repeat(np.diff(vectors.bounds)), vectors.cells["term"]] = vectors.cells["weight"]
    return matrix


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def partition(result):
    return renumbered(np.array([record.event for record in result])).tolist()


def branches(result):
    return {frozenset(node.pre_order()) for node in hierarchy.to_tree(result.linkage(), rd=True)[1]}


def texts(*lines):
    return [Story(text=line, lang="en") for line in lines]


@pytest.mark.parametrize(
    ("weighting", "expected"),
    [("ltc", [3 * 2, 1 * 1]), ("nnc", [4, 1]), ("atc", [1 * 2, 0.625 * 1]), ("bnc", [1, 1])],
)
def test_weights_follow_smart(weighting, expected):
    stories = texts("quake quake quake quake kobe", "kobe", "flood", "trial")
    assert_allclose(dense(vectors_of(stories, weighting))[0, :2], expected / np.linalg.norm(expected), rtol=1e-6)


def test_a_truncated_prototype_keeps_its_heaviest_terms_and_its_length():
    vectors = vectors_of(STREAM)
    whole = dense(vectors)[:20].sum(axis=0)
    cut = dense(add_up(vectors, Groups.of(np.where(np.arange(90) < 20, 0, -1)), 7))[0]
    assert set(cut.nonzero()[0]) == set(whole.argsort()[-7:])
    assert np.linalg.norm(cut) == pytest.approx(np.linalg.norm(whole), rel=1e-5)


@pytest.mark.parametrize("window", [3, 20, 2000])
def test_incr_matches_a_plain_single_pass(window):
    matrix, labels = dense(vectors_of(STREAM, terms=12)), []
    for at, story in enumerate(matrix):
        live = set(labels[-window:])
        cosines = {label: cosine(story, matrix[:at][np.array(labels) == label].sum(axis=0)) for label in live}
        best = max(cosines, key=cosines.get, default=None)
        labels.append(best if best is not None and cosines[best] >= 0.23 else max(labels, default=-1) + 1)
    assert partition(cluster(STREAM, "incr", window=window, terms=12, background=False)) == labels


def test_gac_in_one_bucket_merges_by_best_group_average_while_prototypes_are_alike():
    stories = STREAM[:40]
    matrix, groups, made = dense(vectors_of(stories)), [frozenset([at]) for at in range(40)], set()
    similarities = matrix @ matrix.T

    def alike(pair):
        return cosine(*(matrix[list(group)].sum(axis=0) for group in pair)) >= 0.2

    def average(pair):
        return np.mean([similarities[both] for both in combinations(pair[0] | pair[1], 2)])

    while pair := max(filter(alike, combinations(groups, 2)), key=average, default=None):
        groups = [group for group in groups if group not in pair] + [pair[0] | pair[1]]
        made.add(groups[-1])
    result = cluster(stories, "gac", terms=ALL_TERMS, background=False, recluster_every=0)
    assert {frozenset(event.members.tolist()) for event in result.events} == set(groups)
    assert len(made) > 15
    assert made <= branches(result)


def test_buckets_keep_distant_look_alikes_apart_and_a_shift_mends_a_straddled_event():
    stories = texts("kobe quake", "trial", "budget", "malibu flood", "malibu flood", "strike", "chess", "kobe quake")
    assert partition(cluster(stories, "gac", bucket_size=4)) == [0, 1, 2, 3, 3, 4, 5, 6]
    assert partition(cluster(stories, "gac", bucket_size=8)) == [0, 1, 2, 3, 3, 4, 5, 0]


def test_reclustering_reunites_what_a_bucket_edge_split():
    stories = texts("chess", "chess", "quake aid fund", "quake kobe port", "quake kobe port", "quake aid fund")
    options = {"bucket_size": 4, "reduction": 0.0, "weighting": "nnc"}
    assert frozenset({3, 4}) not in branches(cluster(stories, "gac", recluster_every=0, **options))
    assert {frozenset({3, 4}), frozenset({2, 5})} <= branches(cluster(stories, "gac", recluster_every=1, **options))


def test_a_pass_reduces_each_bucket_by_the_factor():
    trees = forest.Forest(vectors_of(STREAM[:80]), forest.Growth(bucket_size=20, reduction=0.75))
    trees.grow()
    assert [len(set(trees.labels[start : start + 20])) for start in range(0, 80, 20)] == [15] * 4


@pytest.mark.parametrize("count", [1, 5, 70])
def test_gac_stops_at_the_chosen_number_of_top_level_clusters(count):
    assert len(cluster(STREAM, "gac", clusters=count, bucket_size=16).storylines) == count


def test_buckets_merged_in_small_batches_give_the_same_tree(monkeypatch):
    expected = cluster(STREAM, "gac", bucket_size=10).linkage()
    monkeypatch.setattr(forest, "BATCH_CLUSTERS", 15)
    assert np.array_equal(cluster(STREAM, "gac", bucket_size=10).linkage(), expected)


@pytest.mark.parametrize(
    "options", [{"bucket_size": 1}, {"reduction": 1}, {"clusters": 0}, {"weighting": "xyz"}, {"window": 5}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        cluster(STREAM, "gac", **options)
