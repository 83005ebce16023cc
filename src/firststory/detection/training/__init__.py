"""Fit a linker to labelled streams."""
