"""Save one of everything that users can store, for tests/releases to open in every later version.

Run it once for each release, with that release installed:

    python tools/make_release_fixtures.py tests/releases/COMMIT.tar.xz
"""

import json
import sys
import tarfile
import tempfile
import threading
from datetime import timedelta
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import firststory
from firststory.detection import makkonen
from firststory.sample import PATH

STORIES = list(firststory.read(PATH))
SAVED_AFTER = 60
PLACES = [{"name": "Quillon Works", "parent": "Portugal"}]
FEED = """<rss version="2.0"><channel><title>Gazette</title><item><title>Glassworks fire injures two in Bergen</title>
<link>https://gazette.example/fire</link><description>The furnace hall burned.</description></item></channel></rss>"""


def make_store(folder: Path) -> dict:
    now = (STORIES[-1].time + timedelta(hours=1)).timestamp()
    (folder / "feed.xml").write_text(FEED)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = f"127.0.0.1:{server.server_port}"
    with firststory.Monitor(folder / "news.db", clock=lambda: now) as monitor:
        monitor.configure(granularity=0.1)
        monitor.ingest(STORIES[:SAVED_AFTER])
        monitor.watches.add(place="Portugal", sources=2)
        monitor.watches.add(text="glassworks", notify=f"json://{host}/refused")
        monitor.watches.follow(event=1, rejected="s002")
        monitor.ingest(STORIES[SAVED_AFTER:], alerts=True)
        monitor.ingest([STORIES[0].to_dict() | {"text": f"{STORIES[0].text} The port gave no date for reopening."}])
        monitor.feeds.add(f"http://{host}/feed.xml", tags="local")
        monitor.feeds.add(f"http://{host}/missing.xml")
        monitor.poll()
        monitor.post({"title": "Second glassworks closes in Oslo", "source": "post.example"})
        monitor.poll()
        monitor.corrections.rename(1, "The storm")
        monitor.corrections.split(monitor.show(1).timeline[-1].number)
        monitor.corrections.merge(monitor.story("s002").event, into=monitor.story("s098").event)
        monitor.forget("s050")
        monitor.mark_read(SAVED_AFTER)
        listed = {
            "stories": monitor.all_stories(),
            "events": monitor.all_events(),
            "feeds": monitor.feeds.all(),
            "watches": monitor.watches.all(),
            "alerts": monitor.alerts(),
            "corrections": monitor.corrections.all(),
            "revisions": monitor.revisions(1),
            "followed": monitor.search(watch=3),
        }
        return {"now": now} | {name: records(found) for name, found in listed.items()}


def make_saved_states(folder: Path) -> dict:
    """What each gives for the rest of the sample."""
    earlier, later, expected = STORIES[:SAVED_AFTER], STORIES[SAVED_AFTER:], {}
    firststory.train(STORIES, from_scratch=True).save(folder / "model.npz")
    firststory.train(STORIES, tracking=True, from_scratch=True).save(folder / "tracking-model.npz")
    makkonen.fit_skew_models(PATH).save(folder / "skew-models.toml")
    expected["model"] = records(firststory.detect(STORIES, model=folder / "model.npz"))
    expected["tracking-model"] = records(
        firststory.Tracker(STORIES[0], model=folder / "tracking-model.npz").add_many(later)
    )
    for method in ("default", "yang", "makkonen", "skew", "cosine", "cosine-classes"):
        detector = firststory.Detector(method, **({"places": PLACES} if method == "default" else {}))
        detector.add_many(earlier)
        detector.save(folder / f"detector-{method}.npz")
        expected[f"detector-{method}"] = records(detector.add_many(later))
    tracker = firststory.Tracker(threshold=0.3)
    tracker.follow(STORIES[0], negatives=STORIES[1], name="storm")
    tracker.add_many(earlier)
    tracker.save(folder / "tracker.npz")
    (folder / "topic.npz").write_bytes(tracker.topics["storm"].to_bytes())
    return expected | {"tracker": records(tracker.add_many(later))}


def records(found) -> list[dict]:
    return [record.to_dict() for record in found]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, tarfile.open(sys.argv[1], "w:xz") as archive:
        folder = Path(name)
        (folder / "stories.jsonl").write_bytes(Path(PATH).read_bytes())
        (folder / "expected.json").write_text(json.dumps(make_store(folder) | make_saved_states(folder)))
        for path in sorted(folder.iterdir()):
            if not path.name.startswith("news.db-"):
                archive.add(path, path.name)
