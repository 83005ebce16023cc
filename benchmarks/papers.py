"""Yang's Tables 6, 7 and 9 and Makkonen's Table 6, on the test streams, with thresholds chosen on the training streams.

python benchmarks/papers.py ../shared [FOLDER_THAT_KEEPS_THE_MINILM_VECTORS]
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

import firststory
from firststory.evaluation import Gold, evaluate, evaluate_hierarchy, online_protocol

YANG_COLUMNS = {
    "recall": "micro_recall",
    "precision": "micro_precision",
    "miss": "micro_miss",
    "false alarm": "micro_false_alarm",
    "micro F1": "micro_f1",
    "macro F1": "macro_f1",
}
BEST_MATCH_COLUMNS = {heading: f"best_match_{measure}" for heading, measure in YANG_COLUMNS.items()}
MAKKONEN_COLUMNS = {
    f"{task} {heading}": f"makkonen_{task}_{rate}"
    for task in ("detection", "tracking")
    for heading, rate in (("P", "precision"), ("R", "recall"), ("F1", "f1"))
} | {"mean F1": "makkonen_mean_f1"}


class Stream:
    def __init__(self, path):
        self.name, self.stories = path.name.partition(".")[0], list(firststory.read(path))
        self.gold, self.places = Gold.of(self.stories), {story.id: at for at, story in enumerate(self.stories)}
        self.rows = [
            {"id": one.id, "time": one.time.isoformat(), "title": one.title, "text": one.text} for one in self.stories
        ]


class System(NamedTuple):
    run: Callable
    """Takes a stream, those of its stories that a pass keeps, and a threshold."""
    threshold: float | None = None
    step: float = 0
    """By which the threshold is tuned. Without one it stays as it is."""


def library(function, method, threshold=None, step=0, **options):
    return System(lambda _, stories, value: function(stories, method, threshold=value, **options), threshold, step)


def nearest_story(**options):
    """Without clustering, a novelty does not depend on the threshold, so each pass is run once."""
    decided = {}

    def run(stream, stories, threshold):
        if (key := (stream, len(stories))) not in decided:
            decided[key] = firststory.detect(stories, "yang", **options)
        return [{"id": one.id, "new": 1 - one.novelty <= threshold} for one in decided[key]]

    return System(run, 0.16, 0.02)


def installed_peers(shared, folder):
    """Those that decide on arrival, and those that read the whole stream first."""
    sys.path.insert(0, str(shared / "tools"))
    import peers

    words = cache(lambda stream: peers.tfidf_vectors(stream.rows, 1000))
    meanings = cache(lambda stream: peers.minilm_vectors(stream.rows, folder and folder / f"{stream.name}.npy"))

    def peer(name, run, vectors=None, step=0):
        modules = {module.partition(".")[0] for module in peers.DEFAULTS[name][1].split()}
        if missing := [module for module in modules if not find_spec(module)]:
            print(f"The peer {name} is left out: it needs {', '.join(missing)}.", file=sys.stderr)
            return {}

        def decide(stream, stories, threshold):
            kept = [stream.places[story.id] for story in stories]
            rows = [stream.rows[at] for at in kept]
            said = run(rows, vectors and vectors(stream)[kept], threshold)
            return [{"id": row["id"], **fields} for row, fields in zip(rows, said, strict=True)]

        return {f"peer {name}": System(decide, peers.DEFAULTS[name][0], step)}

    single_pass = partial(peers.single_pass, window=1)
    return (
        peer("tfidf", single_pass, words, 0.025)
        | peer("minilm", single_pass, meanings, 0.05)
        | peer("textclust", lambda rows, _, threshold: peers.textclust(rows, threshold, 1000, np.inf)),
        peer("communities", lambda _, vectors, threshold: peers.communities(vectors, threshold), meanings)
        | peer("bertopic", peers.bertopic, meanings),
    )


def one_pass(stream, run, measures):
    return evaluate(stream.gold, run(stream.stories), measures=measures)


def whole_tree(stream, run, measures):
    return evaluate_hierarchy(stream.gold, run(stream.stories).linkage(), measures=measures)


def eleven_passes(stream, run, measures):
    return online_protocol(stream.stories, run, measures=measures)


def figures(protocol, system, threshold, streams, measures):
    """One row a stream."""
    results = (protocol(one, lambda kept, one=one: system.run(one, kept, threshold), measures) for one in streams)
    return np.nan_to_num([[result[measure] for measure in measures] for result in results])


def tuned(protocol, system, streams, measure):
    """From the system's own threshold, step towards the better neighbour until neither is better."""
    score = cache(lambda threshold: figures(protocol, system, threshold, streams, [measure]).mean())
    best, last = system.threshold, None
    while best != last:
        near = (round(best + steps * system.step, 4) for steps in (0, -1, 1))
        best, last = max((one for one in near if 0 < one < 1), key=score), best
    return best


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_head(title, *headings):
    print(f"\n## {title}\n")
    print_row(*headings)
    print("|---" * len(headings) + "|")


def table(train, test, title, protocol, columns, aim, systems):
    """Prints the means over the test streams. Returns each system's figures of `aim`, which its threshold maximises."""
    print_head(title, "system", "threshold", *columns)
    aimed = {}
    for name, system in systems.items():
        chosen = tuned(protocol, system, train, columns[aim]) if system.step else system.threshold
        found = figures(protocol, system, chosen, test, list(columns.values()))
        means = zip(columns, found.mean(axis=0), strict=True)
        cells = (f"{mean:.2%}" if heading == "false alarm" else f"{mean:.3f}" for heading, mean in means)
        print_row(name, f"{chosen or ''}", *cells)
        aimed[name] = found[:, list(columns).index(aim)]
    return aimed


def main(shared, folder=None):
    train, test = (
        [Stream(path) for path in sorted(shared.glob(f"data/events/*-{part}.jsonl.xz"))] for part in ("train", "test")
    )
    if not (train and test):
        sys.exit(f"{shared} has no streams in data/events.")
    tabulate = partial(table, train, test)
    online_peers, retrospective_peers = installed_peers(shared, folder)
    cluster, detect = partial(library, firststory.cluster), partial(library, firststory.detect)
    ours = {
        "`incr`": cluster("incr", 0.23, 0.05),
        "`gac`": cluster("gac", 0.2, 0.05),
        "`default`": cluster("default"),
    }
    systems = ours | online_peers | retrospective_peers
    flat = tabulate("Yang's Table 6: a partition", one_pass, BEST_MATCH_COLUMNS, "micro F1", systems)
    del ours["`incr`"]  # the paper's has no tree
    tree = tabulate("Yang's Table 7: a hierarchy", whole_tree, BEST_MATCH_COLUMNS, "micro F1", ours)

    default = {"`default`": detect("default")}
    systems = {
        "`yang`": nearest_story(),
        "`yang`, flat window": nearest_story(decay=False),
        "clusters, flat window": cluster("incr", 0.23, 0.04, window=2500, terms=10**6),
    }
    first = tabulate(
        "Yang's Table 9: first stories", eleven_passes, YANG_COLUMNS, "micro F1", systems | default | online_peers
    )

    # tools/fit_makkonen.py has chosen these thresholds in the same way, and they ship.
    systems = {f"`{method}`": detect(method) for method in ("cosine", "cosine-classes", "skew", "makkonen")}
    systems["`makkonen`, classes not filled"] = detect("makkonen", fill_classes=False)
    classes = tabulate("Makkonen's Table 6", one_pass, MAKKONEN_COLUMNS, "mean F1", systems | default | online_peers)

    print_head("Gain in F1", "of", "over", *(stream.name.removesuffix("-test") for stream in test), "mean")
    for better, worse, gains in [
        ("decay", "a flat window", first["`yang`"] - first["`yang`, flat window"]),
        ("GAC's hierarchy", "INCR's partition", tree["`gac`"] - flat["`incr`"]),
        ("no clustering", "clusters", first["`yang`, flat window"] - first["clusters, flat window"]),
        ("a cosine for each class", "one vector", classes["`cosine-classes`"] - classes["`cosine`"]),
        ("the heuristic", "one vector", classes["`makkonen`"] - classes["`cosine`"]),
        ("the heuristic", "skew divergence", classes["`makkonen`"] - classes["`skew`"]),
    ]:
        print_row(better, worse, *(f"{gain:+.3f}" for gain in (*gains, gains.mean())))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
