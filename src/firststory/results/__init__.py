"""What the Python functions return: records that know their stories, and so can be joined to them and drawn."""

from firststory.results.base import Results
from firststory.results.events import Events

__all__ = ["Events", "Results"]
