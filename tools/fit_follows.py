"""Fit the network that decides which stories a follow takes: `fit_follows.py [--stores FOLDER] STREAM...`.

Each stream is ingested, and its storylines are followed from a story, an event, a pasted story or a few words. A follow
learns from its own matches, so each round is played with the network of the round before, mistakes included.
"""

import argparse
import json
import lzma
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from firststory import Monitor
from firststory.monitor.follows.terms import Terms, terms_of, terms_of_text
from firststory.monitor.follows.topic import RISING, THRESHOLD, WEIGHTS, Model, Network, Tally, Topic
from firststory.monitor.follows.window import Weighted, Window
from firststory.store import follows, stories
from firststory.store.migrations import open_store

LARGE, SMALL, ROUNDS = 6, 3, 4
"""How many large and small storylines of a stream are followed in each round."""
MOST_ROWS, STEPS, THINNED = 200, 300, 0.12
Row = tuple[list[float], bool, float]
"""A decision's features, its right answer and its weight."""


class Stream(NamedTuple):
    name: str
    stories: list[Weighted]
    labels: list[str | None]
    events: list[str | None]


class Case(NamedTuple):
    way: str
    label: str
    examples: list[Terms]
    start: int
    """How many stories have arrived when the follow starts."""


def load(path: Path, folder: Path, share: float = 1.0) -> Stream:
    """With only a `share` of its stories it stands for a new store, or one with few feeds."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        rng = random.Random(0)
        gold = {story["id"]: story for story in map(json.loads, lines) if rng.random() < share}
    name = path.name.split(".")[0] + (f"-{share}" if share < 1 else "")
    if not (store := folder / f"{name}.db").exists():
        with Monitor(store) as monitor:
            monitor.ingest([{k: v for k, v in s.items() if k not in ("event", "path", "gold")} for s in gold.values()])
    db, window, weighted = open_store(store), Window(), []
    numbers = stories.after(db, 0, -1)
    for terms in terms_of(follows.briefs(db, numbers)):
        window.add(terms)
        weighted.append(one := Weighted(terms, window))
        _ = one.squares, one.cohesion  # while the window is as it was on arrival
    own = [gold[story.id] for story in stories.get(db, numbers)]
    return Stream(name, weighted, [(s["path"] or [None])[0] for s in own], [s["event"] for s in own])


def cases(stream: Stream, rng: random.Random, large: int, small: int) -> list[Case]:
    members = defaultdict(list)
    for at, label in enumerate(stream.labels):
        if label and stream.stories[at].terms.story.kind != "filler":
            members[label].append(at)
    ranked = sorted(members, key=lambda label: -len(members[label]))
    big = [label for label in ranked[: 2 * large] if len(members[label]) >= 8]
    rest = [label for label in ranked if label not in big and len(members[label]) >= 2]
    found = []
    for label in rng.sample(big, min(large, len(big))) + rng.sample(rest, min(small, len(rest))):
        early = members[label][: max(1, int(len(members[label]) * rng.uniform(0.1, 0.5)))]
        example = stream.stories[at := rng.choice(early)].terms
        way, examples = rng.choice(["story", "story", "story", "event", "text", "text", "words"]), [example]
        if way == "event":
            mates = [
                one.terms for one in stream.stories[: early[-1] + 1] if one.terms.story.event == example.story.event
            ]
            examples = mates[:20]
        elif way == "words" and _is_telling(words := terms_of_text(label.replace("-", " ")), stream, members[label]):
            examples = [words]
        elif way != "story":
            way, text = "text", f"{example.story.title}\n{example.story.lead}"
            examples = [terms_of_text(rng.choice([text, example.story.title or text]))]
        found.append(Case(way, label, examples, max(at, early[-1]) + 1))
    return found


def _is_telling(words: Terms, stream: Stream, members: list[int]) -> bool:
    """Whether a storyline's name is a fair description of it."""
    having = {at for at, one in enumerate(stream.stories) if words.words.keys() <= one.words.keys()}
    return bool(words.words) and len(having.intersection(members)) >= max(0.3 * len(members), 0.6 * len(having))


def play(stream: Stream, case: Case, model: Model | None) -> tuple[set[int], list[tuple[list[float], bool]]]:
    """The stories that a follow takes, and each decision with the right answer. Without a model it is mostly right."""
    topic, judged, taken, rows = Topic(case.examples), Tally(), set(), []

    def judge(at: int, position: int) -> None:
        weighted, label = stream.stories[at], stream.labels[at]
        story = weighted.terms.story
        if story.kind != "filler" and topic.is_near(weighted.terms, judged):
            features = topic.features(weighted, judged, position)
            if label:
                rows.append((features, label == case.label))
            if model(features) > THRESHOLD if model else (label == case.label and at % 5 > 0):
                topic.take(weighted.terms)
                taken.add(at)
        judged.add(story.event, story.storyline)

    def review(chosen: list[int], position: int) -> None:
        for at in chosen:
            story = stream.stories[at].terms.story
            judged.add(story.event, story.storyline, -1)
            judge(at, position)

    for one in case.examples:
        if one.story.number:
            topic.take(one)
            taken.add(one.story.number - 1)
            judged.add(one.story.event, one.story.storyline)
    early = sorted(set(range(case.start)) - taken, key=lambda at: -topic.likeness(stream.stories[at].terms))
    for at in early:
        judge(at, case.start)
    review([at for at in early if at not in taken], case.start)
    passed = defaultdict(list)
    for at in range(case.start, min(case.start + 3000, len(stream.stories))):
        judge(at, at + 1)
        event = stream.stories[at].terms.story.event
        if at in taken:
            review(passed.pop(event, []), at + 1)
        else:
            passed[event].append(at)
    return taken, rows


def sampled(decisions: list[tuple[list[float], bool]], rng: random.Random) -> list[Row]:
    """Up to `MOST_ROWS` of each answer, weighted so that a huge storyline counts only a few times a small one."""
    rows, wanted = [], sum(answer for _, answer in decisions)
    for answer in (False, True):
        own = [features for features, label in decisions if label == answer]
        chosen = rng.sample(own, min(len(own), MOST_ROWS))
        rows += [(features, answer, len(own) / len(chosen) / (wanted + 60) ** 0.8) for features in chosen]
    return rows


def fit(rows: list[Row], networks: int) -> tuple[np.ndarray, np.ndarray]:
    """Several small networks, side by side as one."""
    features, labels, importance = (np.array(column, np.float32) for column in zip(*rows, strict=True))
    centre, scale = features.mean(axis=0), features.std(axis=0) + 0.05
    scaled, chances = (features - centre) / scale, importance.astype(float) / importance.sum(dtype=float)
    hidden, outputs, offset = [], [], 0.0
    for seed in range(networks):
        network = MLPClassifier((24,), alpha=0.1, batch_size=512, learning_rate_init=0.004, random_state=seed)
        rng, signs = np.random.default_rng(seed), np.resize([1, 1, -1], 24)
        for step in range(STEPS):
            some = rng.choice(len(labels), 4096, p=chances)
            network.partial_fit(scaled[some], labels[some], classes=[0, 1])
            # More likeness must never lower a chance, also in a store unlike any that it was trained on.
            first, second = network.coefs_[0][:RISING], network.coefs_[1][:, 0]
            first[:] = signs * (np.maximum(first * signs, 0) if step else abs(first) / 3)
            second[:] = signs * (np.maximum(second * signs, 0) if step else abs(second) / 3)
        weights = network.coefs_[0] / scale[:, None]
        hidden.append(np.vstack([weights, network.intercepts_[0] - centre @ weights]))
        outputs.append(network.coefs_[1].ravel() / networks)
        offset += network.intercepts_[1][0] / networks
    return np.hstack(hidden), np.append(np.concatenate(outputs), offset)


def report(stream: Stream, case: Case, taken: set[int], scores: dict[str, list[tuple[float, float]]]) -> None:
    late = [at for at in range(case.start, min(case.start + 3000, len(stream.labels))) if stream.labels[at]]
    counts = Counter((at in taken, stream.labels[at] == case.label) for at in late)
    if (wanted := counts[True, True] + counts[False, True]) >= 8:
        hits = counts[True, True]
        scores[case.way].append((hits / max(hits + counts[True, False], 1), hits / wanted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="+", type=Path)
    parser.add_argument("--stores", type=Path, help="a folder that keeps the ingested streams for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        streams = [
            load(path, arguments.stores or Path(folder), share)
            for path in arguments.streams
            for share in (1.0, THINNED)
        ]
    rng, rows, model = random.Random(0), [], None
    for round in range(ROUNDS):
        scores = defaultdict(list)
        if round == 1:
            rows = []  # the first round never missed for long, which a real follow does
        for stream in streams:
            times = max(len(stream.stories) // 2000, 1)
            for case in cases(stream, rng, LARGE * times, SMALL * times):
                taken, own = play(stream, case, model)
                rows += sampled(own, rng)
                report(stream, case, taken, scores)
        for way, pairs in sorted(scores.items()):
            right, found = map(mean, zip(*pairs, strict=True))
            print(f"round {round}, {len(pairs)} follows by {way}: right {right:.3f}, found {found:.3f}", flush=True)
        hidden, output = fit(rows, 4 if round == ROUNDS - 1 else 1)
        model = Network(hidden, output)
    np.savez_compressed(WEIGHTS, hidden=hidden.astype(np.float32), output=output.astype(np.float32))


if __name__ == "__main__":
    main()
