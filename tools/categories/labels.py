"""The labelled stories that the categories are learned from. tools/labels/categories/README.md describes them."""

import json
import lzma
from pathlib import Path

import numpy as np
from labelled_streams import LABELS, labelled

from firststory.analysis.categories.model import INDUSTRY, KIND, STARTS, SUBJECT
from firststory.analysis.categories.taxonomy import FILLER, INDUSTRIES, KINDS, SUBJECTS
from firststory.core.story import Story

FOLDER = LABELS.with_name("categories")
HELD_OUT = "2023-07"
"""Nothing about industries is learned from this month, which is the last third of rss-2023."""


def read(path):
    with lzma.open(path) as lines:
        return list(map(json.loads, lines))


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


def training_rows(data: Path, by_id):
    """Each has in `gold` whichever of kind, subject and industries it was labelled for."""
    rows = [row for path in sorted(data.glob("daily/*-train.*")) for row in read(path)]
    for path in sorted(LABELS.glob("*.txt")):
        rows += [labelled(by_id[id], *labels) for id, *labels in map(str.split, path.read_text().splitlines())]
    rows += [row for row in industry_sample(by_id) if not is_held_out(row)]
    rows += [
        by_id[id] | {"gold": {"industries": found.split(",")}} for id, found in lines_of("industries-doubtful.txt")
    ]
    rows += [by_id[id] | {"gold": {"kind": kind}} for id, kind in lines_of("filler-doubtful.txt")]
    invented = lines_of("filler-invented.txt", "|")
    return rows + [
        {"lang": lang, "title": title, "text": text, "gold": {"kind": FILLER}} for lang, title, text in invented
    ]


def term_examples(rows, copies=8):
    """Each term of an industry, put into some of these rows at random. They teach words that the sample lacks.

    Each comes with its unchanged row as a negative example, so that the term alone gets the credit.
    """
    rng, examples = np.random.default_rng(0), []
    by_language = {lang: [row for row in rows if row["lang"] == lang] for lang in {row["lang"] for row in rows}}
    for lang, industry, terms in lines_of("industries-terms.txt", "|"):
        for term in terms.split(", ") * copies * (5 if industry == "-" else 1):  # a pair must outweigh its stem
            row, field = by_language[lang][rng.integers(len(by_language[lang]))], rng.choice(["title", "title", "text"])
            row = row | {"text": ""} if field == "title" and rng.random() < 0.4 else row
            words = row[field].split()
            words.insert(rng.integers(min(len(words), 20) + 1), term)
            examples.append(row | {field: " ".join(words), "gold": {"industries": [industry]}})
            examples.append(row | {"gold": {"industries": []}})
    return examples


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
