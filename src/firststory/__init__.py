"""Find first stories, events and storylines in news."""
