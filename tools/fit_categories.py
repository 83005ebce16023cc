"""Rebuild the model of kinds, subjects and industries: `python tools/fit_categories.py RSS-2023 STREAM...`.

It needs scipy, wordfreq and the encoders, which take most of its 20 minutes of one core. docs/categories.md describes
the method, and `make categories` names the files.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from categories import inputs, labels, student, transfer

from firststory.analysis.categories.features import IS_STEM
from firststory.analysis.categories.model import INDUSTRY, KIND, STARTS, SUBJECT, WEIGHTS, Model
from firststory.detection.encoders import make_encoder

ENCODED_CHARACTERS, STEP, NEVER = 200, 0.3, 2
WITHOUT_SOURCE = 5
"""One story in so many is learned without its source, since most users' sources are not those of the labels."""
THRESHOLDS = {
    "en": {"kinds": (0, 0, 0, 0.15), "subject": 0, "industry": 0.45},
    "pl": {"kinds": (0, 0, 0, 0.15), "subject": 0, "industry": 0.35},
    "de": {"kinds": NEVER, "subject": 0.3, "industry": NEVER},
}
"""Chosen on training stories that were left out of the fit. Transfer from English serves only for the subject."""


def encode(encoder, rows):
    stories = [replace(story, text=story.text[:ENCODED_CHARACTERS]) for story in map(labels.story_of, rows)]
    return make_encoder(encoder).encode(stories)


def fit_model(labelled, archive):
    rows = [row for row in labelled if row["lang"] in student.ENCODERS]
    titles = {row["title"] for row in rows}
    unlabelled = {row["title"]: row for row in archive if row["title"] not in titles and not labels.is_held_out(row)}
    rows += unlabelled.values()
    stories = (labels.story_of(row if at % WITHOUT_SOURCE else row | {"source": ""}) for at, row in enumerate(rows))
    corpus, (targets, known) = inputs.corpus_of(stories), labels.targets_of(rows)
    targets = student.taught(rows, corpus, targets, known, encode)
    importance = np.where(known, student.LABEL_IMPORTANCE, np.float32(1))
    importance[list(map(labels.is_held_out, rows)), 2] = 0

    main = student.student(corpus, targets, importance)
    in_english = importance * np.array([[row["lang"] == "en"] for row in rows])
    stems = student.student(corpus, targets, in_english, corpus.keys & IS_STEM > 0)
    german = transfer.transferred(stems, *(transfer.common_stems(code, encode) for code in ("en", "de")))
    german.weights[:, KIND] = german.weights[:, INDUSTRY] = 0
    return model_of({"en": main, "pl": main, "de": german})


def model_of(tables):
    keys, first = np.unique(np.concatenate([table.keys for table in tables.values()]), return_index=True)
    weights = np.rint(np.vstack([table.weights for table in tables.values()])[first] / STEP).clip(-127, 127)
    thresholds = np.zeros((len(tables), STARTS[-1]))
    for row, code in zip(thresholds, tables, strict=True):
        row[KIND], row[SUBJECT], row[INDUSTRY] = THRESHOLDS[code].values()
    biases = np.array([table.bias for table in tables.values()])
    return Model(keys, weights.astype(np.int8), np.array(STEP), np.array(list(tables)), biases, thresholds)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    archive, *streams = map(labels.read, map(Path, sys.argv[1:]))
    labelled = [row for stream in streams for row in stream] + labels.extra_rows({row["id"]: row for row in archive})
    fit_model(labelled, archive).save(WEIGHTS)
