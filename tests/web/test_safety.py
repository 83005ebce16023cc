import re
from html import unescape
from http.client import HTTPConnection

import pytest

from firststory.core.errors import OptionError
from firststory.web.access import Access
from firststory.web.jinja import static_address

TOKEN = "correct-horse-battery-staple"
PAGE = {"Accept": "text/html"}


@pytest.mark.parametrize(
    "options",
    [{"host": "0.0.0.0"}, {"host": ""}, {"host": "::"}, {"url": "https://news.example"}, {"token": "short"}],
    ids=str,
)
def test_only_loopback_goes_without_a_long_token(options):
    with pytest.raises(OptionError, match=r"needs (a token|16)"):
        Access(**options)


@pytest.mark.parametrize("url", ["news.example", "https://ann:pw@news.example", "https://a.example/x?y", "http://[1]"])
def test_the_public_address_must_be_a_plain_one(url):
    with pytest.raises(OptionError, match="Write it like"):
        Access(token=TOKEN, url=url)


def test_the_public_origin_may_post_whatever_a_proxy_makes_of_the_host(start):
    client = start(token=TOKEN, url="https://News.example:443/news/").client
    origins = {"https://news.example": 303, "http://news.example": 403, "https://news.example:444": 403}
    answers = {one: client.post("/login", data={"token": TOKEN}, headers={"Origin": one}) for one in origins}
    assert {origin: answer.status_code for origin, answer in answers.items()} == origins
    assert {"Secure", "Path=/news"} <= set(answers["https://news.example"].headers["set-cookie"].split("; "))


def test_only_known_host_names_are_answered(start):
    client = start(token=TOKEN, url="https://news.example").client
    hosts = {
        "localhost:1": 200,
        "[::1]": 200,
        "News.Example": 200,
        "other.example": 400,
        "localhost.other.example": 400,
    }
    assert {host: client.get("/api/health", headers={"Host": host}).status_code for host in hosts} == hosts


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_change(served, headers):
    assert served.client.get("/api/stories", headers=headers).status_code in (400, 403)
    assert served.client.post("/watches/1/remove", headers=headers).status_code in (400, 403)
    assert served.site.monitor.watches.all()


def test_another_site_may_link_to_a_page_but_not_post_to_it(client):
    navigation = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/events/1", headers=navigation).status_code == 200
    assert client.post("/watches/1/remove", headers=navigation).status_code == 403


def test_a_token_guards_all_but_the_health_check(start):
    client = start(token=TOKEN).client
    schema = client.get("/openapi.json", headers={"Authorization": f"Bearer {TOKEN}"}).json()
    routes = [(method, re.sub("{.*}", "1", path)) for path, methods in schema["paths"].items() for method in methods]
    routes += [("get", path) for path in ("/", "/events/1", "/digest.atom", "/docs", "/openapi.json")]
    wrong = {"Authorization": f"Bearer {TOKEN}x"}
    assert [path for method, path in routes if client.request(method, path, headers=wrong).status_code != 401] == [
        "/api/health"
    ]
    assert client.get("/digest.atom", auth=("anyone", TOKEN)).status_code == 200
    assert "key=" not in client.get("/login", headers=PAGE).text


def test_the_key_of_an_atom_feed_opens_only_that_feed(start):
    client = start(token=TOKEN).client
    page = client.get("/watches", headers={"Authorization": f"Bearer {TOKEN}"}).text
    key = re.search(r"/watches/1\.atom\?key=(\w+)", page)[1]
    opened = {
        path: client.get(path, params={"key": key}).status_code for path in ("/watches/1.atom", "/digest.atom", "/")
    }
    assert opened == {"/watches/1.atom": 200, "/digest.atom": 401, "/": 401}
    assert TOKEN not in page


@pytest.mark.parametrize("elsewhere", ["//other.example", "/\\other.example", "https://other.example"])
def test_logging_in_leads_to_no_other_site(start, elsewhere):
    response = start(token=TOKEN).client.post("/login", data={"token": TOKEN, "next": elsewhere})
    assert response.headers["location"] == "/"
    assert TOKEN not in response.headers["set-cookie"]


def test_a_large_body_is_refused_whether_or_not_it_is_declared(served):
    connection = HTTPConnection("127.0.0.1", served.port)
    connection.request("POST", "/api/stories", headers={"Content-Length": 17 << 20})  # and no byte of it is sent
    assert connection.getresponse().status == 413
    connection.close()
    chunks = (b" " * 65536 for _ in range(17))
    assert (
        served.client.post("/api/watches", content=chunks, headers={"Content-Type": "application/json"}).status_code
        == 413
    )


def test_credentials_are_never_shown_or_logged(served, publisher, capfd):
    client, feed = served.client, f"http://ann:hunter2@{publisher.host}/gone?api_key=hunter2"
    notify = f"json://ann:hunter2@{publisher.host}/hunter2"
    publisher.accepting = False
    answers = [
        client.post("/feeds", data={"url": feed}, follow_redirects=True),
        client.post("/feeds", data={"url": feed.replace("http", "ftp")}, headers=PAGE),
        client.post("/api/feeds", json={"url": [feed]}),
        client.post("/api/watches", json={"text": "quake", "notify": [notify]}),
        client.post("/api/watches", json={"text": "quake", "notify": notify}),
        client.post("/watches/1/addresses", data={"notify": notify}, follow_redirects=True),
        client.post("/watches/1/addresses", data={"notify": "nonesuch://hunter2"}, headers=PAGE),
        client.post("/api/stories", json={"title": "Quake shakes Wellington"}),
        client.post("/api/poll"),
    ]
    pages = "/ /feeds /watches /watches/2 /alerts /digest.atom /api/feeds /api/feeds.opml /api/watches /api/alerts"
    shown = "".join(answer.text + str(answer.headers) for answer in [*answers, *map(client.get, pages.split())])
    assert "api_key=***" in shown
    assert "answered HTTP 500" in shown
    assert "hunter2" not in unescape(shown) + "".join(capfd.readouterr())


def test_every_answer_has_the_policy(client):
    for path in ("/", "/docs", "/api/events", "/nothing", f"{static_address()}/app.js"):
        policy = client.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
