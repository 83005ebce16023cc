import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from firststory.monitor import Monitor


@contextmanager
def running(*arguments):
    command = [sys.executable, "-m", "firststory", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            store, url = next(
                filter(None, (re.match(r"Serving (.+) at (\S+)", line) for line in process.stderr))
            ).groups()
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                yield process, client, Path(store)
        finally:
            process.kill()


def test_sigterm_ends_the_streams_and_keeps_what_was_posted(tmp_path):
    with running("serve", "--db", tmp_path / "news.db") as (process, client, store):
        assert client.base_url.host == "127.0.0.1"
        assert client.get("/api/health").json() == {"status": "ok", "polling": True}
        with client.stream("GET", "/api/stream") as stream:
            client.post("/api/stories", json={"title": "Storm shuts Leixões port"}).raise_for_status()
            process.terminate()
            stream.read()  # which fails if the stream is cut rather than ended
        assert process.wait(30) == 0
        assert process.stderr.read() == "Stopped.\n"
    with Monitor(store) as monitor:
        assert (monitor.status().stories, monitor.check()) == (1, [])


def test_the_demo_says_that_it_is_invented_and_leaves_nothing_behind():
    with running("demo", "--serve") as (process, client, store):
        page = client.get("/").text
        process.terminate()
        assert process.wait(30) == 0
    assert "invented news, dated March 2026" in page
    assert page.count('class="card') > 12
    assert not store.parent.exists()


def test_a_name_for_others_without_a_token_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.delenv("FIRSTSTORY_TOKEN", raising=False)
    result = run("serve", "--db", tmp_path / "news.db", "--port", 0, "--url", "https://news.example", timeout=60)
    assert result.returncode == 1
    assert "needs a token" in result.stderr


def test_a_port_in_use_is_explained(run, served, tmp_path):
    result = run("serve", "--db", tmp_path / "other.db", "--port", served.port, timeout=60)
    assert result.returncode == 1
    assert "Choose another --port" in result.stderr


def test_a_poller_that_breaks_fails_the_health_check_and_the_pages_say_so(start):
    class Broken(Monitor):
        def poll(self, *_, **__):
            raise KeyError("http://ann:hunter2@feeds.example")

    server = start(kind=Broken, polling=True)
    deadline = time.monotonic() + 60
    while not server.site.trouble and time.monotonic() < deadline:
        time.sleep(0.02)
    assert server.client.get("/api/health").status_code == 503
    page = server.client.get("/").text
    assert "No news is being collected" in page
    assert "hunter2" not in page
