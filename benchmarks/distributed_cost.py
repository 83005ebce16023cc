"""CPU time of each stage of a run with `--scheduler`, on a cluster of two workers on this machine.

python benchmarks/distributed_cost.py ../shared
"""

import resource
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice
from pathlib import Path

import numpy as np
from clustering import long_archive
from distributed import Client, LocalCluster

from firststory import read, sample
from firststory.clustering.hindsight.method import Hindsight
from firststory.distributed.analyses import analyze_pieces
from firststory.distributed.archive import RemoteArchive
from firststory.results.clustering import clustering_of

STORIES_A_FILE, MANY = 2000, 100_000_000
FEW_FILES = 10
"""Enough for a stage that treats each story alone."""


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
    """Each stage is run, and then named. Those that take the most memory come last, since a peak never falls."""
    few, archive, method = RemoteArchive(files[:FEW_FILES], client), RemoteArchive(files, client), Hindsight()
    yield "read and order", len(few) + len(archive)
    deque((deque(piece.json_rows(), 0) for piece in analyze_pieces(few)), 0)
    yield "`analyze`", len(few)
    deque(few.map_shards(method, lambda *_: None, [np.arange(len(few))]), 0)
    yield "default: analyse", len(few)
    yield "fetch ids and times", len(archive.outlines)
    reading = method.link_archive(archive)
    yield "default: analyse, and read shards and bridges", len(archive)
    method.grouping_of(reading)
    del reading
    yield "default: link", len(archive)
    for name in ("incr", "gac"):
        yield f"`{name}`", len(clustering_of(read(()), name, {}, archive))


def main(shared):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as machines,
        Client(machines) as client,
    ):
        with ProcessPoolExecutor(1) as maker:  # its memory must not count as the caller's
            files = list(split(maker.submit(long_archive, shared, Path(folder)).result()))
        deque(stages([sample.PATH], client), 0)  # so that no compiling is timed
        print("| stage | workers: µs | caller: µs | workers: core-hours | caller: hours | caller's peak so far: kB |")
        before, resting = spent(client), peak_bytes()
        for name, stories in stages(files, client):
            each = (spent(client) - before) / stories
            cells = [*(f"{one * 1e6:,.0f}" for one in each), *(f"{one * MANY / 3600:.1f}" for one in each)]
            held = (peak_bytes() - resting) / (len(files) * STORIES_A_FILE)
            print("|", " | ".join([name, *cells, f"{held / 1000:.1f}"]), "|", flush=True)
            before = spent(client)
        print(f"The largest worker peaked at {max(client.run(peak_bytes).values()) / 1e9:.1f} GB.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
