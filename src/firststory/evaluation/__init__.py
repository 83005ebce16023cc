"""Measures, protocols and plots that score any system's run against a labelled stream."""

from firststory.evaluation.bootstrap import Bootstrap
from firststory.evaluation.gold import Gold
from firststory.evaluation.measures import BEST_MATCH, CLUSTERING, FIRST_STORIES, MAKKONEN, ONLINE, TRACKING, Measure
from firststory.evaluation.outcome import Outcome
from firststory.evaluation.plots import plot_det, plot_histograms, plot_recall_precision
from firststory.evaluation.protocols import online_protocol, tracking_protocol
from firststory.evaluation.results import Evaluation, Figure
from firststory.evaluation.scorer import evaluate, evaluate_hierarchy, topics

__all__ = [
    "BEST_MATCH",
    "CLUSTERING",
    "FIRST_STORIES",
    "MAKKONEN",
    "ONLINE",
    "TRACKING",
    "Bootstrap",
    "Evaluation",
    "Figure",
    "Gold",
    "Measure",
    "Outcome",
    "evaluate",
    "evaluate_hierarchy",
    "online_protocol",
    "plot_det",
    "plot_histograms",
    "plot_recall_precision",
    "topics",
    "tracking_protocol",
]
