"""The world's places, and the tagger that finds them in stories. Only the tagger needs numba."""

from firststory.analysis.places.gazetteer import Gazetteer
from firststory.analysis.places.tables import Place

__all__ = ["Gazetteer", "Place"]
