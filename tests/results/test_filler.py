import json

import pytest
from streams import with_filler

import firststory
from firststory.core.errors import InputError


@pytest.fixture(scope="module")
def result():
    return firststory.cluster(with_filler())


def test_tables_and_pages_pass_over_filler_unless_asked(result):
    assert [(one.size, one.summary.filler) for one in result.events] == [(5, True), (2, False), (1, False)]
    assert [one.size for one in result.events.leading(1)] == [2]
    assert "Zappobet" not in result.to_html() + result._repr_html_()
    assert "Zappobet" in result.to_html(filler=True)


def test_plots_pass_over_filler_unless_asked(result):
    def shown(**options):
        axes = result.plot(**options).axes[0]
        return " ".join(text.get_text() for text in [*axes.texts, *axes.get_yticklabels()])

    assert "arthquake" in shown(events=1)
    assert "Zappobet" not in shown()
    assert "Zappobet" in shown(events=1, filler=True)
    assert "Zappobet" in shown(events=[result[0].event])
    with pytest.raises(InputError, match="filler=True"):
        firststory.detect(with_filler()[:2]).map()


def test_the_command_shows_filler_when_asked(run):
    lines = "\n".join(map(json.dumps, with_filler()))
    tables = [run("cluster", "-", "--level", "event", *flag, input=lines).stdout for flag in ([], ["--filler"])]
    assert [("arthquake" in table, "Zappobet" in table) for table in tables] == [(True, False), (True, True)]
