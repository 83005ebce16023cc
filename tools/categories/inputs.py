"""Stories as a sparse matrix of their features, and the inputs that a regression makes of it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse

from categories.labels import lines_of
from firststory.analysis.analyzer import Analyzer
from firststory.analysis.categories.features import IS_STEM, features_of, pair_keys, source_keys, stem_keys
from firststory.analysis.language import Language
from firststory.analysis.words import Words
from firststory.core.batches import batched

STEM_SCALE, OTHER_SCALE, SOURCE_SCALE, LIST_SCALE = 1.45, 0.75, 2, 2
"""What is learned of a single stem carries over to new stories better than what is learned of a pair."""


class Corpus(NamedTuple):
    """A row for each story, and a column for each of the sorted keys. Values are as `Model.scores` weighs them."""

    matrix: sparse.csr_matrix
    keys: np.ndarray
    scales: np.ndarray
    """How fast each key learns."""
    lists: sparse.csr_matrix
    """For each key, the lists of terms that hold it."""


def corpus_of(stories):
    analyzer, parts, sources, done = Analyzer(tagged=False), [], set(), 0
    for batch in batched(stories):
        for group in analyzer.split(batch):
            found = features_of(group.stories, group.words, group.tokens)
            values = (found.values / found.norms()[found.stories]).astype(np.float32)
            parts.append((np.int32(group.indexes)[found.stories] + done, found.keys, values))
            sources.update(source_keys(group.stories, group.words).tolist())
        done += len(batch)
    rows, every, values = map(np.concatenate, zip(*parts, strict=True))
    terms, lists = _listed_terms()
    keys, columns = np.unique(np.concatenate([terms, every]), return_inverse=True)
    return Corpus(
        sparse.csr_matrix((values, (rows, columns[len(terms) :])), (done, len(keys))),
        keys,
        np.select([keys & IS_STEM > 0, np.isin(keys, list(sources))], [STEM_SCALE, SOURCE_SCALE], OTHER_SCALE),
        sparse.csr_matrix(
            (np.ones(len(terms), np.float32), (columns[: len(terms)], lists)), (len(keys), max(lists) + 1)
        ),
    )


def _listed_terms():
    """The key of each term, and the number of its list. A list has the same number in every language."""
    found, numbers = set(), defaultdict(lambda: len(numbers))
    for code, category, role, terms in lines_of("terms.txt", "|"):
        words = Words(Language(code))
        for term in terms.split(", "):
            stems = stem_keys(words, words.split_fields([term]).records["word"][1:-1])
            (key,) = stems if len(stems) == 1 else pair_keys(stems[:-1], stems[1:])  # two tokens at most
            found.add((key, numbers[category, role]))
    keys, lists = zip(*sorted(found), strict=True)
    return np.uint32(keys), lists


def projection(corpus, rows, least, among=True):
    """A matrix from keys to inputs: one for each key that `least` of the rows have, and one for each list of terms.

    A list's terms share what is learned of it, so a firm that no labelled story names still counts.
    """
    counts = corpus.matrix[rows].getnnz(axis=0)
    idf = np.log(len(rows) / np.maximum(counts, 1))
    scales = idf / np.average(idf, weights=counts) * corpus.scales
    own = sparse.diags(scales, format="csc")[:, (counts >= least) & among]
    return sparse.hstack([own, corpus.lists * LIST_SCALE], "csr", np.float32)
