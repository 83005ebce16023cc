"""Teachers that read sentence vectors label stories for a student that reads only words."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from categories.inputs import projection
from categories.regression import fit, predict
from firststory.analysis.categories.model import STARTS

ENCODERS = {"en": "minilm", "pl": "multilingual"}
"""The teacher of each language that rss-2023 has."""
VECTOR_WEIGHT = 0.6
TEACHER_IMPORTANCE, LABEL_IMPORTANCE = np.float32([1, 1, 3]), np.float32([2, 2, 5])
"""Of a label of kind, subject and industries, for the teachers and for the student. A teacher's guess has 1."""
LEAST_STORIES, KEPT_FEATURES = 3, 120_000


class Table(NamedTuple):
    keys: np.ndarray
    weights: np.ndarray
    bias: np.ndarray


def taught(rows, corpus, targets, known, encode):
    """Targets for the student. Where a row has no label, the teacher's probabilities stand in."""
    guesses = np.zeros_like(targets)
    languages, has_label = np.array([row["lang"] for row in rows]), known.any(axis=1)
    for language, encoder in ENCODERS.items():
        # The English encoder reads nothing else, while the multilingual one lets Polish learn from every label.
        read = np.flatnonzero((languages == language) | (has_label & (encoder == "multilingual")))
        vectors = encode(encoder, [rows[at] for at in read])
        for code in set(languages[read]):
            vectors[languages[read] == code] -= vectors[languages[read] == code].mean(axis=0)
        words = corpus.matrix[read] @ projection(corpus, read[has_label[read]], 2)
        inputs = sparse.hstack([words, sparse.csr_matrix(vectors * VECTOR_WEIGHT)], "csr")
        weights = fit(inputs, targets[read], known[read] * TEACHER_IMPORTANCE, epochs=8, rate=2, dropout=0.2)
        own = languages[read] == language
        guesses[read[own]] = predict(inputs, weights)[own]
    return np.where(np.repeat(known, np.diff(STARTS), axis=1), targets, guesses)


def student(corpus, targets, importance, among=True):
    """Fit twice: first to find the keys that matter most, and then with those alone."""
    rows = np.flatnonzero(importance.any(axis=1))
    mass = np.sqrt(corpus.matrix.power(2).sum(axis=0).A1)
    for _ in range(2):
        to_inputs = projection(corpus, rows, LEAST_STORIES, among)
        fitted = fit(corpus.matrix @ to_inputs, targets, importance, epochs=6, rate=1.75, dropout=0.15)
        weights, used = to_inputs @ fitted[:-1], to_inputs.getnnz(axis=1) > 0
        if used.sum() <= KEPT_FEATURES:
            break
        effect = np.square(weights).sum(axis=1) * mass
        among = effect > np.sort(effect)[-KEPT_FEATURES]
    return Table(corpus.keys[used], weights[used], fitted[-1])
