"""Clustering with hindsight: the default method, GAC and INCR, and the tree above their events."""
