"""Evidence -> decisions: one memory, one index and one single-pass loop, which every method shares."""
