"""Join the labels in tools/labels/daily with their stories: `python tools/labelled_streams.py ../shared/data FOLDER`.

The labels are model-labelled, under the guide of the `daily` streams. The publishers' text is not ours to keep, so a
line holds only a story's id in `other/rss-2023`, and then `storyline/event kind subject countries`.
"""

import json
import sys
from pathlib import Path

from firststory.analysis.categories import taxonomy
from firststory.files import read_rows

LABELS = Path(__file__).parent / "labels" / "daily"
KINDS = {"n": "report", "o": "comment", "r": "roundup", "x": "filler"}
SUBJECTS = {name[:3]: name for name in taxonomy.SUBJECTS}


def labelled(story: dict, place: str, kind: str, subject: str, countries: str) -> dict:
    storyline, slug = place.split("/")
    event = f"one-{story['id']}" if slug == "-" else place
    path = None if slug == "?" or kind == "x" else [event if storyline == "-" else storyline, event]
    gold = {
        "kind": KINDS[kind],
        "subject": SUBJECTS[subject],
        "countries": countries.replace("-", "").replace(",", " ").split(),
    }
    return story | {"event": path and event, "path": path, "gold": gold}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    data, folder = map(Path, sys.argv[1:])
    stories = {story["id"]: story for story in read_rows(data / "other" / "rss-2023.jsonl.xz")}
    folder.mkdir(parents=True, exist_ok=True)
    for file in sorted(LABELS.glob("*.txt")):
        rows = (labelled(stories[id], *labels) for id, *labels in map(str.split, file.read_text().splitlines()))
        (folder / f"{file.stem}-train.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
