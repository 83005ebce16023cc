import os

import httpx
import pytest

from firststory.core.errors import OptionError
from firststory.web.access import SESSION_SECONDS, stored_token

TOKEN = "correct-horse-battery-staple"


def log_in(server):
    """The headers of a new browser that has followed the link."""
    answer = httpx.get(server.url, params={"token": TOKEN}, trust_env=False)
    return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}


def status(server, headers):
    return server.client.get("/api/status", headers=headers).status_code


@pytest.mark.parametrize("root", ["", "/news"])
def test_a_link_with_the_token_logs_in_and_drops_it(start, root):
    client = start(token=TOKEN, url=f"http://localhost{root}").client
    wrong = client.get("/explore", params={"token": TOKEN[:-1]}, follow_redirects=True)
    assert (wrong.url.path, wrong.url.query) == (f"{root}/login", b"")
    assert "an old one" in wrong.text
    assert client.get("/api/status", params={"token": TOKEN}).status_code == 401
    for token in (TOKEN, TOKEN, "old"):
        page = client.get("/explore", params={"text": "storm", "token": token}, follow_redirects=True)
        assert (page.status_code, page.url.path, page.url.query) == (200, f"{root}/explore", b"text=storm")
        assert TOKEN not in page.text + str(client.cookies)


def test_logging_out_ends_that_session_for_good_and_no_other(start):
    server = start(token=TOKEN)
    leaving, staying = log_in(server), log_in(server)
    assert server.client.get("/", headers=leaving).headers["cache-control"] == "no-store"
    with server.client.stream("GET", "/api/stream", headers=leaving) as ended:
        with server.client.stream("GET", "/api/stream", headers=staying) as going_on:
            server.client.post("/logout", headers=leaving)
            assert server.client.post("/watches/1/remove", headers=leaving).status_code == 401
            server.client.post("/api/stories", json={"title": "Choir wins in Tallinn"}, headers=staying)
            assert "Tallinn" in next(line for line in going_on.iter_lines() if line.startswith("data: "))
        assert b"Tallinn" not in ended.read()
    server.handle_exit()
    restarted = start(empty=True, token=TOKEN)
    assert (status(restarted, leaving), status(restarted, staying)) == (401, 200)


def test_logging_in_twice_leaves_no_session_behind(start):
    server = start(token=TOKEN)
    first = log_in(server)
    server.client.get("/", params={"token": TOKEN}, headers=first)
    server.client.post("/logout")
    assert status(server, first) == 401


def test_a_session_ends_with_age_or_a_new_token(start, tmp_path):
    server = start(token=TOKEN)
    cookie = log_in(server)
    renewed = start(empty=True, token=f"new-{TOKEN}")
    assert status(renewed, {"Cookie": f"{renewed.site.sessions.cookie}={cookie['Cookie'].partition('=')[2]}"}) == 401
    (file,) = (tmp_path / "news.db-sessions").iterdir()
    os.utime(file, (0, file.stat().st_mtime - SESSION_SECONDS))
    assert status(server, cookie) == 401
    log_in(server)
    assert not file.exists()


def test_servers_on_two_ports_keep_their_cookies_apart(start):
    one, other = start(token=TOKEN), start(token=TOKEN, name="other.db")
    with httpx.Client(trust_env=False) as browser:
        for server in (one, other):
            browser.get(server.url, params={"token": TOKEN})
        browser.post(f"{one.url}/watches/1/remove")
        assert "Removed" not in browser.get(f"{other.url}/watches").text
        browser.post(f"{one.url}/logout")
        assert [browser.get(f"{server.url}/api/status").status_code for server in (one, other)] == [401, 200]


def test_only_a_feed_reader_is_asked_for_a_password(start):
    client = start(token=TOKEN).client
    assert "Basic" in client.get("/digest.atom").headers["www-authenticate"]
    assert "Basic" not in client.get("/digest.atom", headers={"Sec-Fetch-Dest": "document"}).headers["www-authenticate"]


def test_a_token_file_that_others_could_know_is_refused(tmp_path):
    store, file = tmp_path / "news.db", tmp_path / "news.db-token"
    assert stored_token(store) == stored_token(store) != stored_token(tmp_path / "other.db")
    file.chmod(0o644)
    with pytest.raises(OptionError, match="other users can reach"):
        stored_token(store)
    file.unlink()
    file.symlink_to(tmp_path / "other.db-token")
    with pytest.raises(OptionError, match="cannot keep a token"):
        stored_token(store)
