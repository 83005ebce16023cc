"""The default method against the tf-idf peer on the test streams, with paired bootstrap intervals.

python benchmarks/accuracy.py ../shared [ENCODER]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import firststory

MEASURES = ["b3_f1", "first_story_f1", "first_story_min_cost"]


def calibration_error(stream, decisions):
    """The mean gap between novelty and the share of first stories, over ten bins of novelty."""
    seen, pairs = set(), []
    for story, decision in zip(stream, decisions, strict=True):
        if story.event is not None:
            pairs.append((decision.novelty, story.event not in seen))
            seen.add(story.event)
    novelty, first = np.array(pairs).T
    return np.abs(np.bincount(np.minimum(novelty * 10, 9).astype(int), novelty - first)).sum() / len(pairs)


def main(shared, encoder=None):
    print("| stream | B-cubed F1 | less the peer's (95%) | first-story F1 | minimum cost | calibration error |")
    print("|---|---|---|---|---|---|")
    rows = []
    for path in sorted(shared.glob("data/events/*-test.jsonl.xz")):
        stream = list(firststory.read(path))
        decisions = firststory.detect(stream, encoder=encoder)
        with tempfile.TemporaryDirectory() as folder:
            peer = Path(folder, "peer.jsonl")
            subprocess.run(
                [sys.executable, shared / "tools/peers.py", "tfidf", path, peer], check=True, capture_output=True
            )
            result = firststory.evaluate(stream, decisions, against=peer, measures=MEASURES)
        b3 = result.figures["b3_f1"]
        lead = f"{b3.value - b3.other:+.3f} ({b3.difference.low:+.3f} to {b3.difference.high:+.3f})"
        rows.append([*(result[name] for name in MEASURES), calibration_error(stream, decisions)])
        print(f"| {path.name.split('-')[0]} | {b3.value:.3f} | {lead} |", *(f"{one:.3f} |" for one in rows[-1][1:]))
    means = np.mean(rows, axis=0)
    print(f"| mean | {means[0]:.3f} | |", *(f"{one:.3f} |" for one in means[1:]))
    chronicle = list(firststory.read(shared / "data/storylines/chronicle-test.jsonl.xz"))
    result = firststory.evaluate(chronicle, firststory.detect(chronicle, encoder=encoder), storylines=True)
    print(f"\nStorylines of chronicle: B-cubed F1 {result.b3_f1:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
