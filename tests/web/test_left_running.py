"""A server that polls by itself, with a real feed, mail server and HTTPS webhook on loopback."""

import ssl
import subprocess
from contextlib import closing
from email.utils import formatdate

import pytest
from selectolax.lexbor import LexborHTMLParser
from servers import MailServer, Server, item, rss, until

from firststory.monitor import pipeline
from firststory.monitor.feeds import rounds

BLAST = "Refinery blast rocks Setúbal", "An explosion at a fuel depot in Setúbal, Portugal injured nine workers."
TOLL = "Setúbal refinery blast: nine workers hurt", "The explosion at the fuel depot in Setúbal, Portugal hurt nine."
MUSEUM = "Lisbon museum buys rare tapestry", "The museum in Lisbon, Portugal paid two million euros at an auction."
STRIKE = "Porto students occupy university", "Students in Porto, Portugal began a sit-in against higher fees."
COMET = "Astronomers spot a bright comet", "It may be visible from Chile in October."


@pytest.fixture
def running(start, publisher, monkeypatch):
    """It has polled an empty feed. `publish` adds items to that, and waits until they are stored."""
    monkeypatch.setattr(rounds, "QUIET", 0.05)
    monkeypatch.setattr(pipeline, "TICK", 0.05)
    server, items = start(empty=True, polling=True, every=0.1), []
    server.client.post("/api/feeds", json={"url": publisher.serve("/feed", rss())}).raise_for_status()
    until(lambda: server.client.get("/api/feeds").json()["items"][0]["health"] != "new")

    def publish(*news):
        items.extend(item(*one, date=formatdate()) for one in news)
        publisher.serve("/feed", rss(*items))
        until(lambda: server.site.monitor.cursor() == len(items))

    server.publish = publish
    return server


@pytest.fixture
def webhook(tmp_path):
    """Its certificate is signed by nobody, and is in the file `certificate`."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=127.0.0.1"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with closing(Server(tls)) as server:
        server.certificate = certificate
        yield server


def alerts(server):
    return server.client.get("/api/alerts").json()["items"][::-1]


def headlines(client):
    return {link.text() for link in LexborHTMLParser(client.get("/").text).css("[aria-labelledby=top] .card h3 a")}


def test_a_polled_story_reaches_mail_and_an_https_webhook(running, webhook, monkeypatch):
    client = running.client
    with closing(MailServer()) as mail:
        notify = f"https://{webhook.host}/hook?key=s3cret, {mail.notify}"
        client.post("/api/watches", json={"place": "EU, not Spain", "notify": [notify]}).raise_for_status()
        [refusal] = client.post("/api/watches/1/addresses/1/test").json()["items"]
        assert (refusal.endswith("could not be reached"), webhook.posted) == (True, [])  # it is not trusted yet
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(webhook.certificate))
        running.publish(BLAST, COMET)
        until(lambda: [alert["sent"] for alert in alerts(running)] == [2])

        assert (webhook.posted, webhook.messages[0]["title"]) == (["/hook?key=s3cret"], BLAST[0])
        [letter] = mail.messages
        assert (letter["Subject"], letter["To"]) == (BLAST[0], "reader@desk.example")
        for body in (webhook.messages[0]["message"], letter.get_body(["plain"]).get_content().replace("\xa0", " ")):
            assert "in Setúbal, Portugal; first report" in body
            assert "https://news.example/refinery-blast-rocks-set" in body

        client.patch("/api/watches/1", json={"bundle": "daily"}).raise_for_status()
        client.delete("/api/watches/1/addresses/1").raise_for_status()
        running.publish(MUSEUM, STRIKE)
        assert [alert["pending"] for alert in alerts(running)] == [0, 1, 1]
        client.patch("/api/watches/1", json={"bundle": "none"}).raise_for_status()
        until(lambda: [alert["sent"] for alert in alerts(running)] == [2, 1, 1])
        assert [letter["Subject"] for letter in mail.messages[1:]] == ["News in European Union, not in Spain: 2 alerts"]
        assert len(webhook.messages) == 1


def test_a_return_visit_and_corrections_while_the_poller_runs(running, publisher):
    client = running.client
    client.post("/api/watches", json={"place": "Portugal", "notify": [publisher.notify]}).raise_for_status()
    running.publish(BLAST, COMET)
    assert headlines(client) == {BLAST[0], COMET[0]}
    client.post("/read", data={"cursor": 2}, follow_redirects=True).raise_for_status()
    running.publish(MUSEUM)
    assert headlines(client) == {MUSEUM[0]}

    blast, museum = (alert["event"] for alert in alerts(running))
    client.post("/api/corrections/merge", json={"events": [blast], "into": museum}).raise_for_status()
    client.post("/api/corrections/rename", json={"event": museum, "title": "A day in Portugal"}).raise_for_status()
    running.publish(TOLL, STRIKE)
    event = client.get(f"/api/events/{blast}").json()["event"]
    assert (event["id"], event["title"], event["stories"]) == (museum, "A day in Portugal", 3)
    until(lambda: all(alert["sent"] for alert in alerts(running)))
    assert [message["title"] for message in publisher.messages] == [BLAST[0], MUSEUM[0], STRIKE[0]]
    assert running.site.monitor.check() == []
