"""Mending: as later stories arrive, events are merged and split, and storylines are regrouped."""
