"""The table in docs/store.md: python benchmarks/monitor.py ../shared/data/other/rss-2023.jsonl.xz [--stories N]

The store is filled from the file, told again if need be (see streams.py), at 2,000 stories a day up to now.
All times are CPU times.
"""

import argparse
import lzma
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from statistics import median

from streams import retold, write
from timing import FIRSTSTORY, timed

from firststory.monitor import Monitor

A_DAY = 2000
KILLED_AFTER = 22_000
"""Nearly as many as go by between two snapshots, which is the worst moment."""


def row(measure: str, figure: str) -> None:
    print(f"| {measure} | {figure} |", flush=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def ending_now(source: Path, size: int) -> Iterator[dict]:
    now = datetime.now(UTC)
    for position, story in enumerate(retold(source)):
        yield story | {"time": (now + timedelta(days=min(position - size, 0) / A_DAY)).isoformat()}


def fill(db: Path, stream: Iterator[dict], size: int) -> None:
    file = db.with_name("stream.jsonl")
    ingest = [*FIRSTSTORY, "ingest", file, "--db", db]

    def ingested(count: int):
        write(stream, count, file)
        return timed(ingest)

    ingested(1)  # which compiles, if need be
    filling = ingested(size)
    row(f"ingest of {size:,} stories", f"{size / filling.cpu_seconds:,.0f} a second, in {filling.megabytes:,.0f} MB")
    row(
        "the same against `detect`",
        f"{filling.cpu_seconds / timed([*FIRSTSTORY, 'detect', file]).cpu_seconds:.1f} times",
    )
    row("restart: a new process stores one story", f"{ingested(1).cpu_seconds:.1f} s")
    write(stream, 2 * KILLED_AFTER, file)
    with Monitor(db) as monitor, subprocess.Popen(ingest) as process:
        end = monitor.cursor() + KILLED_AFTER
        while monitor.cursor() < end and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    row("the same after a kill in mid-ingest, at the worst moment", f"{ingested(1).cpu_seconds:.1f} s")
    sizes = (f"{path.stat().st_size / 1e6:,.0f} MB" for path in (db, db.with_name(f"{db.name}-detector")))
    row("the store; its snapshot", "; ".join(sizes))


def use(monitor: Monitor, unseen: list[dict]) -> None:
    monitor.warm_up()
    row("one more story", f"{1e3 * median(seconds(lambda one=one: monitor.post(one)) for one in unseen):.1f} ms")
    largest = monitor.events(limit=1)[0]
    searches = {"text": "avalanche"}, {"text": '"in the world"'}, {"text": "police", "place": "Europe"}
    periods = {"since": "1d"}, {"since": "7d"}, {"since": "1990-01-01"}
    queries = {
        "search: a word; a phrase; a word in a place": (monitor.search, searches),
        "events: of all time; in the United States": (monitor.events, [{}, {"place": "United States"}]),
        "digest: of a day; a week; everything": (monitor.digest, periods),
        "report of a week in the United States": (monitor.digest, [{"place": "United States"}]),
        f"the most reported event, of {largest.stories:,} stories": (monitor.show, [{"event": largest.id}]),
    }
    for measure, (query, calls) in queries.items():
        times = (median(seconds(lambda q=query, c=call: q(**c)) for _ in range(5)) for call in calls)
        row(measure, "; ".join(f"{1e3 * one:,.0f}" for one in times) + " ms")
    exported = monitor.path.with_name("export.jsonl")
    took = seconds(lambda: monitor.export("stories", exported, since="30d"))
    row("export of a month's stories", f"{len(exported.read_bytes().splitlines()) / took:,.0f} a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--stories", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source, db = Path(folder, "source.jsonl"), Path(folder, "news.db")
        source.write_bytes(lzma.decompress(arguments.file.read_bytes()))
        stream = ending_now(source, arguments.stories + KILLED_AFTER)
        print("| measure | figure |\n|---|---|")
        fill(db, stream, arguments.stories)
        with Monitor(db) as monitor:
            use(monitor, list(islice(stream, 200)))


if __name__ == "__main__":
    main()
