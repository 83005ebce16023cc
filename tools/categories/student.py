"""Teachers that read sentence vectors label stories for a student that reads only words."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from categories.labels import story_of
from categories.regression import fit, predict
from firststory.analysis.analyzer import Analyzer
from firststory.analysis.categories.features import IS_STEM, features_of
from firststory.analysis.categories.model import DAMPING, INDUSTRY, STARTS
from firststory.core.batches import batched

ENCODERS = {"en": "minilm", "pl": "multilingual"}
"""The teacher of each language that rss-2023 has."""
VECTOR_WEIGHT = 0.45
TEACHER_IMPORTANCE, LABEL_IMPORTANCE = np.float32([1, 1, 3]), np.float32([1, 1, 5])
"""Of a label of kind, subject and industries. The last are few."""
LEAST_STORIES, KEPT_FEATURES = 3, 100_000
STEM_AND_OTHER_WEIGHTS = 1.45, 0.75
"""What is learned of a single stem carries over to new stories better than what is learned of a pair."""


class Table(NamedTuple):
    keys: np.ndarray
    weights: np.ndarray
    bias: np.ndarray


def keys_by_story(rows):
    analyzer, found = Analyzer(tagged=False), []
    for stories in batched(map(story_of, rows)):
        batch = {}
        for group in analyzer.split(stories):
            owners, keys = features_of(group.words, group.tokens)
            parts = np.split(keys, owners.searchsorted(np.arange(1, len(group.indexes))))
            batch.update(zip(group.indexes, parts, strict=True))
        found += [batch[index] for index in range(len(stories))]
    return found


def vocabulary(features, least):
    """The keys that so many stories have, and for each its IDF, scaled to about 1."""
    keys, counts = np.unique(np.concatenate(features), return_counts=True)
    idf = np.log(len(features) / counts)
    return keys[counts >= least], (idf / np.average(idf, weights=counts))[counts >= least].astype(np.float32)


def matrix(features, keys, idf):
    """Each row is divided by the root of its number of features, as `Model.scores` does."""
    every, rows = np.concatenate(features), np.arange(len(features)).repeat(list(map(len, features)))
    columns = np.minimum(keys.searchsorted(every), len(keys) - 1)
    known = keys[columns] == every
    rows, columns = rows[known], columns[known]
    values = idf[columns] / np.sqrt(np.bincount(rows) + DAMPING)[rows]
    return sparse.csr_matrix((values.astype(np.float32), (rows, columns)), (len(features), len(keys)))


def taught(rows, features, targets, known, encode):
    """Targets and importances for the student. Where a row has no label, the teacher's probabilities stand in."""
    targets, importance = targets.copy(), known * LABEL_IMPORTANCE
    languages, has_label = np.array([row["lang"] for row in rows]), known.any(axis=1)
    for language, encoder in ENCODERS.items():
        # The English encoder reads nothing else, while the multilingual one lets Polish learn from every label.
        read = np.flatnonzero((languages == language) | (has_label & (encoder == "multilingual")))
        vectors = encode(encoder, [rows[at] for at in read])
        keys, idf = vocabulary([features[at] for at in read if has_label[at]], 2)
        words = matrix([features[at] for at in read], keys, idf)
        inputs = sparse.hstack([words, sparse.csr_matrix((vectors - vectors.mean(axis=0)) * VECTOR_WEIGHT)], "csr")
        weights = fit(inputs, targets[read], known[read] * TEACHER_IMPORTANCE, epochs=10, rate=2, dropout=0.1)
        own = languages[read] == language
        guesses, read = predict(inputs, weights)[own], read[own]
        guesses[:, INDUSTRY] = _sharpened(guesses[:, INDUSTRY])
        missing = np.repeat(known[read] == 0, np.diff(STARTS), axis=1)
        targets[read] = np.where(missing, guesses, targets[read])
        importance[read] += known[read] == 0
    return targets, importance


def _sharpened(chances, middle=0.35):
    """The teachers are timid about industries, and a student of timid guesses would be more so."""
    yes, no = (chances / middle) ** 2, ((1 - chances) / (1 - middle)) ** 2
    return yes / (yes + no)


def student(features, targets, importance, *, stems_only=False):
    """Fit twice: first to find the features that matter most, and then with those alone."""
    keys, idf = vocabulary(features, LEAST_STORIES)
    kept = np.flatnonzero(keys & IS_STEM) if stems_only else np.arange(len(keys))
    idf *= np.where(keys & IS_STEM, *STEM_AND_OTHER_WEIGHTS).astype(np.float32)
    while True:
        keys, idf = keys[kept], idf[kept]
        inputs = matrix(features, keys, idf)
        weights = fit(inputs, targets, importance, epochs=4, rate=3 - stems_only, dropout=0.05)
        if len(keys) <= KEPT_FEATURES:
            return Table(keys, weights[:-1] * idf[:, None], weights[-1])
        effect = np.square(weights[:-1]).sum(axis=1) * np.sqrt(inputs.power(2).sum(axis=0).A1)
        kept = np.sort(np.argsort(-effect, kind="stable")[:KEPT_FEATURES])
