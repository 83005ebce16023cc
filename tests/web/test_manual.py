"""The manual's examples that need a running server, a proxy or systemd."""

import json
import re
import shutil
import socket
import ssl
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from servers import item, rss

from firststory.sample import PATH as SAMPLE
from firststory.web.access import stored_token

DOCS = Path(__file__).parents[2] / "docs"
TOKEN = "correct-horse-battery-staple"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on the PATH")


def test_the_api_examples_give_what_the_manual_shows(start, publisher, tmp_path):
    server = start(empty=True, token=stored_token(tmp_path / "news.db"))
    (setup,) = (block.removeprefix("$ ") for block in blocks("web.md", "console") if "auth.txt" in block)
    subprocess.run(setup.replace("~/.local/share/firststory", "."), shell=True, cwd=tmp_path, check=True)
    curl = f"{program('curl')} --silent --fail-with-body --noproxy '*' -H @auth.txt"
    publisher.serve("/rss.xml", rss(item("Choir wins a prize in Tallinn")))
    shutil.copy(SAMPLE, tmp_path / "news.jsonl")
    session = "".join(block for block in blocks("web.md", "console") if "$ curl" in block)
    session = session.replace("http://127.0.0.1:8765", server.url).replace("https://example.org", publisher.url(""))
    assert set(re.findall(r"\w+://([^/]+)", session)) == {f"127.0.0.1:{server.port}", publisher.host}
    examples = re.findall(r"^\$ curl ((?:.*\\\n)*.*)\n((?:[^$].*\n)*)", session, re.MULTILINE)
    assert len(examples) == session.count("$ ") > 8
    for arguments, shown in examples:
        ending = " --max-time 3 || test $? = 28" if "/stream" in arguments else ""
        done = subprocess.run(f"{curl} {arguments}{ending}", shell=True, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, (arguments, done.stdout)
        expected = ".*".join(map(re.escape, shown.strip().split("…")))
        assert re.search(expected, done.stdout.decode(), re.DOTALL), (arguments, done.stdout)
    assert "Mombasa" in (tmp_path / "kenya.html").read_text(encoding="utf-8")
    assert [message["title"] for message in publisher.messages] == ["firststory: a test"]


def test_systemd_accepts_the_unit(tmp_path):
    (unit,) = blocks("deployment.md", "ini")
    (path := tmp_path / "firststory.service").write_text(unit.replace("/opt/firststory/bin/firststory", sys.executable))
    done = subprocess.run([program("systemd-analyze"), "verify", "--man=no", path], capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if "firststory" in line]) == (0, [])


@pytest.fixture
def proxied(start, tmp_path):
    """A client of the manual's nginx block, with TLS, in front of a server under /news."""
    nginx, key, certificate = program("nginx"), tmp_path / "privkey.pem", tmp_path / "fullchain.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=local -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        outside = f"127.0.0.1:{free.getsockname()[1]}"
    server = start(token=TOKEN, url=f"https://{outside}/news")
    (site,) = blocks("deployment.md", "nginx")
    site = site.replace("listen 443", f"listen {outside}").replace(":8765", f":{server.port}")
    site = site.replace("/etc/letsencrypt/live/example.org", str(tmp_path))
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    basics = f"daemon off; master_process off; pid {tmp_path}/pid; user {tmp_path.owner()} {tmp_path.group()};"
    (tmp_path / "nginx.conf").write_text(f"{basics} events {{}} http {{ access_log off; {folders} {site} }}")
    trusting, origin = ssl.create_default_context(cafile=certificate), f"https://{outside}"
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
        try:
            while not (tmp_path / "pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            options = {"headers": {"Origin": origin}, "follow_redirects": True, "trust_env": False, "timeout": 120}
            with httpx.Client(base_url=f"{origin}/news", verify=trusting, **options) as client:
                yield client
        finally:
            process.terminate()


def test_nginx_passes_on_a_login_a_large_file_and_the_stream(proxied):
    assert proxied.get("/events/1", headers={"Accept": "text/html"}).url.path == "/news/login"
    assert proxied.post("/login", data={"token": TOKEN, "next": "/events/1"}).url.path == "/news/events/1"
    large = b'{"title": "Choir wins a prize in Tallinn"}' + b" " * 2_000_000
    with proxied.stream("GET", "/api/stream") as stream:
        assert (
            "Added 1 story"
            in proxied.post(
                proxied.post("/files", files={"file": ("large.json", large)}).url, data={"encoding": ""}
            ).text
        )
        data = next(line for line in stream.iter_lines() if line.startswith("data: "))
    assert "Tallinn" in json.loads(data.removeprefix("data: "))["title"]
