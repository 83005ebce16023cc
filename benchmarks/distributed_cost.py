"""CPU time of each stage of a run with `--scheduler`, on a cluster of two workers on this machine.

python benchmarks/distributed_cost.py ../shared
"""

import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from timing import unpacked

import firststory
from firststory import sample
from firststory.analysis.analyzer import Analyzer
from firststory.distributed.analyses import analyze_pieces
from firststory.distributed.archive import RemoteArchive
from firststory.hierarchy.clustering import cluster
from firststory.hierarchy.sparse import CELL

FILES, ARTICLES = 16, 100_000_000


def split(whole):
    lines = whole.read_bytes().splitlines(keepends=True)
    size = -(-len(lines) // FILES)
    files = [whole.with_name(f"{part}.jsonl") for part in range(FILES)]
    for part, file in enumerate(files):
        file.write_bytes(b"".join(lines[part * size : (part + 1) * size]))
    return files


def spent(client):
    """By the workers, and by this process, which also runs the scheduler."""
    return np.array([sum(client.run(time.process_time).values()), time.process_time()])


def stages(files, client):
    """Each stage is run, and then named."""
    archive = RemoteArchive(files, client)
    yield "read and order", len(archive)
    deque((deque(shard.json_rows(), 0) for shard in analyze_pieces(archive)), 0)
    yield "`analyze`", len(archive)
    for method in ("default", "gac", "incr"):
        yield f"`cluster`, {method}", len(cluster((), method, archive=archive))


def print_sizes(file):
    """What the caller must keep of each article, at the least."""
    stories = list(firststory.read(file))
    evidence, words = Analyzer().evidence(stories), Analyzer(tagged=False).evidence(stories)
    for method, size in (
        ("default", sum(array.nbytes for array in evidence)),
        ("gac", len(words.entries) * CELL.itemsize),
    ):
        print(f"{method}: {size / len(stories) / 1000:.1f} kB an article")


def main(shared):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as machines,
        Client(machines) as client,
    ):
        files = split(unpacked(shared, "articles", Path(folder)))
        deque(stages([sample.PATH], client), 0)  # so that no compiling is timed
        print("| stage | workers: µs an article | caller: µs an article | workers: core-hours | caller: hours |")
        print("|---|--:|--:|--:|--:|")
        before = spent(client)
        for name, count in stages(files, client):
            each = (spent(client) - before) / count
            print(
                f"| {name} |",
                *(f"{one * 1e6:,.0f} |" for one in each),
                *(f"{one * ARTICLES / 3600:.1f} |" for one in each),
            )
            before = spent(client)
        print_sizes(files[FILES // 2])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
