"""The live monitor: feeds in, alerts out, nothing lost."""

from firststory.monitor.service import Monitor

__all__ = ["Monitor"]
