"""The parts of `tools/fit_categories.py`."""
