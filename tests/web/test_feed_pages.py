from playwright.sync_api import expect
from servers import item, rss, until

from firststory.monitor.feeds import starter

STORM, COMET = rss(item("Storm shuts Leixões port")), rss(item("Astronomers spot a bright comet"))
SITE = b"""<html><link rel=alternate type=application/rss+xml href=/ports>
<link rel=alternate type=application/rss+xml href=/sky>"""


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def test_a_newcomer_gets_a_front_page_with_one_press(start, visit, publisher, monkeypatch, tmp_path):
    monkeypatch.setattr(starter, "PATH", publisher.starter_list(tmp_path))
    page = visit(start(empty=True, polling=True))
    assert publisher.requests == []
    press(page, "Get this news")
    expect(page.locator(".lead h3")).to_have_text("Storm shuts Leixões port", timeout=60_000)
    assert [path for path, _ in publisher.requests] == ["/en/world"]


def test_a_feed_is_chosen_from_a_site_then_edited_paused_and_read(start, visit, publisher):
    publisher.pages = {"/": SITE, "/ports": STORM, "/sky": COMET}
    page = visit(start(empty=True), "/feeds")
    page.get_by_label("Address of").fill(f"http://ann:hunter2@{publisher.host}/")
    press(page, "Add the feed")
    page.get_by_label("Storm shuts").uncheck()
    page.get_by_label("bright comet").check()
    assert "hunter2" not in page.content() + page.url
    press(page, "Add the ticked feeds")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Title").fill("Night sky")
    page.get_by_label("Password").fill("new")
    press(page, "Save")
    press(page, "Pause Night sky")
    expect(page.locator(".health")).to_have_text("Paused")
    press(page, "Resume Night sky")
    press(page, "Poll Night sky")
    expect(page.locator(".message")).to_have_text("Polled 1 feed: 1 new story.", timeout=60_000)
    assert publisher.requests[-1][1]["Authorization"] == "Basic YW5uOm5ldw=="
    page.get_by_role("link", name="1 story").click()
    expect(page.locator(".edition")).to_contain_text("Feed: Night sky")
    expect(page.locator("#results")).to_contain_text("bright comet")


def test_two_hundred_feeds_can_be_searched_below_the_form(start, visit, publisher):
    server = start(empty=True)
    outlines = "".join(f'<outline text="Paper {n}" xmlUrl="http://{publisher.host}/p{n}"/>' for n in range(200))
    server.site.monitor.feeds.import_opml(f"<opml>{outlines}</opml>".encode())
    page = visit(server, "/feeds", viewport={"width": 360, "height": 700})
    expect(page.get_by_label("Address of")).to_be_in_viewport()
    page.get_by_label("Search your feeds").fill("PAPER p17")
    expect(page.locator(".feed:visible")).to_have_count(11)
    press(page, "Pause Paper 171")
    expect(page.locator(".message")).to_have_text("Paused Paper 171.")
    expect(page.locator(".feed:visible")).to_have_count(11)


def test_a_first_poll_replaces_only_its_own_row_and_leaves_the_focus(start, visit, publisher):
    server, answering = start(empty=True, polling=True), []
    for name in ("a", "b"):
        server.site.monitor.feeds.add(publisher.serve(f"/{name}", lambda _: until(lambda: answering) or rss()))
    page = visit(server, "/feeds")
    (focused := page.locator("#feed-1 button").first).focus()
    answering.append(True)
    expect(page.locator("#feed-2 .health")).to_have_text("Healthy", timeout=30_000)
    expect(focused).to_be_focused()
    assert "data-waiting" not in server.client.get("/feeds").text


def test_poll_says_when_it_sent_no_request(client, publisher):
    client.post("/feeds", data={"url": publisher.serve("/rss", (429, {"Retry-After": "7200"}, b""))})
    assert "Polled 1 feed: 0 new stories; 1 failed." in client.post("/poll", follow_redirects=True).text
    again = client.post("/poll", follow_redirects=True).text
    assert "No request was sent for 1 feed: waiting until" in again
    assert ("Polled" not in again, len(publisher.requests)) == (True, 1)


def test_the_api_finds_edits_and_starts_feeds(client, publisher, monkeypatch, tmp_path):
    publisher.pages = {"/": SITE, "/ports": STORM, "/sky": COMET}
    monkeypatch.setattr(starter, "PATH", publisher.starter_list(tmp_path))
    refused = client.post("/api/feeds", json={"url": publisher.url("/")})
    assert (refused.status_code, publisher.url("/sky") in refused.text) == (400, True)
    offered = client.post("/api/feeds/find", json={"url": publisher.url("/")}).json()["items"]
    client.post("/api/feeds", json={"url": offered[1]["url"]})
    assert client.patch("/api/feeds/1", json={"paused": True, "tags": ["sky"]}).json()["health"] == "paused"
    assert len(client.get("/api/feeds/starter").json()["items"]) == 3
    client.post("/api/feeds/starter", json={"groups": ["de"]})
    assert [one["feed"]["id"] for one in client.post("/api/poll").json()["feeds"]] == [2]
    assert [one["title"] for one in client.get("/api/stories?feed=2").json()["items"]] == ["Sturm über Kiel"]
    assert [one["id"] for one in client.get("/api/feeds?search=sky").json()["items"]] == [1]
