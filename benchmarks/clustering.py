"""Accuracy, speed and memory of `cluster`: python benchmarks/clustering.py ../shared PART

accuracy, borders, speed, growth and caller each take under two minutes. encoder, articles and million take longer.
"""

import resource
import sys
import tempfile
import time
import tracemalloc
from collections import deque
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from streams import dated, retold, rows_of, write
from timing import FIRSTSTORY, timed, unpacked

import firststory
from firststory.clustering.archive import Archive
from firststory.clustering.hindsight.shards import LEAD_IN
from firststory.files import read_rows
from firststory.results.clustering import method_of, tree_of
from firststory.sample import PATH as SAMPLE

METHODS = ("default", "gac", "incr")
A_DAY = 2000
CAP_BYTES = 4_000_000_000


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


def accuracy(shared, _):
    print_scores(shared, {name: partial(firststory.cluster, method=name) for name in METHODS})


def encoder(shared, _):
    print_scores(shared, {"multilingual": partial(firststory.cluster, encoder="multilingual")})


def borders(shared, _):
    def in_shards(share, stories):
        return firststory.cluster(stories, shard_size=len(stories) // share)

    print_scores(shared, {f"1/{share} of the stream": partial(in_shards, share) for share in (1, 3, 6)})


def made(shared, name, size, folder):
    return write(dated(retold(unpacked(shared, name, folder)), A_DAY), size, folder / f"{name}-{size}.jsonl")


def print_command(file, *options):
    command = [*FIRSTSTORY, "cluster", *options]
    timed([*command, SAMPLE])  # so that no compiling is timed
    timing = timed([*command, file])
    print(f"| {' '.join(options)} | {timing.cpu_seconds:.1f} s | {timing.megabytes * 2**20 / 1e9:.2f} GB |", flush=True)


def speed(shared, folder):
    """The whole command, on as many articles as Yang's corpus has."""
    file = unpacked(shared, "articles", folder)
    for method in METHODS:
        print_command(file, "--method", method)


def articles(shared, folder):
    print_command(made(shared, "articles", 70_000, folder), "--method", "default")


def million(shared, folder):
    """The system refuses the command any memory beyond the cap."""
    file = made(shared, "rss-en", 1_000_000, folder)
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    print_command(file, "-o", str(records := folder / "records.jsonl"))
    print(f"{records.read_bytes().count(b'}'):,} records.")


def growth(shared, folder):
    """In a warm process, on real feed items: ten times the stories, and what the tree's summaries add."""

    def seconds(work):
        start = time.process_time()
        return work(), time.process_time() - start

    source = unpacked(shared, "rss-2023", folder)
    few, many = (write(rows_of(source), size, folder / f"{size}.jsonl") for size in (10_000, 100_000))
    firststory.cluster(list(islice(firststory.read(few), 2000))).to_json()
    before = [seconds(partial(firststory.cluster, few))[1] for _ in range(2)]
    large = seconds(partial(firststory.cluster, many))[1]
    result, last = seconds(partial(firststory.cluster, few))
    small = median([*before, last])  # a short run is the noisier
    tree = small + seconds(result.to_json)[1]
    print(f"10,000 stories: {small:.1f} s. With the tree: {tree:.1f} s, or {tree / small:.1f} times as long.")
    print(f"100,000 stories: {large:.1f} s, or {large / small:.1f} times as long.")


def caller(shared, folder):
    """What each further story adds to the caller's peak of memory, from reading to the last record.

    All that has a bound is left out or kept small, since it would hide the rest: the linking of shards, which all get
    one graph, the bridges, and what a spool holds before it goes to disk.
    """
    method, peaks = method_of("default", {"shard_size": (shard := 1000)}), []
    graph = method.link_shard([method.analyze(list(firststory.read(made(shared, "rss-en", shard, folder))))])
    sizes = [shard + further * (shard - shard // LEAD_IN) for further in (1, 40, 100)]
    with (
        patch.object(Archive, "map_shards", lambda *arguments: (graph for _ in arguments[-1])),
        patch("firststory.clustering.hindsight.method.bridges_of", lambda _: {}),
        patch("firststory.clustering.spool.HELD_BYTES", 1),
    ):
        for size in sizes:
            stories = (firststory.Story(id=f"story {at}") for at in range(size))
            tracemalloc.start()
            with tree_of(Archive(stories, from_files=True), method) as tree:
                deque(tree.records(), 0)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    print(f"{(peaks[2] - peaks[1]) / (sizes[2] - sizes[1]):.0f} bytes a story. Peaks: {peaks[1]:,} and {peaks[2]:,}.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, encoder, borders, speed, articles, million, growth, caller)}
    if len(sys.argv) != 3 or sys.argv[2] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[2]](Path(sys.argv[1]), Path(scratch))
