"""The labelled stories that the categories are learned from. tools/labels/categories/README.md describes them."""

from pathlib import Path

import numpy as np

from firststory.analysis.categories.model import INDUSTRY, KIND, STARTS, SUBJECT
from firststory.analysis.categories.taxonomy import FILLER, INDUSTRIES, KINDS, SUBJECTS
from firststory.core.story import Story
from firststory.files import read_rows

FOLDER = Path(__file__).parents[1] / "labels" / "categories"
HELD_OUT = "2023-07"
"""Nothing about industries is learned from this month, which is the last third of rss-2023."""
INVENTED_COPIES = 3
"""Each invented story stands for a whole sort."""


def read(path):
    return list(read_rows(path))


def story_of(row):
    text = "" if row["text"] == "undefined" else row["text"]  # as one feed writes an empty text
    return Story(title=row["title"], text=text, source=row.get("source", ""), lang=row["lang"])


def is_held_out(row):
    return row.get("time", "").startswith(HELD_OUT)


def lines_of(name, separator=None):
    return [line.split(separator) for line in (FOLDER / name).read_text(encoding="utf-8").splitlines()]


def industry_sample(by_id):
    """Each row has a `weight`: how many items of rss-2023 it stands for."""
    return [
        by_id[id] | {"gold": {"industries": found.split(",")}, "weight": float(weight)}
        for id, found, _, weight in lines_of("industries-sample.txt")
    ]


def extra_rows(by_id):
    """The labels that no stream has. Each row has in `gold` either a kind or industries."""
    rows = _invented_rows() * INVENTED_COPIES + [row for row in industry_sample(by_id) if not is_held_out(row)]
    rows += [
        by_id[id] | {"gold": {"industries": found.split(",")}} for id, found in lines_of("industries-doubtful.txt")
    ]
    return rows + [by_id[id] | {"gold": {"kind": kind}} for id, kind in lines_of("filler-doubtful.txt")]


def _invented_rows():
    filler = [(*line, {"kind": FILLER}) for line in lines_of("filler-invented.txt", "|")]
    headlines = [
        (lang, title, "", {"industries": found.split(",")})
        for lang, found, title in lines_of("industries-invented.txt", "|")
    ]
    return [dict(zip(("lang", "title", "text", "gold"), row, strict=True)) for row in filler + headlines]


def targets_of(rows):
    """The wanted probabilities, and for each of the model's three parts whether a row has a label."""
    targets, known = np.zeros((len(rows), STARTS[-1]), np.float32), np.zeros((len(rows), 3), np.float32)
    for row, target, has in zip(rows, targets, known, strict=True):
        gold = row.get("gold", {})
        has[:] = [part in gold for part in ("kind", "subject", "industries")]
        # A doubtful item that is not filler is mostly comment, and else a report.
        target[KIND] = (0.4, 0.6, 0, 0) if gold.get("kind") == "-" else [kind == gold.get("kind") for kind in KINDS]
        target[SUBJECT] = [subject == gold.get("subject") for subject in SUBJECTS]
        target[INDUSTRY] = [industry in gold.get("industries", ()) for industry in INDUSTRIES]
    return targets, known
