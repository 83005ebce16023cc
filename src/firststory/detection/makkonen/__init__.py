"""The similarities and detectors of Makkonen, Ahonen-Myka and Salmenkivi (2003)."""

from firststory.detection.makkonen.models import SkewModels
from firststory.detection.makkonen.pair_means import fit_skew_models
from firststory.detection.makkonen.similarities import (
    cover_matrix,
    coverage,
    distribution,
    interval_overlap,
    path_similarity,
    rank_score,
    ranking_weighted_similarity,
    skew_divergence,
    spatial_similarity,
    temporal_similarity,
)

__all__ = [
    "SkewModels",
    "cover_matrix",
    "coverage",
    "distribution",
    "fit_skew_models",
    "interval_overlap",
    "path_similarity",
    "rank_score",
    "ranking_weighted_similarity",
    "skew_divergence",
    "spatial_similarity",
    "temporal_similarity",
]
