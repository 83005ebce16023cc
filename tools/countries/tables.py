"""Learn which countries go with each cue, by counting, and each cue's scores, by regression."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from firststory.analysis.countries.clues import COMMONEST

LEAST_STORIES, UNSEEN_STORIES = 3, 1.5
LEAST_SHARE, LEAST_GAIN = 0.2, 0.12


class CueCounts:
    """Counts over all stories once, so that some of them can quickly be left out."""

    def __init__(self, facts, languages, about, weights):
        """`about` has a row for each story and a column for each country."""
        self.keys, columns = np.unique(facts.cues["key"], return_inverse=True)
        shape = len(weights), len(self.keys)
        self.cues = sparse.csr_array((np.ones(len(columns), np.float32), (facts.cues["story"], columns)), shape)
        self.cues.data[:] = 1
        self._facts, self._about = facts, about
        spoken = np.unique(languages, return_inverse=True)[1][:, None] == np.arange(len(set(languages)))
        self._usual = (spoken * weights[:, None]).T @ about / np.maximum(weights @ spoken, 1)[:, None]
        self._columns = sparse.csr_array(np.hstack([about, spoken]) * weights[:, None].astype(np.float32))
        self._totals = self.cues.T @ self._columns

    def shares(self, left_out):
        """The first three columns of Associations."""
        counts = (self._totals - self.cues[left_out].T @ self._columns[left_out]).tocsr()
        by_country, by_language = counts[:, : self._about.shape[1]].tocoo(), counts[:, self._about.shape[1] :].toarray()
        cues, countries = by_country.coords
        stories = by_language.sum(axis=1)[cues]
        shares = by_country.data / (stories + UNSEEN_STORIES)
        # Half of all Polish stories are about Poland, so an ordinary Polish word says nothing.
        usual = (by_language[cues] * self._usual.T[countries]).sum(axis=1) / np.maximum(stories, 1)
        kept = (stories >= LEAST_STORIES) & (shares >= np.maximum(LEAST_SHARE, usual + LEAST_GAIN))
        return self.keys[cues[kept]], countries[kept].astype(np.uint8), shares[kept]

    def scores(self, labelled):
        """The scored keys, the scores and the commonest countries of Associations, from these stories."""
        cues, about = self.cues[labelled], self._about[labelled]
        kept = np.flatnonzero(cues.sum(axis=0) >= LEAST_STORIES)
        rows = sparse.csr_matrix(cues[:, kept] / np.sqrt(np.maximum(cues.sum(axis=1), 1))[:, None])
        publishers, homes = self._facts.publishers[labelled], self._facts.homes[labelled]
        local = np.where(publishers >= 0, publishers, homes)
        named = np.zeros_like(self._about)
        named[self._facts.mentions["story"], self._facts.mentions["country"]] = True
        named, every = named[labelled], np.arange(len(about))
        commonest = np.argsort(-about.sum(axis=0), kind="stable")[:COMMONEST]
        targets = [  # for each of the SCORES, the stories that it concerns and its truth
            (every, ~about.any(axis=1)),
            (every, about.sum(axis=1) > 1),
            (np.flatnonzero(local >= 0), about[every, local]),
            (every, about[:, commonest[0]]),
            (np.flatnonzero(named.any(axis=1)), ~(named & ~about).any(axis=1)),
            (np.flatnonzero(named.any(axis=1)), ~(named & about).any(axis=1)),
        ]
        fitted = [LogisticRegression(C=4, max_iter=200).fit(rows[at], target[at]) for at, target in targets]
        return self.keys[kept], np.column_stack([model.coef_[0] for model in fitted]), commonest
