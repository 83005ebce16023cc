"""Watches and follows, the alerts that they raise, and their delivery."""
