import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.cluster.hierarchy import linkage, to_tree

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.evaluation import evaluate_hierarchy


def stream(labels):
    return [Story(id=f"s{place}", event=label) for place, label in enumerate(labels)]


@given(st.lists(st.sampled_from([None, *"abcd"]), min_size=1, max_size=25), st.integers(0, 99), st.booleans())
def test_every_form_of_a_tree_matches_a_search_of_all_its_nodes(labels, seed, exhaustive):
    labels = [*labels, "a"]
    merges = linkage(np.random.default_rng(seed).random((len(labels), 2)), "average")
    nodes = to_tree(merges, rd=True)[1]
    parents = [-1] * len(nodes)
    for node in nodes[len(labels) :]:
        parents[node.left.id] = parents[node.right.id] = node.id
    clusters = [{place for place in node.pre_order() if exhaustive or labels[place]} for node in nodes]
    events = {event: {place for place, label in enumerate(labels) if label == event} for event in filter(None, labels)}

    def f1(event, cluster):
        return 2 * len(events[event] & set(cluster)) / (len(events[event]) + len(cluster))

    best = {event: max(f1(event, cluster) for cluster in clusters) for event in events}
    sets = ({f"s{place}" for place in node.pre_order()} for node in nodes)
    results = [evaluate_hierarchy(stream(labels), form, exhaustive=exhaustive) for form in (merges, parents, sets)]
    for result in results:
        assert {match.event: match.f1 for match in result.matches} == approx(best)
        assert {match.event: f1(match.event, match.cluster_places) for match in result.matches} == approx(best)
        assert result.to_dict() == results[0].to_dict()


def test_a_forest_whose_nodes_have_many_children():
    result = evaluate_hierarchy(stream("aaabbc"), [6, 6, 6, 7, 7, 5, 7, -1])
    assert {match.event: match.f1 for match in result.matches} == approx({"a": 1, "b": 2 / 3, "c": 1})


def test_a_chain_as_deep_as_the_stream_is_long():
    count = 16_000
    parents = [count, *range(count, 2 * count - 1), *range(count + 1, 2 * count - 1), -1]
    result = evaluate_hierarchy(stream(place // 4 for place in range(count)), parents)
    assert [match.f1 for match in result.matches[:3]] == approx([1, 8 / 12, 8 / 16])


def test_an_event_in_no_set_is_missed():
    result = evaluate_hierarchy(stream("aab"), [["s0", "s1"], []])
    assert (result.best_match_macro_recall, result.best_match_macro_precision) == (0.5, 1)


def test_a_hierarchy_is_compared_with_a_partition():
    result = evaluate_hierarchy(stream("aabb"), [["s0", "s1"], ["s2", "s3"]], against=[0, 0, 0, 0])
    assert result.figures["best_match_micro_precision"].difference == approx((0.5, 0.5))


@pytest.mark.parametrize(
    ("hierarchy", "message"),
    [
        (np.zeros((5, 4)), "need \\(2, 4\\)"),
        (np.zeros((2, 4)), "exactly once"),
        ([0, 0, 1], "flat list of labels"),
        ([3, 3, 9, -1], "not a parent array"),
        ([3, 3, 4, 4, 3], "cycle"),
        ([{"s0", "s9"}], "cluster 1: .* no story with the id 's9'"),
        (["s0", "s1"], "set or list of ids"),
        ("tree.json", "is a str"),
        (None, "is a NoneType"),
    ],
)
def test_a_broken_hierarchy_is_refused(hierarchy, message):
    with pytest.raises(InputError, match=message):
        evaluate_hierarchy(stream("aab"), hierarchy)
