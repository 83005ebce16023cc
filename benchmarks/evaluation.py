"""CPU seconds to score 16,000 stories, the size of Yang's corpus: python benchmarks/evaluation.py"""

import time

import numpy as np

from firststory import Story
from firststory.evaluation import Gold, evaluate, evaluate_hierarchy

STORIES, EVENTS = 16_000, 4_000


def random_linkage(random: np.random.Generator) -> np.ndarray:
    roots, merges = list(range(STORIES)), np.zeros((STORIES - 1, 4))
    for step, merge in enumerate(merges):
        merge[:2] = [roots.pop(random.integers(len(roots))) for _ in range(2)]
        roots.append(STORIES + step)
    return merges


def main() -> None:
    random = np.random.default_rng(0)
    events = (EVENTS * random.random(STORIES) ** 3).astype(int)  # a few large events and many small ones
    clusters = np.where(random.random(STORIES) < 0.2, random.integers(EVENTS, size=STORIES), events)
    gold = Gold.of([Story(event=event) for event in events.tolist()])
    run = [{"id": id, "event": cluster, "novelty": random.random()} for id, cluster in enumerate(clusters.tolist(), 1)]
    linkage = random_linkage(random)
    for name, job in {
        "every measure": lambda: evaluate(gold, run),
        "every measure, with intervals": lambda: evaluate(gold, run, intervals=True),
        "a whole binary tree": lambda: evaluate_hierarchy(gold, linkage),
    }.items():
        start = time.process_time()
        job()
        print(f"{name:32}{time.process_time() - start:6.2f} s")


if __name__ == "__main__":
    main()
