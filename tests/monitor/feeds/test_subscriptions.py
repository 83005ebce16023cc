import pytest
from servers import item, rss

from firststory.core.errors import OptionError
from firststory.monitor.feeds import addresses, starter

COMET, FIRE = item("Astronomers spot a bright comet"), item("Mill fire in Leeds")


def test_a_feed_keeps_its_stories_at_a_new_address_whose_backlog_is_silent(monitor, server):
    monitor.watches.add(text="fire")
    monitor.feeds.add(server.serve("/old", (200, {"ETag": '"v1"'}, rss(COMET))), tags="sky")
    monitor.poll()
    monitor.feeds.change(1, url=server.serve("/new", rss(COMET, FIRE)), title=" My  news ", tags=["local"])
    [polled] = monitor.poll(due=True).feeds
    assert "If-None-Match" not in server.requests[-1][1]
    assert (polled.feed.title, polled.feed.stories, monitor.alerts()) == ("My news", 2, [])
    assert (len(monitor.search(tag="local")), monitor.search(tag="sky")) == (2, [])
    monitor.feeds.change(1, title="")
    assert monitor.poll().feeds[0].feed.title == "News"


def test_a_new_password_is_tried_at_once(monitor, server):
    def private(handler):
        return rss(COMET) if handler.headers["Authorization"] == "Basic YW5uOmEvYkBjIyU=" else (401, {}, b"")

    server.serve("/feed", private)
    monitor.feeds.add(f"http://ann:old@{server.host}/feed")
    assert monitor.poll().feeds[0].outcome == "failed"
    assert monitor.feeds.change(1, password="a/b@c#%").url == f"http://***@{server.host}/feed"
    assert monitor.poll(due=True).ingested.stored == 1
    assert monitor.feeds.change(1, user="", password="").url == server.url("/feed")


def test_hidden_secrets_survive_an_edit_but_never_move_to_another_server(monitor):
    shown = monitor.feeds.add("https://ann:pw@a.example/rss?api_key=k%2B1&page=1").url
    monitor.feeds.change(1, url=shown.replace("page=1", "page=2"))
    assert "https://ann:pw@a.example/rss?api_key=k%2B1&amp;page=2" in monitor.feeds.export_opml(secrets=True)
    for elsewhere in (shown.replace("a.example", "b.example"), shown.replace("https", "http")):
        with pytest.raises(OptionError, match="Give the whole address"):
            monitor.feeds.change(1, url=elsewhere)


def test_two_feeds_cannot_have_one_address(monitor):
    monitor.feeds.add("https://a.example/rss")
    with pytest.raises(OptionError, match="feed 1 already has"):
        monitor.feeds.change(monitor.feeds.add("https://b.example/rss").id, url="a.example/rss")


@pytest.mark.parametrize(("change", "stories", "title"), [("title", 1, "Mine"), ("url", 0, "")])
def test_an_edit_during_a_poll_stands(monitor, server, change, stories, title):
    def answer(handler):
        monitor.feeds.change(1, **{change: {"title": "Mine", "url": server.url("/other")}[change]})
        return rss(COMET)

    monitor.feeds.add(server.serve("/feed", answer))
    monitor.poll()
    assert [(feed.stories, feed.title) for feed in monitor.feeds.all()] == [(stories, title)]


def test_a_paused_feed_is_neither_polled_nor_reported_as_failing(monitor, server, clock):
    monitor.feeds.add(server.serve("/feed", (500, {}, b"")))
    monitor.poll()
    assert monitor.feeds.change(1, paused=True).health == "paused"
    clock.now += 86400
    assert (monitor.poll().feeds, len(server.requests)) == ((), 1)
    assert (monitor.digest().gaps, monitor.status().failing_feeds) == ((), 0)
    with pytest.raises(OptionError, match="feed 1 is paused"):
        monitor.poll(1)
    server.serve("/feed", rss(COMET))
    monitor.feeds.change(1, paused=False)
    assert monitor.poll(due=True).ingested.stored == 1


def test_a_poll_counts_the_stories_after_it_and_each_feed_leads_to_its_own(monitor, server):
    monitor.feeds.add(server.serve("/a", rss(COMET, FIRE)), title="Harbour Post")
    monitor.feeds.add(server.serve("/b", rss(FIRE)), tags="Local")
    assert [(one.feed.stories, one.feed.undecided) for one in monitor.poll().feeds] == [(2, 0), (1, 0)]
    assert [story.title for story in monitor.search(feed=2)] == ["Mill fire in Leeds"]
    assert [[feed.id for feed in monitor.feeds.all(words)] for words in ("post HARB", "local", "x")] == [[1], [2], []]


def test_a_feed_says_until_when_it_waits(monitor, server, clock):
    monitor.feeds.add(server.serve("/feed", (429, {"Retry-After": "7200"}, b"")))
    monitor.poll()
    monitor.feeds.change(1, password="new")
    assert monitor.poll().feeds[0].feed.waiting_until.timestamp() == clock.now + 7200
    clock.now += 7200
    assert monitor.feeds.get(1).waiting_until is None


def test_the_shipped_starter_list_has_several_publishers_in_each_group():
    listed = starter.read()
    assert len({addresses.feed_url(one.url) for one in listed if one.url.startswith("https:")}) == len(listed)
    for members in starter.by_group(listed).values():
        assert len({addresses.host(one.url) for one in members}) >= 3


def test_only_the_chosen_starter_feeds_are_fetched(monitor, server, monkeypatch, tmp_path):
    monkeypatch.setattr(starter, "PATH", server.starter_list(tmp_path))
    assert (len(monitor.feeds.starter_list()), monitor.poll().feeds) == (3, ())
    with pytest.raises(OptionError, match=r'no "fi"\. Choose from: en/world, en/science, de/general'):
        monitor.feeds.add_starters(["en", "fi"])
    assert [one.outcome for one in monitor.feeds.add_starters(["EN", "en/world"])] == ["added", "added"]
    monitor.poll()
    assert sorted(path for path, _ in server.requests) == ["/en/science", "/en/world"]
    assert [story.title for story in monitor.search(tag="science")] == ["Astronomers spot a bright comet"]
