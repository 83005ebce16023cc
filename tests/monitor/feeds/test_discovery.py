import pytest
from servers import item, rss

from firststory.core.errors import OptionError
from firststory.monitor.feeds.offers import ChoiceError

COMET, FIRE = rss(item("Astronomers spot a bright comet")), rss(item("Mill fire in Leeds"))


def page(*declared, body=""):
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="{href}">' for href in declared)
    return 200, {"Content-Type": "text/html"}, f"<!DOCTYPE html><head>{links}</head><body>{body}</body>".encode()


@pytest.mark.parametrize("look", [True, False])
@pytest.mark.parametrize(
    ("site", "path"),
    [
        (page("latest"), "/news/latest"),
        (page("/gone", "/main", "/same-as-atom", "/comments/feed/"), "/main"),
        (page(body='<a href="/about">About</a> <a href="/all.rss#top">RSS</a>'), "/all.rss"),
        (page(), "/index.xml"),
    ],
)
def test_a_sites_address_subscribes_to_its_feed(monitor, server, site, path, look):
    server.pages = {path: COMET, "/same-as-atom": COMET, "/comments/feed/": FIRE}
    added = monitor.feeds.add(server.serve("/news/", site), tags="sky", look=look)
    assert added.url == server.url(path if look else "/news/")
    [polled] = monitor.poll().feeds
    assert (polled.feed.url, polled.feed.health, polled.feed.moved) == (server.url(path), "ok", "")
    assert [story.title for story in monitor.search(tag="sky")] == ["Astronomers spot a bright comet"]


def test_a_site_with_several_feeds_offers_a_choice(monitor, server):
    server.pages = {"/": page("/sky", "/local"), "/sky": COMET, "/local": FIRE}
    with pytest.raises(ChoiceError, match="offers 2 feeds") as choice:
        monitor.feeds.add(server.url("/"), look=True)
    assert [(offer.url, offer.headline) for offer in choice.value.offers][1] == (
        server.url("/local"),
        "Mill fire in Leeds",
    )
    assert (monitor.feeds.find(server.url("/")), monitor.feeds.all()) == (choice.value.offers, [])
    monitor.feeds.add(server.url("/"))
    assert monitor.poll().feeds[0].error.endswith(f"{server.url('/sky')}, {server.url('/local')}")


def test_a_site_without_a_feed_is_refused_and_one_that_is_down_is_added(monitor, server):
    with pytest.raises(OptionError, match="offers no feed"):
        monitor.feeds.add(server.serve("/", page()), look=True)
    assert monitor.feeds.all() == []
    assert "HTTP 503" in monitor.feeds.add(server.serve("/down", (503, {}, b"")), look=True).error


def test_a_feed_that_is_served_as_html_is_still_a_feed(monitor, server):
    monitor.feeds.add(server.serve("/", (200, {"Content-Type": "text/html"}, COMET)), look=True)
    assert monitor.poll().ingested.stored == 1


def test_a_page_cannot_subscribe_to_another_private_server(monitor, server, other_server):
    with pytest.raises(OptionError, match="offers no feed"):
        monitor.feeds.add(server.serve("/", page(other_server.serve("/feed", COMET))), look=True)
    assert other_server.requests == []


def test_a_sites_login_goes_with_its_feed(monitor, server):
    server.pages = {"/": page("/sky"), "/sky": COMET}
    assert monitor.feeds.add(f"http://ann:hunter2@{server.host}/", look=True).url == f"http://***@{server.host}/sky"
    monitor.poll()
    assert server.requests[-1][1]["Authorization"] == "Basic YW5uOmh1bnRlcjI="


def test_a_site_whose_feed_is_already_there_adds_no_second_one(monitor, server):
    monitor.feeds.add(server.serve("/sky", COMET))
    assert monitor.feeds.add(server.serve("/", page("/sky")), look=True).id == 1
    monitor.feeds.add(server.url("/"))
    assert monitor.poll().feeds[1].error == "it is a web page, whose feed you have as feed 1"


def test_a_feed_that_shows_a_page_for_a_while_costs_its_site_no_further_requests(monitor, server):
    monitor.feeds.add(server.serve("/news", COMET))
    monitor.poll()
    server.serve("/news", page(body="Back soon"))
    assert (monitor.poll().feeds[0].error, len(server.requests)) == ("it is now a web page, and not a feed", 2)


@pytest.mark.parametrize("path", ["/rss-feeds/", "/help/rss.html"])
def test_a_sites_list_of_feeds_offers_a_choice_and_their_keys_are_kept(monitor, server, path):
    server.pages = {path: page("/sky?key=k1", "/local?key=k2"), "/sky": COMET, "/local": FIRE}
    with pytest.raises(ChoiceError) as choice:
        monitor.feeds.add(server.url(path), look=True)
    assert "k2" not in f"{choice.value} {choice.value.offers}"
    monitor.feeds.add(choice.value.address(choice.value.offers[1]))
    monitor.poll()
    assert server.requests[-1][0] == "/local?key=k2"
