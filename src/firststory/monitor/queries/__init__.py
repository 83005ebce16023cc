"""What readers ask of the store: filters, the front page, events, the digest and exports."""
