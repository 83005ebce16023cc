import os
import re
import socket
import stat
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from firststory.monitor import Monitor


@contextmanager
def running(*arguments, files="", **variables):
    """The client has followed the printed link. `files` limits the server's open files."""
    command = [sys.executable, "-m", "firststory", *map(str, arguments), "--port", "0"]
    limited = ["sh", "-c", f'ulimit -n {files} && exec "$@"', "sh"] if files else []
    variables = os.environ | {"FIRSTSTORY_TOKEN": ""} | variables
    with subprocess.Popen([*limited, *command], stderr=subprocess.PIPE, text=True, env=variables) as process:
        try:
            store, link = next(
                filter(None, (re.match(r"Serving (.+) at (\S+)", line) for line in process.stderr))
            ).groups()
            with httpx.Client(base_url=link.partition("?")[0], trust_env=False, timeout=120) as client:
                client.link = link
                client.get(link)
                yield process, client, Path(store)
        finally:
            process.kill()


def said_after_starting(process):
    return [line for line in process.stderr.readlines()[1:] if not line.startswith("Compiling")]


def test_sigterm_ends_the_streams_and_keeps_what_was_posted(tmp_path):
    with running("serve", "--db", tmp_path / "news.db") as (process, client, store):
        assert client.base_url.host == "127.0.0.1"
        assert client.get("/api/health").json() == {"status": "ok", "polling": True}
        with client.stream("GET", "/api/stream") as stream:
            client.post("/api/stories", json={"title": "Storm shuts Leixões port"}).raise_for_status()
            process.terminate()
            stream.read()  # which fails if the stream is cut rather than ended
        assert process.wait(30) == 0
        assert said_after_starting(process) == ["Stopped.\n"]
    with Monitor(store) as monitor:
        assert (monitor.status().stories, monitor.check()) == (1, [])


def test_the_demo_says_that_it_is_invented_and_leaves_nothing_behind():
    with running("demo", "--serve") as (process, client, store):
        page = client.get("/").text
        assert status_for_a_stranger(client) == 401
        process.terminate()
        assert process.wait(30) == 0
    assert "invented news, dated March 2026" in page
    assert page.count('class="card') == 10  # the briefing's top stories
    assert not store.parent.exists()


def status_for_a_stranger(client, **headers):
    return httpx.get(client.base_url.join("api/status"), headers=headers, trust_env=False, timeout=120).status_code


def test_a_private_token_guards_the_server_and_outlasts_a_restart(tmp_path):
    serve, file = ("serve", "--db", tmp_path / "news.db", "--no-poll"), tmp_path / "news.db-token"
    with running(*serve) as (process, client, _):
        token = file.read_text().strip()
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert client.link.endswith(f"/?token={token}")
        assert (status_for_a_stranger(client), client.get("/api/status").status_code) == (401, 200)
        process.kill()
        assert token not in process.stderr.read()
    with running(*serve) as (_, client, _):
        assert status_for_a_stranger(client, Authorization=f"Bearer {token}") == 200
    with running(*serve, "--no-token") as (_, client, _):
        assert status_for_a_stranger(client) == 200


def test_open_logs_in_without_showing_the_token_to_other_users(tmp_path, browser):
    token, noted = "correct&horse#battery+staple'", tmp_path / "address"
    (launcher := tmp_path / "launcher").write_text(f'#!/bin/sh\necho "$@" > {noted}.part && mv {noted}.part {noted}')
    launcher.chmod(0o700)
    serve = "serve", "--db", tmp_path / "news.db", "--open"
    with running(*serve, BROWSER=str(launcher), FIRSTSTORY_TOKEN=token) as (process, client, _):
        deadline = time.monotonic() + 60
        while not noted.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        address = noted.read_text().strip()
        assert "horse" not in address + client.link
        file = Path(address.removeprefix("file://"))
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(address, wait_until="commit")
            page.get_by_role("button", name="Log out").wait_for()
            assert page.url == f"{client.link}/"
            page.get_by_role("button", name="Log out").click()
            page.wait_for_url("**/login*")
            for _ in range(2):
                page.go_back()
                assert not context.cookies()
        process.terminate()
        assert process.wait(30) == 0
    assert not file.exists()


@pytest.mark.parametrize("request_line", ["GET /api/stream HTTP/1.1", ""], ids=["streams", "silent"])
def test_more_clients_than_open_files_leave_the_server_working(tmp_path, request_line):
    serve = "serve", "--db", tmp_path / "news.db", "--no-token"
    with running(*serve, files=128) as (process, client, _), ExitStack() as stack:
        address = client.base_url.host, client.base_url.port
        others = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(300)]
        if request_line:
            for other in others:
                with suppress(ConnectionError):
                    other.sendall(f"{request_line}\r\nHost: localhost\r\n\r\n".encode())
        answers = set()
        for other in others:
            with suppress(ConnectionError):
                answers.add(other.recv(12))
                if answers >= {b"", b"HTTP/1.1 503"} and not request_line:
                    break
        assert b"HTTP/1.1 503" in answers
        deadline = time.monotonic() + 60
        while status_for_a_stranger(client) == 503 and time.monotonic() < deadline:
            time.sleep(0.02)  # idle connections are closed within a tick
        assert client.post("/api/stories", json={"title": "Storm shuts Leixões port"}).status_code == 200
        assert "Leixões" in client.get("/").text
        process.terminate()
        assert process.wait(30) == 0
        assert said_after_starting(process) == ["Stopped.\n"]


def test_a_name_for_others_without_a_token_is_refused(run, tmp_path):
    options = "--port", 0, "--no-token", "--url", "https://news.example"
    result = run("serve", "--db", tmp_path / "news.db", *options, timeout=60)
    assert result.returncode == 1
    assert "needs a token" in result.stderr


def test_a_port_in_use_is_explained(run, served, tmp_path):
    result = run("serve", "--db", tmp_path / "other.db", "--port", served.port, timeout=60)
    assert result.returncode == 1
    assert "Choose another: --port N or --host ADDRESS." in result.stderr


def test_a_poller_that_breaks_fails_the_health_check_and_the_pages_say_so(start):
    class Broken(Monitor):
        def run(self, *_, **__):
            raise KeyError("http://ann:hunter2@feeds.example")

    server = start(kind=Broken, polling=True)
    deadline = time.monotonic() + 60
    while not server.site.poller_error and time.monotonic() < deadline:
        time.sleep(0.02)
    assert server.client.get("/api/health").status_code == 503
    page = server.client.get("/").text
    assert "No news is being collected" in page
    assert "hunter2" not in page
