"""Story -> evidence: words, terms, names, places and times. It depends on the story alone."""
