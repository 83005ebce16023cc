"""Subscriptions, and fetching their items."""
