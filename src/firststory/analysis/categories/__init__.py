"""What sort of item a story is, and what it is about: its kind, subject and industries."""
