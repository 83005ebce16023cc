"""What every other package uses: stories, records, errors, links, wording, batches and the clock."""
