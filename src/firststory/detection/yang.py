"""The on-line detector of Yang, Pierce and Carbonell (1998), section 3.3, with the defaults of their Table 4."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.core.batches import batched
from firststory.core.errors import OptionError
from firststory.detection import index, loop, weights
from firststory.detection.arrays import EVENT, NONE, Batch, Memory, Scratch
from firststory.detection.memory import Workspace
from firststory.detection.method import Method, check_number
from firststory.detection.weights import frequency_weight, parse_weighting
from firststory.files import as_stories
from firststory.kernels.compiler import int64

_NEVER = np.iinfo(np.int32).max


class YangContext(NamedTuple):
    novelty_threshold: float
    clustering_threshold: float
    most_terms: int
    scaling: int
    with_idf: bool
    shipped_background: bool
    update_idf: bool
    decay: bool
    copies_count: bool = True


@dataclass(kw_only=True)
class Yang(Method):
    window: int = 2500
    decay: bool = True
    novelty_threshold: float = 0.16
    clustering_threshold: float | None = None
    """None is the paper's infinity: no clustering. An old story then reports its nearest neighbour's event."""
    terms: int | None = None
    weighting: str = "ltc"
    background: Any = True
    """True for the shipped word frequencies, False for none, or earlier stories of your own to count."""
    update_idf: bool = True
    stop_words: bool = True
    stemming: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("novelty_threshold", self.novelty_threshold, 0, 1)
        if self.clustering_threshold == math.inf:
            self.clustering_threshold = None
        if self.clustering_threshold is not None:
            check_number("clustering_threshold", self.clustering_threshold, 0)
            if self.clustering_threshold < self.novelty_threshold:
                raise OptionError(
                    f"clustering_threshold is {self.clustering_threshold}, below the novelty_threshold of "
                    f"{self.novelty_threshold}, so a new story could join a cluster. Raise it, or lower the other."
                )
        if self.terms is not None:
            check_number("terms", self.terms, 1, _NEVER, whole=True)
        self._scheme = parse_weighting(self.weighting)

    def analyzer(self) -> Analyzer:
        return Analyzer(tagged=False, stop_words=self.stop_words, stemming=self.stemming)

    def start(self, workspace: Workspace, analyzer: Analyzer) -> None:
        if not isinstance(self.background, bool):
            for stories in batched(as_stories(self.background)):
                rows = workspace.term_rows(analyzer.evidence(stories).entries["key"])
                np.add.at(workspace.memory.terms["count"], rows, 1)
                workspace.memory.terms["expires"][rows] = _NEVER
                workspace.state["counted"] += len(stories)
            self.background = False
        _, with_idf = self._scheme
        if with_idf and not (self.update_idf or self.background or workspace.state["counted"]):
            raise OptionError("IDF has nothing to count: it is not updated, and has no background. Allow one of them.")

    def context(self, workspace: Workspace, batch: Batch, analyzed: None) -> YangContext:
        return YangContext(
            float(self.novelty_threshold),
            math.inf if self.clustering_threshold is None else float(self.clustering_threshold),
            int(self.terms or _NEVER),
            *self._scheme,
            self.background,
            bool(self.update_idf),
            bool(self.decay),
        )


@loop.register(loop.weigh, YangContext)
def _weigh(context: YangContext, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    first, stop = batch.evidence.bounds[at], batch.evidence.bounds[at + 1]
    entries, terms, strengths = batch.evidence.entries[first:stop], batch.terms[first:stop], scratch.strengths
    background = weights.background_size(batch.evidence.digests[at]) * context.shipped_background
    memory.state[0]["counted"] -= not context.update_idf
    highest = int64(1)
    for entry in entries:
        highest = max(highest, entry["count"])
    for i in range(len(entries)):
        weights.count_term(memory, terms[i], int64(context.update_idf), int64(weights.COUNT_LIFETIME))
        idf = weights.idf(memory, terms[i], entries[i]["background"], background) if context.with_idf else 1.0
        strengths[i] = frequency_weight(context.scaling, entries[i]["count"], highest) * idf
    weights.keep_strongest(strengths[: len(entries)], context.most_terms)
    squares = 0.0
    for strength in strengths[: len(entries)]:
        squares += strength * strength
    for i in range(len(entries)):
        if strengths[i] > 0:
            weights.keep(memory, scratch, entries, terms, i, strengths[i] / math.sqrt(squares), strengths[i] > 0)


@loop.register(loop.choose, YangContext)
def _choose(context: YangContext, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    state, verdict = memory.state[0], batch.verdicts[at]
    row, window = state["position"] - state["base"], state["window"]
    story = memory.stories[row]
    found = index.search(memory, memory.features[story["first"] : story["stop"]], window, scratch)
    best, nearest = 0.0, int64(NONE)
    for other in scratch.touched[:found]:
        similarity = scratch.scores[other] * ((window - (row - 1 - other)) / window if context.decay else 1.0)
        scratch.scores[other] = 0
        if similarity > best or (similarity == best and other > nearest):
            best, nearest = similarity, other
    best = min(best, 1.0)
    verdict["novelty"], verdict["new"] = 1 - best, best <= context.novelty_threshold
    if not verdict["new"]:
        verdict["nearest"] = nearest + state["base"]
        if best > context.clustering_threshold or context.clustering_threshold == math.inf:
            verdict["event"] = memory.stories[nearest]["group"][EVENT]
