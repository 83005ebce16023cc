"""Fit the networks of the linker and the tracker to labelled streams."""
