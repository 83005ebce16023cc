from dataclasses import replace
from datetime import UTC, datetime

import pytest

import firststory
from firststory import InputError, NotFoundError, OptionError
from firststory.results import basemap


@pytest.fixture(scope="module", params=["detect", "cluster"])
def result(request, sample):
    return getattr(firststory, request.param)(sample)


def labels(figure):
    return [label.get_text() for label in figure.axes[0].get_yticklabels()]


def test_the_timeline_shows_events_oldest_first(result, tmp_path):
    figure = result.plot(tmp_path / "events.svg", events=[2, 1])
    first, second = labels(figure)
    assert ("Leixões" in first, first[-2:], "Mombasa" in second, second[-2:]) == (True, "#1", True, "#2")
    assert "<svg" in (tmp_path / "events.svg").read_text()


def test_the_largest_events_are_chosen():
    result = firststory.detect(["Peru passes budget", "Ferry sinks off Lombok", "Lombok ferry sinks, 12 missing"])
    assert labels(result.plot(events=1)) == ["Ferry sinks off Lombok  #2"]


def test_an_event_is_drawn_where_it_happened(result):
    figure = result.map(events=[2])
    ((x, y),) = figure.axes[0].collections[1].get_offsets()
    assert (x, y) == pytest.approx(basemap.project(39.7, -4.05), abs=2)
    assert "Mombasa, Kenya" in [text.get_text() for text in figure.axes[1].texts]


def test_a_wrong_date_does_not_stretch_the_axis(sample):
    stories = [*sample, replace(sample[0], id="late", time=datetime(2099, 1, 1, tzinfo=UTC))]
    start, end = firststory.detect(stories).plot().axes[0].get_xlim()
    assert end - start < 15


@pytest.mark.parametrize(
    "stories", [[r"It costs $5^ or $\oops"], [""], [{"title": "Fire", "time": "2026-03-04"}, "Rain"]]
)
def test_stories_with_little_to_draw_still_show_in_a_notebook(stories):
    result = firststory.detect(stories)
    assert result.plot()._repr_png_()[:4] == result.map()._repr_png_()[:4] == b"\x89PNG"


def test_mistakes_are_named(result):
    with pytest.raises(NotFoundError, match="no event 999"):
        result.plot(events=[999])
    with pytest.raises(OptionError, match="nothing to draw"):
        result.map(events=0)
    with pytest.raises(OptionError, match=r"\.png"):
        result.map("map.docx")
    with pytest.raises(InputError, match="no stories"):
        firststory.detect([]).plot()
