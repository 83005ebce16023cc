import sys
from datetime import datetime

import pytest
from pytest import approx
from scipy.stats import norm

from firststory.core.errors import InputError, MissingExtraError, NotFoundError, OptionError
from firststory.core.story import Story
from firststory.evaluation import evaluate, plot_det, plot_histograms, plot_recall_precision

DAYS = [1, 1, 3, 3, 4, 4]
STREAM = [Story(event=event, time=datetime(2026, 3, day)) for event, day in zip("aaabba", DAYS, strict=True)]
RUN = [
    {"id": id, "event": cluster, "novelty": novelty}
    for id, (cluster, novelty) in enumerate(zip("111122", [0.9, 0.1, 0.7, 0.5, 0.2, 0.3], strict=True), 1)
]
RESULT = evaluate(STREAM, RUN)


def test_det_axes_are_normal_deviates():
    axes = plot_det(RESULT).axes[0]
    assert axes.lines[0].get_xydata()[1] == approx(norm.ppf([1 / 4, 1 / 2]))
    assert axes.get_xticks() == approx(norm.ppf([float(label.get_text()) / 100 for label in axes.get_xticklabels()]))


def test_each_run_gets_a_recall_precision_curve():
    axes = plot_recall_precision({"one": RESULT, "_two": RESULT}).axes[0]
    assert axes.lines[0].get_xydata()[2] == approx([1, 2 / 3])
    assert [text.get_text() for text in axes.get_legend().get_texts()][:2] == ["one", "_two"]


def test_histograms_mirror_the_event_and_its_cluster():
    (axes,) = plot_histograms(RESULT, events=["a"]).axes
    counts = [patch.get_data().values.tolist() for patch in axes.patches]
    assert counts == [[2, 0, 1, 1], [-2, 0, -2, 0], [-2, 0, -1, 0]]


def test_an_undated_stream_with_formulas_for_labels_is_drawn(tmp_path):
    result = evaluate([Story(event=r"$\nothing{$")] * 2, [0, 1])
    figure = plot_histograms(result, tmp_path / "plot.PNG")
    assert figure.axes[0].get_xlabel() == "Place in the stream"
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")


def test_what_cannot_be_drawn_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="novelty"):
        plot_det(evaluate(STREAM, list("111122")))
    with pytest.raises(NotFoundError, match="no event 'z'"):
        plot_histograms(RESULT, events=["z"])
    with pytest.raises(OptionError, match=r"\.png"):
        plot_det(RESULT, tmp_path / "plot.jsonl")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(MissingExtraError, match="plots"):
        plot_det(RESULT)
