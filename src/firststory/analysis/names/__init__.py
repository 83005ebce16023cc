"""Names of people, organisations and other things, found by letter case, word tables and the rest of the story."""
