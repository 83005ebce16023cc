"""From a story that arrives to its row, decision and index entry in the store."""
