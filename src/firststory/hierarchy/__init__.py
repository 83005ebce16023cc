"""Retrospective clustering, keywords and summaries."""
