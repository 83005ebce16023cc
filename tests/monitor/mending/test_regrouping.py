import numpy as np

from firststory.clustering.sparse import CELL, Vectors
from firststory.monitor.mending.links import FACETS, LINKS
from firststory.monitor.mending.regrouping import Window, regrouped

STORM, VOTE = range(4), range(4, 8)


def window(*stories, fixed=()):
    """A story is its words, event, storyline, and the odds of each earlier story's event. The first is its leader."""
    count, groups = len(stories), np.array([story[1:3] for story in stories])
    links, cells = np.zeros(count, LINKS), np.zeros(4 * count, CELL)
    cells["term"], cells["weight"] = [word for story in stories for word in story[0]], 0.5
    links["time"] = np.arange(count) / 500
    for at, (*_, odds) in enumerate(stories):
        links["others"][at, 0, : len(odds)], links["odds"][at, 0, : len(odds)] = list(odds), list(odds.values())
        links["leader"][at] = next(iter(odds), 0)

    def facets(numbers):
        chosen = cells.reshape(count, 4)[numbers - 1].ravel()
        return dict.fromkeys(FACETS, Vectors(chosen, 4 * np.arange(len(numbers) + 1), 8))

    return Window(np.arange(1, count + 1), links, groups, np.isin(groups, fixed), count, facets)


def twins(size, **options):
    """An event of this size, and then one of three stories that the linker nearly joined to it."""
    first = [(STORM, 1, 1, {1: 500} if at else {}) for at in range(size)]
    second = [(STORM, 2, 2, {size + 1: 500, 1: 2} if at else {1: 0.9}) for at in range(3)]
    return window(*first, *second, **options)


def wrong_first(**options):
    return window((VOTE, 1, 1, {}), (STORM, 1, 1, {1: 1.1}), *[(STORM, 1, 1, {2: 500})] * 5, **options)


def test_two_events_that_are_one_merge_under_the_id_of_the_larger():
    assert regrouped(twins(4), None).tolist() == [[1, 1]] * 7


def test_a_very_large_event_takes_in_no_other():
    assert regrouped(twins(1000), None)[-1, 0] == 2


def test_a_fixed_event_keeps_its_id_and_two_of_them_stay_apart():
    assert set(regrouped(twins(4, fixed=[2]), None)[:, 0]) == {2}
    assert regrouped(twins(4, fixed=[1, 2]), None)[:, 0].tolist() == [1] * 4 + [2] * 3


def test_a_wrong_first_story_is_moved_out_only_by_a_full_round():
    assert regrouped(wrong_first(), 9)[:, 0].tolist() == [9] + [1] * 6
    assert set(regrouped(wrong_first(), None)[:, 0]) == set(regrouped(wrong_first(fixed=[1]), 9)[:, 0]) == {1}


def test_a_well_reported_event_leaves_an_old_storyline_that_it_has_nothing_to_do_with():
    old = [(STORM, 1, 1, {1: 500} if at else {}) for at in range(5)]
    stray = [(VOTE, 2, 1, {6: 500} if at else {1: 0.01}) for at in range(8)]
    assert regrouped(window(*old, *stray, fixed=[1]), None).tolist() == [[1, 1]] * 5 + [[2, 2]] * 8


def test_no_part_of_a_very_large_event_goes_to_another():
    large = [(STORM, 1, 1, {1: 500} if at else {}) for at in range(1000)]
    other = [(VOTE, 2, 2, {1001: 500} if at else {}) for at in range(3)]
    assert regrouped(window(*large, *other, (VOTE, 1, 1, {1: 1.1, 1001: 1})), None)[-1, 0] == 1
    assert regrouped(window(*large[:3], *[(VOTE, 2, 2, {4: 500})] * 3, (VOTE, 1, 1, {1: 1.1, 4: 1})), None)[-1, 0] == 2
