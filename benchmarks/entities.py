"""How many of the stories with a name `--name` finds: `python benchmarks/entities.py ../shared/data`."""

import re
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from firststory.core.story import Story
from firststory.files import read
from firststory.monitor import Monitor

# Each name, and a pattern for the stories that have it.
ENGLISH = {"Zelensky": "Zelensk", "Volodymyr Zelensky": "Zelensk", "Melania Trump": "Melania"}
POLISH = {"Zelensky": "Ze[łl]ensk[iy]", "Putin": "Putin", "Donald Tusk": "Tusk", "Ziobro": "Ziob"}
POLISH_STORIES = 8000


def report(stories: Iterable[Story], patterns: dict[str, str]) -> None:
    with TemporaryDirectory() as folder, Monitor(Path(folder, "news.db")) as monitor:
        monitor.ingest(stories)
        texts = {story.number: f"{story.title} {story.text}" for story in monitor.all_stories()}
        for name, pattern in patterns.items():
            wanted = {number for number, text in texts.items() if re.search(pattern, text)}
            found = {story.number for story in monitor.all_stories(name=name)}
            print(f"{name}: {len(found & wanted)} of {len(wanted)}, and {len(found - wanted)} others")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    other = Path(sys.argv[1], "other")
    report(read(other / "rss-en.jsonl.xz"), ENGLISH)
    report(islice((story for story in read(other / "rss-2023.jsonl.xz") if story.lang == "pl"), POLISH_STORIES), POLISH)
