import os
import shutil
import threading
from contextlib import ExitStack, closing

import httpx
import pytest
import servers

from firststory.monitor import Monitor
from firststory.monitor.feeds.subscriptions import EVERY
from firststory.monitor.ingest import writer
from firststory.monitor.ingest.analyzer import BatchAnalyzer
from firststory.store.options import Options
from firststory.web.access import Access
from firststory.web.server import Server
from firststory.web.site import Site

QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def analyzer():
    return BatchAnalyzer(Options({}, {}), {})


@pytest.fixture(scope="session")
def sample_file(tmp_path_factory, sample):
    """The bundled sample, in which story s012 has the number 12, and a watch on Portugal that has raised alerts."""
    path = tmp_path_factory.mktemp("web") / "sample.db"
    with Monitor(path) as monitor:
        monitor.watches.add(place="Portugal")
        monitor.ingest(sample, alerts=True)
    return path


@pytest.fixture
def start(tmp_path, sample_file, analyzer, monkeypatch):
    """Start a real server on loopback. It has `url`, `site` and an HTTP `client`, and polls only if told to."""
    monkeypatch.setattr(writer, "BatchAnalyzer", lambda *options: analyzer)  # its word tables are slow to build

    def started(*, empty=False, polling=False, every=EVERY, kind=Monitor, name="news.db", **access):
        path = tmp_path / name
        monitor = stack.enter_context(kind(path if empty else shutil.copy(sample_file, path)))
        server = Server(Site(monitor, Access(**access), polling=polling, every=every), 0)
        thread = threading.Thread(target=server.serve_until_stopped)
        thread.start()
        stack.callback(thread.join)
        stack.callback(server.handle_exit)
        server.client = stack.enter_context(httpx.Client(base_url=server.url, trust_env=False, timeout=120))
        return server

    with ExitStack() as stack:
        yield started


@pytest.fixture
def served(start):
    return start()


@pytest.fixture
def client(served):
    return served.client


@pytest.fixture
def publisher():
    with closing(servers.Server()) as started:
        yield started


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive the tests that use it
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=QUIET_CHROMIUM, ignore_default_args=["--disable-back-forward-cache"]
        )


@pytest.fixture
def visit(browser, start):
    """Open a page of a server. The test fails on a script error, a breach of the policy or a request elsewhere."""
    faults, contexts = [], []

    def opened(server, path="/", **options):
        contexts.append(browser.new_context(base_url=server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(40_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(path)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
