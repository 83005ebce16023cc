"""Streams made from labelled ones, so that a model learns more kinds of feed than were labelled."""
