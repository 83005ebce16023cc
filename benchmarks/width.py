"""Seconds that every feature takes through the command line, Python and HTTP, on streams of several sizes.

python benchmarks/width.py ../shared [--sizes 10 10000 100000] [--only WORD...] [--ways WAY...] [--cpu]
"""

import argparse
import csv
import gzip
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import ExitStack, contextmanager
from datetime import datetime
from email.utils import format_datetime
from functools import partial
from html import escape
from itertools import islice
from pathlib import Path

import httpx
import openpyxl
import pandas
import psutil
from streams import dated, retold, write
from timing import FIRSTSTORY, timed, unpacked

import firststory
from firststory.clustering.method import METHODS as CLUSTER_METHODS
from firststory.detection.method import METHODS as DETECT_METHODS

WAYS = ("command", "Python", "HTTP")
A_DAY, POSTED_AT_ONCE, FEED_ITEMS = 2000, 500, 1000
FEWEST_TO_TRAIN = 500
FORMATS = (".jsonl", ".jsonl.gz", ".json", ".csv", ".parquet", ".xlsx", "-feeds", "-pages")
QUERY, SINCE = "government", "2000-01-01"


def save(rows, path):
    """The same stories in the format that the path ends with."""
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(path.with_suffix("").read_bytes(), 6))
    elif path.suffix == ".json":
        path.write_text(json.dumps(rows))
    elif path.suffix == ".csv":
        pandas.DataFrame(rows).to_csv(path, index=False, quoting=csv.QUOTE_ALL)
    elif path.suffix == ".parquet":
        pandas.DataFrame(rows).to_parquet(path)
    elif path.suffix == ".xlsx":
        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for cells in [list(rows[0]), *(row.values() for row in rows)]:
            sheet.append(list(map(printable, cells)))
        book.save(path)
    elif not path.suffix:
        path.mkdir()
        step, suffix, render = (FEED_ITEMS, "rss", feed) if path.name.endswith("feeds") else (1, "html", page)
        for at in range(0, len(rows), step):
            (path / f"{at}.{suffix}").write_text(render(*rows[at : at + step]), encoding="utf-8")


def printable(text):
    return re.sub(r"[\x00-\x1f]", " ", text)


def feed(*rows):
    items = (
        f"<item><guid>{row['id']}</guid><title>{escape(row['title'])}</title>"
        f"<pubDate>{format_datetime(datetime.fromisoformat(row['time']))}</pubDate>"
        f"<description>{escape(row['text'])}</description></item>"
        for row in rows
    )
    return printable(f'<rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>')


def page(row):
    return f"<!doctype html><title>{escape(row['title'])}</title><article><p>{escape(row['text'])}</p></article>"


class Bench:
    """One stream, with a store for each way in. Commands count their start; Python and HTTP are warm."""

    def __init__(self, rows, folder, cpu, cleanup):
        self.rows, self.folder, self._cpu = rows, folder, cpu
        self.file = write(rows, len(rows), folder / "stories.jsonl")
        self.monitor = cleanup.enter_context(firststory.Monitor(folder / "python.db"))
        self._server, self.client = cleanup.enter_context(serving(folder / "http.db"))

    def seconds(self, way, work):
        if way == "command":
            timing = timed([*FIRSTSTORY, *work])
            return timing.cpu_seconds if self._cpu else timing.seconds
        clock = time.process_time if way == "Python" else lambda: sum(self._server.cpu_times()[:2])
        clock = clock if self._cpu else time.perf_counter
        start = clock()
        work()
        return clock() - start

    def features(self, wanted):
        """A name, and the work for each of WAYS that offers it. Inputs are made only for what is wanted."""
        file, folder, example = self.file, self.folder, self.rows[0]["id"]
        for suffix in FORMATS:
            if wanted(name := f"read {suffix[1:]}"):
                save(self.rows, path := folder / f"stories{suffix}")
                yield name, None, lambda path=path: deque(firststory.read(path), 0), None
        yield "analyze", ["analyze", file], lambda: deque((one.to_row() for one in firststory.analyze(file)), 0), None
        for command, methods in (("detect", DETECT_METHODS), ("cluster", CLUSTER_METHODS)):
            for method in methods:
                call = partial(getattr(firststory, command), file, method)
                yield f"{command} {method}", [command, file, "--method", method], call, None
        yield "report", ["cluster", file, "-o", folder / "a.html"], lambda: firststory.cluster(file).to_html(), None
        yield "tree", ["cluster", file, "--tree", folder / "a.json"], lambda: firststory.cluster(file).to_json(), None
        yield "track", ["track", file, "--example", example], partial(firststory.track, file, [example]), None
        if wanted("train") or wanted("evaluate"):
            labelled, run = self._labelled()
            if len(self.rows) >= FEWEST_TO_TRAIN:
                yield "train", ["train", labelled, "-o", folder / "a.npz"], partial(firststory.train, labelled), None
            yield "evaluate", ["evaluate", labelled, run], partial(firststory.evaluate, labelled, run), None
        yield from self._monitor_features()

    def _labelled(self):
        """The detector's own events stand for labels, which is enough for a timing."""
        events = [decision.event for decision in firststory.detect(self.file)]
        rows = [row | {"event": event} for row, event in zip(self.rows, events, strict=True)]
        run = firststory.detect(self.file, "yang").to_dicts()
        return write(rows, len(rows), self.folder / "gold.jsonl"), write(run, len(run), self.folder / "run.jsonl")

    def _monitor_features(self):
        monitor, db, out = self.monitor, ["--db", self.folder / "command.db"], self.folder / "export.jsonl"

        def get(path, **params):
            return lambda: self.client.get(path, params=params).raise_for_status()

        def post():
            for at in range(0, len(self.rows), POSTED_AT_ONCE):
                self.client.post("/stories", json=self.rows[at : at + POSTED_AT_ONCE]).raise_for_status()

        digest = partial(monitor.digest, since=SINCE)
        yield "ingest", ["ingest", self.file, *db], partial(monitor.ingest, self.file), post
        yield "digest", ["digest", "--since", SINCE, *db], digest, get("/digest", since=SINCE)
        yield "search", ["search", QUERY, *db], partial(monitor.search, text=QUERY), get("/stories", text=QUERY)
        for what in ("stories", "events"):
            yield f"export {what}", ["export", what, *db], partial(monitor.export, what, out), get(f"/export/{what}")


@contextmanager
def serving(store):
    command = [*FIRSTSTORY, "serve", "--db", store, "--port", "0", "--no-token"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with httpx.Client(base_url=f"http://{address}/api", timeout=None, trust_env=False) as client:
                # This waits for the detector to load.
                client.post("/stories", json={"title": "First", "time": "2025-12-31"}).raise_for_status()
                yield server, client
        finally:
            server.terminate()


def measure(rows, only, cpu, ways):
    def wanted(name):
        fills_store = name == "ingest" and {"digest", "search", "export"} & set(only)
        return not only or fills_store or set(only) & set(name.split())

    found = {}
    with ExitStack() as cleanup:
        bench = Bench(rows, Path(cleanup.enter_context(tempfile.TemporaryDirectory())), cpu, cleanup)
        for name, *works in bench.features(wanted):
            for way, work in zip(WAYS, works, strict=True):
                if work and way in ways and wanted(name):
                    found[name, way] = bench.seconds(way, work)
                    print(f"{len(rows):,} stories, {name}, {way}: {found[name, way]:.3f} s", file=sys.stderr)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 10_000, 100_000])
    parser.add_argument("--only", nargs="+", default=[], metavar="WORD", help="such as read, detect or gac")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--cpu", action="store_true", help="give CPU time, which a busy machine does not stretch")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        stream = dated(retold(unpacked(options.shared, "rss-en", Path(folder))), A_DAY)
        rows = list(islice(stream, max(*options.sizes, FEWEST_TO_TRAIN)))
    # This compiles the kernels and loads the tables.
    measure(rows[-FEWEST_TO_TRAIN:], options.only, options.cpu, ["Python"])
    found = {size: measure(rows[:size], options.only, options.cpu, options.ways) for size in options.sizes}
    columns = [(way, size) for way in options.ways for size in options.sizes]
    print("| feature |", *(f"{way}, {size:,} |" for way, size in columns))
    print("|---" + "|--:" * len(columns) + "|")
    for name in dict.fromkeys(name for name, _ in found[max(options.sizes)]):
        cells = (found[size].get((name, way)) for way, size in columns)
        print(
            f"| {name} |",
            *("|" if cell is None else f"{cell:.{3 - (cell >= 0.1) - (cell >= 10)}f} |" for cell in cells),
        )


if __name__ == "__main__":
    main()
