from datetime import UTC, date, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firststory
from firststory import InputError, NotFoundError, OptionError
from firststory.results.coverage.absences import absences
from firststory.results.coverage.attention import Series, period_counts
from firststory.results.coverage.reports import Report, grouped
from firststory.results.coverage.tables import Coverage, Spread

MONDAY = datetime(2026, 3, 9, tzinfo=UTC)
NUMBERS = count()


def report(source, minute, event=1, headline=None, **more):
    """`minute` is a number, None for no date, or ("day", n)."""
    number, day_only = next(NUMBERS), isinstance(minute, tuple)
    time = None if minute is None else MONDAY.timestamp() + (minute[1] * 86400 if day_only else minute * 60)
    made = Report(
        number, number, event, event, source, time, day_only, headline or f"News {number}", "report", "crime", ()
    )
    return made._replace(**more)


def coverage_of(reports, first_reports=()):
    return Coverage(reports, lambda events: first_reports)


def table(reports, *fields):
    return {one.source: tuple(getattr(one, field) for field in fields) for one in coverage_of(reports)}


def spread(*reports):
    return Spread(grouped(reports, "event")[1], (), [])


@pytest.fixture(scope="module")
def result(sample):
    return firststory.cluster(sample)


def test_firsts_and_lag_are_over_shared_events_and_filler_does_not_count():
    reports = [
        *(report("a", 10), report("b", 40), report("b", 90), report("shop", 1, kind="filler")),
        *(report("b", 5, 2), report("a", 15, 2)),
        *(report("a", 20, 3), report("b", 120, 3)),
        *(report("a", 7, 4, countries=("FI", "SE"), subject="sport"), report("", 1, 4)),
    ]
    assert table(reports, "stories", "events", "shared", "firsts", "lag", "exclusives", "filler", "adds_nothing") == {
        "a": (4, 4, 3, 2, 0, 1, 0, False),
        "b": (4, 3, 3, 1, 30, 0, 0, False),
        "shop": (0, 0, 0, 0, None, 0, 1, True),
    }
    assert table(reports, "subjects", "countries")["a"] == ({"crime": 0.75, "sport": 0.25}, {"FI": 0.25, "SE": 0.25})
    assert coverage_of(reports).follows().to_dicts() == [
        {"source": "b", "target": "a", "weight": 2, "lag": 65, "copies": 0},
        {"source": "a", "target": "b", "weight": 1, "lag": 10, "copies": 0},
    ]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ((60, 60, 70), [(1, None, 0), (1, None, 0), (3, False, 10)]),
        ((("day", 0), ("day", 0), ("day", 1)), [(1, None, None), (1, None, None), (3, False, None)]),
        ((("day", 0), ("day", 1), ("day", 1)), [(1, True, None), (2, False, None), (2, False, None)]),
        ((("day", 0), 600, 700), [(1, None, None), (1, None, None), (2, False, None)]),
        ((None, 600, 700), [(1, None, None), (1, None, None), (2, False, None)]),
        ((600, 700, ("day", 1)), [(1, True, 0), (2, False, 100), (3, False, None)]),
    ],
)
def test_nobody_is_first_unless_the_times_leave_no_doubt(times, expected):
    found = sorted(spread(*map(report, "abc", times)), key=lambda one: one.source)
    assert [(one.rank, one.first, one.lag) for one in found] == expected


MINUTES = st.none() | st.integers(1, 4) | st.tuples(st.just("day"), st.integers(0, 1))


@given(st.lists(st.tuples(st.sampled_from("abcd"), MINUTES, st.integers(1, 2)), max_size=10))
def test_the_order_of_the_input_never_picks_a_winner(rows):
    forwards, backwards = (coverage_of([report(*row) for row in some]) for some in (rows, rows[::-1]))
    assert (forwards, forwards.follows()) == (backwards, backwards.follows())
    assert sum(one.firsts + one.exclusives for one in forwards) <= len({event for *_, event in rows})


def test_a_copy_is_no_independent_source():
    wire, original = report("a", 10), report("a", 10, 2)
    reports = [wire, report("b", 30, repeats=wire.number), original]
    reports += [report("c", 20, 2), report("b", 50, 2, repeats=original.number)]
    assert table(reports, "shared", "firsts", "exclusives", "copies", "adds_nothing") == {
        "a": (1, 1, 1, 0, False),
        "b": (1, 0, 0, 2, True),
        "c": (1, 0, 0, 0, True),
    }
    assert coverage_of(reports).follows()[0].to_dict() == {
        "source": "b",
        "target": "a",
        "weight": 2,
        "lag": 30,
        "copies": 2,
    }


def test_who_copied_whom_is_unknown_within_a_day():
    found = spread(wire := report("a", ("day", 0)), report("b", ("day", 0), repeats=wire.number))
    assert [(one.same_as, one.copy, one.day, one.time) for one in found] == [
        (other, None, date(2026, 3, 9), None) for other in "ba"
    ]


def test_the_order_starts_at_the_first_report(tmp_path):
    first = report("b", 3000)
    reports = [report("preview", 10), report("c", 20), first, report("c", 3030)]
    found = coverage_of(reports, {first.number})
    assert [(one.source, one.rank, one.first, one.lag, one.stories) for one in found.by_event()] == [
        ("b", 1, True, 0, 1),
        ("c", 2, False, 30, 2),
        ("preview", None, None, None, 1),
    ]
    assert [(one.source, one.target) for one in found.follows()] == [("c", "b")]
    assert [one.source for one in found if one.adds_nothing] == ["c"]
    Spread(reports, {first.number}, []).plot(tmp_path / "plot.svg")
    assert "1 source had only stories from before" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_only_a_source_that_usually_has_such_news_and_was_publishing_ignored_it():
    others = [[report(source, 5, event) for source in ("a", "usual", "silent")] for event in range(2, 6)]
    others += [[report("a", 5, 6), report("rare", 5, 6)]]
    others += [[report(source, 5, event, subject="sport") for source in ("a", "sporty")] for event in range(7, 20)]
    found = absences([report("a", 1), report("b", 2)], others, {"a", "usual", "rare", "sporty"}, {"usual"})
    assert [one.to_dict() for one in found] == [
        {"source": "usual", "subject": "crime", "covered": 4, "comparable": 5, "in_storyline": True}
    ]


def test_periods_follow_the_zone_and_have_zeros_but_skip_to_a_misdated_story():
    helsinki, start = ZoneInfo("Europe/Helsinki"), datetime(2026, 3, 27, 22, 30, tzinfo=UTC)  # before summer time
    times = [(start + timedelta(hours=hours)).timestamp() for hours in (0, 1, 71, 9000)]
    rows = period_counts([Series("name", "x", "x", times[:1])], times, "day", helsinki)
    assert [(one.period.isoformat(), one.stories, one.total, one.share) for one in rows] == [
        ("2026-03-28T00:00:00+02:00", 1, 2, 0.5),
        ("2026-03-29T00:00:00+02:00", 0, 0, None),
        ("2026-03-30T00:00:00+03:00", 0, 0, None),
        ("2026-03-31T00:00:00+03:00", 0, 1, 0),
        ("2027-04-07T00:00:00+03:00", 0, 1, 0),
    ]


def test_a_frame_in_any_order_gives_what_the_stories_give(sample, result):
    frame = pd.DataFrame(story.to_dict() for story in sample).iloc[::-1]
    assert firststory.cluster(frame).coverage() == result.coverage()
    assert [(one.story, one.lag, one.same_as) for one in firststory.detect(frame).spread(1)[:3]] == [
        (one.story, one.lag, one.same_as) for one in result.spread(1)[:3]
    ]
    assert [(one.source, one.lag, one.same_as) for one in result.spread(1)[:3]] == [
        ("harbourwire.example", 0, None),
        ("meridianpost.example", 95, None),
        ("dailylantern.example", 142, "harbourwire.example"),
    ]


@pytest.mark.parametrize("time", ["2026-03-09", "2026-03-09T00:00+02:00", "1970-01-01T00:00:01Z", None])
def test_a_day_or_a_placeholder_does_not_beat_a_time(sample, time):
    rows = [sample[0].to_dict() | {"time": time}, sample[2].to_dict() | {"source": ""}]
    assert [(one.source, one.firsts, one.unordered, one.lag) for one in firststory.detect(rows).coverage()] == [
        ("harbourwire.example", 0, 1, None),
        ("meridianpost.example", 0, 1, None),
    ]


def test_every_table_is_a_tidy_frame_and_has_a_plot(result, tmp_path):
    coverage = result.coverage()
    tables = coverage, coverage.by_event(), coverage.follows(), coverage.countries(), result.spread(storyline=1)
    for found in (*tables, result.attention(names="$x^$")):
        frame = found.to_pandas()
        assert frame.shape == found.to_polars().shape == (len(found), len(found.columns))
        assert frame.map(pd.api.types.is_scalar).all(axis=None)
        found.plot(tmp_path / "plot.svg")
        assert getattr(found[0], "source", "$x^$") in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert coverage.by_event().to_pandas().stories.sum() == sum(one.stories for one in coverage)


def test_an_empty_edge_list_has_its_columns():
    edges = coverage_of([report("a", 10)]).follows()
    assert list(edges.to_pandas()) == edges.to_polars().columns == ["source", "target", "weight", "lag", "copies"]


def test_the_frame_of_events_counts_sources(sample):
    rows = [
        sample[0],
        sample[1].to_dict() | {"source": f"WWW.{sample[0].source}"},
        sample[2].to_dict() | {"source": ""},
    ]
    assert firststory.cluster(rows).cut(1).to_pandas().sources.tolist() == [2]


def test_attention_finds_a_name_that_is_typed_with_its_title():
    titles = "Pope Leo calls for peace in Sudan", "Leo Varadkar visits Cork", "Crowds greet Pope Leo XIV in Beirut"
    found = firststory.detect([{"title": title, "time": "2026-03-09"} for title in titles]).attention(names="Pope Leo")
    assert [(one.stories, one.total) for one in found] == [(2, 3)]


def test_attention_counts_each_row_also_where_ids_and_links_repeat(sample):
    frame = pd.DataFrame([sample[0].to_dict()] * 2 + [sample[2].to_dict() | {"id": sample[0].id}])
    assert sum(one.stories for one in firststory.detect(frame).attention(sources=sample[0].source)) == 2


def test_an_event_without_a_named_source_has_an_empty_spread(sample):
    assert firststory.detect([sample[0], {"title": "Choir wins a prize in Tartu"}]).spread(2) == []


def test_what_cannot_be_counted_is_refused(result):
    bare = firststory.detect(["Ferry sinks off Lombok"])
    for error, words, call in (
        (InputError, "no story has a source", bare.coverage),
        (InputError, "no story has a date", bare.attention),
        (InputError, "nothing to draw", coverage_of([]).plot),
        (NotFoundError, "no event 9999", lambda: result.spread(9999)),
        (NotFoundError, 'is from "harbour"', lambda: result.attention(sources="harbour")),
        (OptionError, "exactly one", result.spread),
        (OptionError, "hour, day, week, month", lambda: result.attention(every="year")),
    ):
        with pytest.raises(error, match=words):
            call()
