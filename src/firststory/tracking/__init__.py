"""Tracking: follow a topic from a few examples."""

from firststory.tracking.model import TrackingModel
from firststory.tracking.topic import Topic
from firststory.tracking.tracker import Match, Tracker

__all__ = ["Match", "Topic", "Tracker", "TrackingModel"]
