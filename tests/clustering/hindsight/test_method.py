import numpy as np
import pytest
from streams import made_up

import firststory
from firststory.clustering.hindsight.method import FORMAT, WEIGHTS
from firststory.clustering.hindsight.pairs import agreed, merged, pairs_of
from firststory.clustering.hindsight.passes import LINK, SURE, leaders_of, link_both_ways
from firststory.core.batches import batched
from firststory.detection import snapshot
from firststory.training import hindsight

STREAM = made_up(300)


@pytest.fixture(scope="module")
def graph():
    return link_both_ways(map(firststory.Detector().analyze, batched(STREAM, 64)), {})


def f1(stories, events):
    run = [{"id": story.id, "event": int(event)} for story, event in zip(stories, events, strict=True)]
    return firststory.evaluate(stories, run).b3_f1


def test_the_sample_is_grouped_well_and_a_reprint_stays_with_its_original(sample):
    events = {record.id: record.event for record in firststory.cluster(sample)}
    assert f1(sample, events.values()) > 0.9
    repeats = [one for one in firststory.detect(sample) if one.copy_of or one.revision_of]
    assert repeats
    assert all(events[one.id] == events[one.copy_of or one.revision_of] for one in repeats)


def test_links_point_both_ways_and_the_likely_ones_to_the_right_event(graph):
    likely = graph.links[graph.links["chance"] > SURE]
    events = np.array([story.event for story in STREAM])
    for links in (likely[likely["other"] < likely["story"]], likely[likely["other"] > likely["story"]]):
        assert len(links) > 50
        assert np.mean(events[links["story"]] == events[links["other"]]) > 0.95


@pytest.mark.parametrize(
    ("chance", "forward", "backward", "leader"), [(0.95, 1, 1, 0), (0.4, 1, 1, 1), (0.95, 2, 1, 1), (0.95, 1, 2, 1)]
)
def test_a_join_is_undone_unless_it_was_sure_and_both_passes_made_it(chance, forward, backward, leader):
    links = np.array([(1, 0, 3, chance)], LINK)
    assert leaders_of(np.arange(2), links, np.array([1, forward]), np.array([1, backward])).tolist() == [0, leader]


def test_the_shipped_network_mends_splits(graph):
    weights = snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"][0]
    alone = np.arange(len(STREAM))
    assert f1(STREAM, alone) < 0.6
    assert f1(STREAM, merged(graph, alone, lambda _, pairs: pairs.log_odds(weights))) > 0.9


def test_each_round_of_merges_sees_the_pairs_that_comparing_all_groups_afresh_would_give(graph):
    rounds, chance = [], np.random.default_rng(0)

    def score_pairs(labels, pairs):
        rounds.append((pairs, pairs_of(graph, labels)))
        return chance.random(len(pairs.small)) - 0.98

    merged(graph, np.arange(len(STREAM)), score_pairs)
    assert len(rounds) > 2
    for found, expected in rounds:
        assert np.array_equal(found[:2], expected[:2])
        assert np.array_equal(found.inputs(), expected.inputs())


def test_a_fitted_network_learns_to_merge(graph, monkeypatch):
    monkeypatch.setattr(hindsight, "STEPS", 200)
    split = graph._replace(leaders=np.arange(len(STREAM)))
    fitted = hindsight.fit_network([[hindsight.LabelledGraph(split, [story.event for story in STREAM], agreed(split))]])
    assert f1(STREAM, merged(split, agreed(split), lambda _, pairs: pairs.log_odds(fitted))) > 0.9


def test_granularity_makes_events_finer_or_coarser(sample):
    coarse, usual, fine = (len(firststory.cluster(sample, granularity=value).events) for value in (-4, 0, 4))
    assert coarse < usual < fine


def test_ones_own_model_is_used_and_its_encoder_reads_each_story_once():
    read = []

    def encode(texts):
        read.extend(texts)
        return np.random.default_rng(len(read)).normal(size=(len(texts), 8))

    model = firststory.Model(firststory.Model.shipped(False).networks, True)
    assert len(firststory.cluster(STREAM[:40], encoder=encode, model=model)) == len(read) == 40
