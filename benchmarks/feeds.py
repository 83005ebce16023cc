"""CPU time of `firststory poll` over feeds of real news on loopback: python benchmarks/feeds.py [FEEDS [ITEMS]]

Only the poller's process is counted, from its start to its exit, with the deciding of the new items.
"""

import json
import lzma
import sys
import tempfile
import threading
from datetime import datetime
from email.utils import format_datetime, formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

from timing import FIRSTSTORY, timed

import firststory

NEWS = Path(__file__).resolve().parents[2] / "shared" / "data" / "other" / "rss-2023.jsonl.xz"
NAMESPACES = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/"'


def item(story):
    """With the author, category and picture that a news site's items usually have."""
    link = f"https://www.{story['source']}/news/{story['id']}"
    return f"""<item>
  <title>{escape(story["title"])}</title>
  <link>{link}?utm_source=rss</link>
  <guid isPermaLink="false">{link}</guid>
  <pubDate>{format_datetime(datetime.fromisoformat(story["time"]))}</pubDate>
  <description><![CDATA[<p>{escape(story["text"])}</p>]]></description>
  <dc:creator>Staff</dc:creator>
  <category>News</category>
  <media:content url="{link}.jpg" medium="image"><media:description>File photo</media:description></media:content>
</item>"""


def listings(feeds, size):
    """Each feed's items, newest first. It has one more than it shows, and nearly always one publisher."""
    with lzma.open(NEWS) as lines:
        stories = sorted(map(json.loads, islice(lines, feeds * (size + 1))), key=lambda story: story["source"])
    runs = (stories[at : at + size + 1] for at in range(0, len(stories), size + 1))
    return [list(map(item, sorted(run, key=lambda story: story["time"], reverse=True))) for run in runs]


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.heeds_etag and self.headers["If-None-Match"]:
            self.send_response(304)
            return self.end_headers()
        items = self.server.listings[int(self.path[1:])]
        shown = "".join(items[:-1] if self.server.has_news else items[1:])
        head = f"<title>Feed {self.path}</title><lastBuildDate>{formatdate()}</lastBuildDate>"
        body = f'<rss version="2.0" {NAMESPACES}><channel>{head}{shown}</channel></rss>'.encode()
        self.send_response(200)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


def main(folder, feeds=1000, size=25):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Publisher)
    server.listings = listings(feeds, size)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    timed([*FIRSTSTORY, "ingest", firststory.sample.PATH, "--db", folder / "warm.db"])  # compiles kernels
    path = folder / "news.db"
    with firststory.Monitor(path) as monitor:
        for number in range(feeds):
            monitor.feeds.add(f"http://127.0.0.1:{server.server_port}/{number}")
    print(f"| a round of {feeds:,} feeds of {size} items | CPU s | stories after it |\n|---|---|---|")
    for name, server.heeds_etag, server.has_news in (
        ("the first", False, False),
        ("every server answers 304", True, False),
        ("every server sends the same items again, under a new date", False, False),
        ("every server sends one new item among them", False, True),
    ):
        seconds = timed([*FIRSTSTORY, "poll", "--db", path]).cpu_seconds
        with firststory.Monitor(path) as monitor:
            stories = sum(feed.stories for feed in monitor.feeds.all())
        print(f"| {name} | {seconds:.1f} | {stories:,} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
