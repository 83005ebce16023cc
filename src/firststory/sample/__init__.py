"""Ten days of short news stories, for the demo and the tests.

Everything in them is invented but the places: the happenings, people, firms and publishers. A language model wrote
them, and `event` and `path` (storyline, event) are model-labelled. They hold look-alike events, follow-ups, three
storylines, wire copies, a revision (a new id at the same URL) and one-offs. They are no benchmark.
"""

from pathlib import Path

PATH = Path(__file__).with_name("stories.jsonl")
