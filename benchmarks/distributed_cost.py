"""CPU time of each stage of a run with `--scheduler`, on a cluster of two workers on this machine.

python benchmarks/distributed_cost.py ../shared [ARTICLES]

The articles make two shards. There are 12,000 unless told, and 150,000 take ten minutes.
"""

import resource
import sys
import tempfile
import time
from collections import deque
from itertools import count, islice
from pathlib import Path

import numpy as np
from clustering import made
from distributed import Client, LocalCluster

from firststory import sample
from firststory.clustering.hindsight.checkpoints import Checkpoints
from firststory.clustering.hindsight.method import Hindsight
from firststory.distributed.analyses import analyze_pieces
from firststory.distributed.archive import RemoteArchive
from firststory.results.clustering import method_of

STORIES_A_FILE, MANY = 2000, 100_000_000


def split(whole):
    with whole.open("rb") as lines:
        for part in count():
            if not (stories := list(islice(lines, STORIES_A_FILE))):
                return
            (file := whole.with_name(f"{part}.jsonl")).write_bytes(b"".join(stories))
            yield file


def spent(client):
    """By the workers, and by this process, which also runs the scheduler."""
    return np.array([sum(client.run(time.process_time).values()), time.process_time()])


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def stages(files, client):
    """Each stage is run, and then named."""
    archive = RemoteArchive(files, client)
    method = Hindsight(shard_size=len(archive) * 2 // 3)
    yield "read and order"
    deque((deque(piece.json_rows(), 0) for piece in analyze_pieces(archive)), 0)
    yield "`analyze`"
    deque(archive.outlines(range(len(archive))), 0)
    yield "fetch ids and times"
    checkpoints = Checkpoints(archive, f"benchmark {time.time()}")
    graph = method.link_archive(archive, checkpoints)
    checkpoints.remove()
    yield "`default`: analyse, and read shards and bridges"
    method.grouping_of(graph)
    yield "`default`: merge"
    for name in ("gac", "incr"):
        method_of(name, {}).group(archive)
        yield f"`{name}`"


def main(shared, articles=12_000):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as machines,
        Client(machines) as client,
    ):
        files = list(split(made(shared, "articles", articles, Path(folder))))
        deque(stages([sample.PATH], client), 0)  # so that no compiling is timed
        print("| stage | workers: µs | caller: µs | workers: core-hours | caller: hours |")
        before = spent(client)
        for name in stages(files, client):
            each = (spent(client) - before) / articles
            cells = [*(f"{one * 1e6:,.0f}" for one in each), *(f"{one * MANY / 3600:.1f}" for one in each)]
            print("|", " | ".join([name, *cells]), "|", flush=True)
            before = spent(client)
        print(f"The largest worker peaked at {max(client.run(peak_bytes).values()) / 1e9:.1f} GB.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
