"""Time a story and memory, tenth by tenth of a long stream. Prints the table of docs/performance.md.

python benchmarks/growth.py ../shared [--only feed busy burst articles] [--stories 1000000]
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import threading
from itertools import islice
from pathlib import Path

from streams import dated, retold
from timing import FIRSTSTORY, unpacked

BURST = 20_000
CASES = {
    "feed": ("feed items, 2,000 a day", "rss-en", 2000),
    "busy": ("feed items, 100,000 a day", "rss-en", 100_000),
    "burst": (f"the same, with {BURST:,} on one event in the last tenth", "rss-en", 100_000),
    "articles": ("long articles, 2,000 a day", "articles", 2000),
}
REPORT = (
    "A ferry sank off Lombok in Indonesia on Tuesday. Rescuers pulled survivors from the Tunu Pratama. "
    "Captain Wayan Sudarma said a storm flooded the engine room. Divers are searching the wreck for missing passengers."
)


def with_burst(stories, start):
    """From `start` on, each story becomes a report of one shipwreck, with a few words of its own."""
    yield from islice(stories, start)
    chance = random.Random(0)
    for story in islice(stories, BURST):
        words = [word for word in REPORT.split() if chance.random() < 0.8]
        own = " ".join(story["title"].lower().split()[:3])
        yield story | {"title": f"Ferry sinks off Lombok: {own}", "text": " ".join(words)}
    yield from stories


def tenths(stories, size):
    """Pipe stories through `detect -`. After each tenth: its CPU seconds so far, and its peak megabytes (Linux)."""
    with subprocess.Popen([*FIRSTSTORY, "detect", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        lines = (json.dumps(story).encode() + b"\n" for story in islice(stories, size))
        threading.Thread(target=lambda: (process.stdin.writelines(lines), process.stdin.flush()), daemon=True).start()
        for _ in range(10):
            assert sum(1 for _ in islice(process.stdout, size // 10)) == size // 10
            ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            peak = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
            yield sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--stories", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    args = parser.parse_args()
    print("| stream | CPU µs a story, by tenth | last / second | peak MB: third tenth, last |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in args.only:
            label, name, a_day = CASES[case]
            stories = retold(unpacked(args.shared, name, Path(folder)))
            if case == "burst":
                stories = with_burst(stories, args.stories * 9 // 10)
            seconds, peaks = zip(*tenths(dated(stories, a_day), args.stories), strict=True)
            costs = [(end - start) * 1e7 / args.stories for start, end in zip((0, *seconds), seconds, strict=False)]
            cells = label, " ".join(f"{cost:.0f}" for cost in costs), f"{costs[-1] / costs[1]:.2f}"
            print("|", " | ".join(cells), f"| {peaks[2]:,.0f}, {peaks[-1]:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
