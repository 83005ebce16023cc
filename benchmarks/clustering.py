"""Accuracy and speed of `cluster`: `python benchmarks/clustering.py ../shared accuracy|encoder|borders|speed`."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean

from streams import dated, retold, write
from timing import FIRSTSTORY, timed, unpacked

import firststory
from firststory.files import read_rows
from firststory.sample import PATH as SAMPLE

METHODS = ("default", "gac", "incr")
ARTICLES, A_DAY = 150_000, 2000


def print_scores(shared, runs):
    """Each run's mean B-cubed F1 on the test streams, for events and then for storylines."""
    sys.path.insert(0, str(shared / "tools"))
    from score import score

    print("| B-cubed F1 | real feeds | their storylines | curated streams | the chronicle's storylines |")
    for name, run in runs.items():
        cells = []
        for pattern, levels in (("daily/*", (False, True)), ("events/*", (False,)), ("storylines/chronicle", (True,))):
            paths = sorted(shared.glob(f"data/{pattern}-test.*"))
            found = [(list(read_rows(path)), run(list(firststory.read(path))).to_dicts()) for path in paths]
            cells += [mean(score(*one, storylines)["b3_f1"] for one in found) for storylines in levels]
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in cells), flush=True)


def accuracy(shared):
    print_scores(shared, {name: partial(firststory.cluster, method=name) for name in METHODS})


def encoder(shared):
    print_scores(shared, {"multilingual": partial(firststory.cluster, encoder="multilingual")})


def borders(shared):
    def in_shards(share, stories):
        return firststory.cluster(stories, shard_size=len(stories) // share)

    print_scores(shared, {f"1/{share} of the stream": partial(in_shards, share) for share in (1, 3, 6)})


def long_archive(shared, folder):
    return write(dated(retold(unpacked(shared, "articles", folder)), A_DAY), ARTICLES, folder / "archive.jsonl")


def speed(shared):
    """The whole command, on as many articles as Yang's corpus has, and on an archive of two shards."""
    with tempfile.TemporaryDirectory() as folder:
        files = unpacked(shared, "articles", Path(folder)), long_archive(shared, Path(folder))
        for method in METHODS:
            command = [*FIRSTSTORY, "cluster", "--method", method]
            timed([*command, SAMPLE])  # so that no compiling is timed
            timings = [timed([*command, file]) for file in files]
            cells = (f"{one.cpu_seconds:.1f} s | {one.megabytes / 1024:.1f} GB |" for one in timings)
            print(f"| `{method}` |", *cells, flush=True)


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "encoder": encoder, "borders": borders, "speed": speed}
    if len(sys.argv) != 3 or sys.argv[2] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[2]](Path(sys.argv[1]))
