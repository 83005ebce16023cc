"""Dates as files and feeds spell them."""
