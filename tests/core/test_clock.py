from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.core.clock import Clock


def readings(days):
    clock = Clock()
    return [clock.tick(None if day is None else datetime(2026, 1, 1, tzinfo=UTC) + timedelta(day)) for day in days]


@pytest.mark.parametrize("wrong", [73 * 365, 400, -56 * 365])
def test_time_passes_after_a_misdated_first_story(wrong):
    times = readings([wrong, *range(10)])
    assert times[-1] - times[-4] == 3
    assert times[-1] < 10


@pytest.mark.parametrize("wrong", [73 * 365, -56 * 365, None])
def test_a_misdated_story_arrives_now(wrong):
    assert readings([0, 0, 1, 1, 1, wrong, 2, 3]) == [0, 0, 1, 1, 1, 1, 2, 3]


def test_a_real_gap_is_seen_by_the_first_story_after_it():
    assert readings([0, 1, 2, 92, 93, 94, 95]) == [0, 1, 2, 92, 93, 94, 95]


def test_a_clock_that_a_burst_pushed_ahead_runs_again():
    times = readings([0] * 5 + [900] * 5 + [n / 100 for n in range(900)])
    assert times[-1] - times[-101] == pytest.approx(1)


@given(st.lists(st.none() | st.datetimes()))
def test_the_clock_never_goes_back(times):
    clock, before = Clock(), 0
    for time in times:
        assert clock.tick(time) >= clock.now >= before
        before = clock.now
