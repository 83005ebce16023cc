"""Tracking: follow a topic from a few examples."""

from firststory.detection.tracking.model import TrackingModel
from firststory.detection.tracking.naming import track
from firststory.detection.tracking.topic import Topic
from firststory.detection.tracking.tracker import Match, Tracker

__all__ = ["Match", "Topic", "Tracker", "TrackingModel", "track"]
