"""Follows: which stories belong to one, what they add, and what its user has taught it."""
