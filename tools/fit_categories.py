# /// script
# requires-python = ">=3.11"
# dependencies = ["firststory[multilingual]", "scipy", "wordfreq"]
# [tool.uv.sources]
# firststory = { path = "..", editable = true }
# ///
"""Rebuild the model of kinds, subjects and industries: `uv run tools/fit_categories.py ../shared/data`.

It takes about 20 minutes of one core, most of it for the encoders. docs/categories.md describes the method.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from categories import labels, student, transfer

from firststory.analysis.categories.model import INDUSTRY, KIND, STARTS, SUBJECT, WEIGHTS, Model
from firststory.detection.encoders import make_encoder

ENCODED_CHARACTERS, STEP, NEVER = 200, 0.3, 2
TERM_IMPORTANCE = 3
THRESHOLDS = {
    "en": {"kinds": (0, 0, 0, 0.3), "subject": 0, "industry": 0.5},
    "pl": {"kinds": (0, 0, 0, 0.3), "subject": 0, "industry": 0.4},
    "de": {"kinds": NEVER, "subject": 0.4, "industry": NEVER},
}
"""Chosen on training stories that were left out of the fit. Transfer from English serves only for the subject."""


def encode(encoder, rows):
    stories = [replace(story, text=story.text[:ENCODED_CHARACTERS]) for story in map(labels.story_of, rows)]
    return make_encoder(encoder).encode(stories)


def fit_model(data, encode):
    archive = labels.read(data / "other" / "rss-2023.jsonl.xz")
    rows = labels.training_rows(data, {row["id"]: row for row in archive})
    rows = [row for row in rows if row["lang"] in student.ENCODERS]
    titles = {row["title"] for row in rows}
    rows += {
        row["title"]: row for row in archive if row["title"] not in titles and not labels.is_held_out(row)
    }.values()
    features = student.keys_by_story(rows)
    targets, importance = student.taught(rows, features, *labels.targets_of(rows), encode)
    importance[list(map(labels.is_held_out, rows)), 2] = 0

    in_no_industry = targets[:, INDUSTRY].max(axis=1) < 0.1
    examples = labels.term_examples(
        [row for row, no in zip(rows, in_no_industry, strict=True) if no and "gold" not in row]
    )
    wanted, known = labels.targets_of(examples)
    rows, features = rows + examples, features + student.keys_by_story(examples)
    targets, importance = np.vstack([targets, wanted]), np.vstack([importance, known * TERM_IMPORTANCE])

    tables = dict.fromkeys(student.ENCODERS, main := student.student(features, targets, importance))
    english = np.flatnonzero([row["lang"] == "en" for row in rows])
    stems = student.student([features[at] for at in english], targets[english], importance[english], stems_only=True)
    tables["de"] = transfer.transferred(stems, *(transfer.common_stems(code, encode) for code in ("en", "de")))
    tables["de"].weights[:, KIND] = tables["de"].weights[:, INDUSTRY] = 0

    keys, rows = np.unique(np.concatenate([main.keys, tables["de"].keys]), return_index=True)
    weights = np.rint(np.vstack([main.weights, tables["de"].weights])[rows] / STEP).clip(-127, 127).astype(np.int8)
    thresholds = np.zeros((len(tables), STARTS[-1]))
    for row, code in zip(thresholds, tables, strict=True):
        row[KIND], row[SUBJECT], row[INDUSTRY] = THRESHOLDS[code].values()
    biases = np.array([table.bias for table in tables.values()])
    return Model(keys, weights, np.array(STEP), np.array(list(tables)), biases, thresholds)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    fit_model(Path(sys.argv[1]), encode).save(WEIGHTS)
