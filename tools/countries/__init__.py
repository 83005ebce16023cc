"""The parts of fit_countries.py."""
