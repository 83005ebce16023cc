"""The default method against the tf-idf peer on the test streams, with paired bootstrap intervals.

python benchmarks/accuracy.py ../shared daily|events [ENCODER]
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import firststory

MEASURES = ["b3_f1", "first_story_f1", "first_story_min_cost"]
PEER_THRESHOLDS = {"daily": "0.25", "events": "0.175"}
"""The peer's best single setting for each kind of stream."""


def calibration_error(stream, decisions):
    """The mean gap between novelty and the share of first stories, over ten bins of novelty."""
    seen, pairs = set(), []
    for story, decision in zip(stream, decisions, strict=True):
        if story.event is not None:
            pairs.append((decision.novelty, story.event not in seen))
            seen.add(story.event)
    novelty, first = np.array(pairs).T
    return np.abs(np.bincount(np.minimum(novelty * 10, 9).astype(int), novelty - first)).sum() / len(pairs)


def met_across_languages(stream, decisions):
    """For each story whose event has so far been told only in other languages, whether it joined one of those."""
    languages, detected, met = defaultdict(set), defaultdict(set), []
    for story, decision in zip(stream, decisions, strict=True):
        if story.event is not None:
            if languages[story.event] and story.lang not in languages[story.event]:
                met.append(decision.event in detected[story.event])
            languages[story.event].add(story.lang)
            detected[story.event].add(decision.event)
    return met


def against_peer(shared, path, stream, decisions):
    with tempfile.TemporaryDirectory() as folder:
        peer, threshold = Path(folder, "peer.jsonl"), PEER_THRESHOLDS[path.parent.name]
        command = [sys.executable, shared / "tools/peers.py", "tfidf", path, peer, "--threshold", threshold]
        subprocess.run(command, check=True, capture_output=True)
        return firststory.evaluate(stream, decisions, against=peer, measures=MEASURES)


def main(shared, kind, encoder=None):
    print("| stream | B-cubed F1 | less the peer's (95%) | first-story F1 | minimum cost | calibration error |")
    print("|---|---|---|---|---|---|")
    rows, peer_rows, storylines, met = [], [], [], []
    for path in sorted(shared.glob(f"data/{kind}/*-test.jsonl.xz")):
        stream = list(firststory.read(path))
        decisions = firststory.detect(stream, encoder=encoder)
        result = against_peer(shared, path, stream, decisions)
        b3 = result.figures["b3_f1"]
        lead = f"{b3.value - b3.other:+.3f} ({b3.difference.low:+.3f} to {b3.difference.high:+.3f})"
        rows.append([*(result[name] for name in MEASURES), calibration_error(stream, decisions)])
        peer_rows.append([result.figures[name].other for name in MEASURES])
        print(f"| {path.name.split('-')[0]} | {b3.value:.3f} | {lead} |", *(f"{one:.3f} |" for one in rows[-1][1:]))
        if kind == "daily":
            storylines.append(firststory.evaluate(stream, decisions, storylines=True).b3_f1)
            met += met_across_languages(stream, decisions)
    for name, means in (("mean", np.mean(rows, axis=0)), ("the peer's mean", np.mean(peer_rows, axis=0))):
        print(f"| {name} | {means[0]:.3f} | |", *(f"{one:.3f} |" for one in means[1:]))
    if kind == "daily":
        print(f"\nMet across languages: {sum(met)} of {len(met)}")
    else:
        chronicle = list(firststory.read(shared / "data/storylines/chronicle-test.jsonl.xz"))
        storylines = [
            firststory.evaluate(chronicle, firststory.detect(chronicle, encoder=encoder), storylines=True).b3_f1
        ]
    print(f"\nStorylines: B-cubed F1 {np.mean(storylines):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
