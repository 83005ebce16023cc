"""Race `firststory detect` against its peers, and time its start. Prints the tables of docs/performance.md.

python benchmarks/speed.py ../shared [--repeats 5] [--only start yang feed articles] [--peer-python PYTHON]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from streams import dated, retold, rows_of, write
from timing import FIRSTSTORY, race, timed, unpacked

import firststory

SAME_WORK = ["--chars", "0", "--threshold", "0.25", "--window-days", "14"]
STREAMS = {"feed": ("rss-en", 200_000), "articles": ("articles", 150_000)}
PARTS = ("start", "yang", *STREAMS)
OTHERS = {
    "river's TextClust, the same text": ("textclust", "--chars", "0"),
    "river's TextClust, 1,000 characters": ("textclust",),
    "BERTopic, 128 tokens": ("bertopic",),
}
A_DAY, FEW_ARTICLES = 2000, 5000


class Bench:
    def __init__(self, shared: Path, folder: Path, repeats: int):
        self.folder, self.repeats, self.peers = folder, repeats, shared / "tools" / "peers.py"
        self.files = {name: unpacked(shared, name, folder) for name in ("rss-en", "articles")}
        self.run = folder / "run.jsonl"

    def ours(self, stream, *options):
        return [*FIRSTSTORY, "detect", stream, "-o", self.run, *options]

    def peer(self, stream, *options, name="tfidf", python=sys.executable):
        return [python, self.peers, name, stream, self.run, *options]

    def start(self):
        ten = write(rows_of(self.files["rss-en"]), 10, self.folder / "ten.jsonl")
        first = timed(self.ours(ten), env=os.environ | {"NUMBA_CACHE_DIR": str(self.folder / "empty")})
        timed(self.ours(ten))
        laps = race({"`--help`": [*FIRSTSTORY, "--help"], "ten stories": self.ours(ten)}, self.repeats)
        row("the very first run, which compiles", f"{first.seconds:.1f} s")
        for name, lap in laps.items():
            row(name, f"{lap.seconds:.2f} s")
        for name, label in (("rss-en", "feed item"), ("articles", "long article")):
            row(f"one {label} through a warm `Detector`", f"{one_story(self.files[name]) * 1000:.2f} ms")

    def race(self, label, stream, *options, cores=(2, 1), lighter=False):
        """The peer has one thread, so it runs once a lap, whatever cores `firststory` gets."""
        commands = {"ours": self.ours(stream, *options), "tf-idf, the same text": self.peer(stream, *SAME_WORK)}
        if lighter:
            commands["tf-idf, 1,000 characters and one day"] = self.peer(stream)
        size = sum(1 for _ in stream.open("rb"))
        laps = race(commands, self.repeats, cores[0])
        ours = [laps.pop("ours"), *(race({"": commands["ours"]}, self.repeats, few)[""] for few in cores[1:])]
        for peer, lap in laps.items():
            rates = [f"{size / one.seconds:,.0f} ({lap.seconds / one.seconds:.2f}×)" for one in ours]
            row(f"{size:,} {label}", peer, f"{size / lap.seconds:,.0f}", *rates)

    def others(self, python):
        """In process, after imports, which is how the peers time themselves."""
        stream = write(rows_of(self.files["articles"]), FEW_ARTICLES, self.folder / "few.jsonl")
        firststory.detect(["Load the kernels and tables."])
        started = time.perf_counter()
        firststory.detect(stream)
        ours = FEW_ARTICLES / (time.perf_counter() - started)
        for label, (name, *options) in OTHERS.items():
            command = self.peer(stream, *options, name=name, python=python)
            done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
            figures = json.loads(done.stdout.splitlines()[-1])
            theirs = figures["stories"] / figures["wall_s"]
            row(label, f"{theirs:,.0f}", f"{ours:,.0f} ({ours / theirs:.0f}×)")


def one_story(path, warm=5000, timed_stories=1000):
    """The median seconds of `Detector.add`, on stories that it has not seen."""
    detector, stories, seconds = firststory.Detector(), rows_of(path), []
    detector.add_many(islice(stories, warm))
    for story in islice(stories, timed_stories):
        started = time.perf_counter()
        detector.add(story)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def head(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--scale", type=float, default=1, help="shorten the made streams to this share")
    parser.add_argument("--peer-python", help="a Python that has river and bertopic: also race those")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Both sides start from bytecode, as after a pip install, whatever this environment says.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", f"{folder}/bytecode")
        bench = Bench(args.shared, Path(folder), args.repeats)
        few = write(rows_of(bench.files["rss-en"]), 100, bench.folder / "few.jsonl")
        for command in (bench.ours(few), bench.ours(few, "--method", "yang"), bench.peer(few)):
            timed(command)
        if "start" in args.only:
            head("what", "time")
            bench.start()
        if set(args.only) - {"start"}:
            head("stories", "peer", "peer, a second", "firststory, two cores", "one core")
        for part, (name, size) in STREAMS.items():
            label = {"feed": "feed items", "articles": "long articles"}[part]
            if part in args.only:
                stories = dated(retold(bench.files[name]), A_DAY)
                stream = write(stories, int(size * args.scale), bench.folder / "long.jsonl")
                bench.race(label, stream, lighter=part == "articles")
            if "yang" in args.only:
                bench.race(f"{label}, `--method yang`", bench.files[name], "--method", "yang")
        if args.peer_python:
            head("peer", "peer, a second", "firststory")
            bench.others(args.peer_python)


if __name__ == "__main__":
    main()
