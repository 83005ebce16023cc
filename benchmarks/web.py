"""The web app under load: python benchmarks/web.py ../shared/data/other/rss-en.jsonl.xz [--stories N]

It fills a store as benchmarks/monitor.py does, and starts `firststory serve` on it. Ten clients then ask for pages
without a pause: alone, beside a client that posts stories without a pause, and beside `firststory ingest`.
Last, the server gets SIGTERM in the middle of posting. Times are by the wall clock, so use a quiet machine.
"""

import argparse
import json
import lzma
import os
import random
import re
import secrets
import subprocess
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote

from monitor import ending_now
from streams import write
from timing import FIRSTSTORY

from firststory.monitor import Monitor

CLIENTS, POSTED_AT_ONCE, SPARE_STORIES = 10, 20, 120_000
TOKEN = secrets.token_hex(16)

Pages = dict[str, list[str]]


def pages_of(monitor: Monitor) -> Pages:
    """Each kind is asked for equally often. The largest events and commonest words and places are the slowest."""
    words = Counter(word for story in monitor.search(limit=5000) for word in re.findall(r"\w{5,}", story.title))
    events, last = monitor.events(limit=200), monitor.status().last.date()
    return {
        "front page": ["/"],
        "event": [f"/events/{event.id}" for event in events],
        "story": [f"/stories/{number}" for number in range(1, monitor.cursor(), 97)],
        "storyline": [f"/storylines/{event.storyline}" for event in events],
        "explore": ["/explore", f"/explore?since={last}", "/explore?level=storylines", "/explore?level=stories"],
        "search": [f"/explore?text={quote(word)}" for word, _ in words.most_common(200)],
        "place": [f"/explore?place={one.place.id}" for one in monitor.places(limit=50)],
        "watches, alerts, feeds": ["/watches", "/watches/1", "/alerts", "/feeds"],
    }


def ask(connection: HTTPConnection, method: str, path: str, body: bytes | None = None) -> bytes:
    connection.request(method, path, body, {"Authorization": f"Bearer {TOKEN}"})
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}: {answer[:200]!r}")
    return answer


def browse(port: int, pages: Pages, seconds: float, seed: int) -> list[tuple[str, float]]:
    connection, chance, timings = HTTPConnection("127.0.0.1", port), random.Random(seed), []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        kind = chance.choice(list(pages))
        ask(connection, "GET", chance.choice(pages[kind]))
        timings.append((kind, 1e3 * (time.perf_counter() - start)))
    return timings


def measure(name: str, port: int, pages: Pages, seconds: float, stored: Callable[[], int]) -> None:
    before, by_kind = stored(), defaultdict(list)
    with ThreadPoolExecutor(CLIENTS) as clients:
        for timings in clients.map(lambda seed: browse(port, pages, seconds, seed + before), range(CLIENTS)):
            for kind, taken in timings:
                by_kind["all"].append(taken)
                by_kind[kind].append(taken)
    print(
        f"{name}: {len(by_kind['all']) / seconds:.0f} pages and {(stored() - before) / seconds:,.0f} stories a second"
    )
    for kind in (kind for kind in ("all", *pages) if len(by_kind[kind]) > 1):
        print(f"  {kind:24} median {median(by_kind[kind]):4.0f} ms, p95 {quantiles(by_kind[kind], n=20)[-1]:4.0f} ms")


def post(port: int, rows: Iterator[dict[str, str]], receipts: list[dict], stop: threading.Event) -> None:
    connection = HTTPConnection("127.0.0.1", port)
    while not stop.is_set() and (batch := list(islice(rows, POSTED_AT_ONCE))):
        try:
            receipts += json.loads(ask(connection, "POST", "/api/stories", json.dumps(batch).encode()))
        except (ConnectionError, HTTPException):
            return  # the server has stopped, and promised nothing for this batch


def load(monitor: Monitor, spare: list[dict[str, str]], seconds: float) -> None:
    pages, receipts, rows, stop = pages_of(monitor), [], iter(spare), threading.Event()
    command = [*FIRSTSTORY, "serve", "--db", monitor.path, "--port", "0"]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | {"FIRSTSTORY_TOKEN": TOKEN})
    try:
        port = int(re.search(rb"127.0.0.1:(\d+)", server.stderr.readline())[1])
        post(port, islice(rows, 1), receipts, stop)  # which waits for the detector to load
        measure("just started, no ingest", port, pages, seconds, monitor.cursor)

        poster = threading.Thread(target=post, args=(port, rows, receipts, stop))
        poster.start()
        measure("while stories are posted", port, pages, seconds, monitor.cursor)
        stop.set()
        poster.join()

        file, before = monitor.path.with_name("more.jsonl"), monitor.cursor()
        write(rows, SPARE_STORIES * 2 // 3, file)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*FIRSTSTORY, "ingest", file, "--db", monitor.path], **quiet) as ingest:
            while monitor.cursor() == before and ingest.poll() is None:
                time.sleep(0.1)
            measure("while another process ingests a file", port, pages, seconds, monitor.cursor)
            if ingest.poll() is not None:
                print("  The ingest ended early. Give fewer --seconds.")
            ingest.terminate()

        post(port, islice(rows, 1), receipts, threading.Event())
        poster = threading.Thread(target=post, args=(port, rows, receipts, threading.Event()))
        poster.start()
        time.sleep(1)
        start = time.perf_counter()
        server.terminate()
        print(f"SIGTERM while posting: exit status {server.wait(60)} after {time.perf_counter() - start:.1f} s")
        poster.join()
    finally:
        server.kill()
    kept = {story.number: story.event for story in monitor.all_stories()}
    lost = sum(kept.get(receipt["number"]) != receipt["event"] for receipt in receipts)
    print(f"posted and answered: {len(receipts):,}; lost: {lost}; faults in the store: {len(monitor.check())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Monitor(Path(folder, "news.db")) as monitor:
        source = Path(folder, "source.jsonl")
        source.write_bytes(lzma.decompress(options.file.read_bytes()))
        stories = ending_now(source, options.stories + SPARE_STORIES)
        monitor.watches.add(place="Portugal")
        monitor.ingest(islice(stories, options.stories), alerts=True)
        print(f"{monitor.cursor():,} stories stored, {CLIENTS} clients")
        load(monitor, list(islice(stories, SPARE_STORIES)), options.seconds)


if __name__ == "__main__":
    main()
