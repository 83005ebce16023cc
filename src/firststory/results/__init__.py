"""What the Python functions return: records that know their stories, and so can be joined to them and drawn."""

from firststory.results.events import Events
from firststory.results.joining import Results

__all__ = ["Events", "Results"]
