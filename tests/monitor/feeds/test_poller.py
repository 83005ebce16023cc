import gzip
import threading
import time
from datetime import date
from queue import Queue

import pytest
from servers import item, rss, until

from firststory.core.errors import OptionError, StoreError
from firststory.monitor import Monitor, pipeline
from firststory.monitor.feeds import addresses, connections, fetcher, items

BODY = "Firefighters fought a blaze at a textile mill in Leeds for six hours on Monday morning."
WIRE = (
    "A ferry carrying 65 people sank off Lombok on Monday, rescuers said. The Tunu Pratama went down in heavy seas "
    "half an hour after leaving port, and at least 31 survivors were pulled from the water by fishing boats."
)
COMET = item("Astronomers spot a bright comet", "It may be visible from Chile in October.")


def polled(monitor, server, *documents):
    """Serve each document in turn as one feed."""
    monitor.feeds.add(server.url("/feed"))
    for document in documents:
        server.serve("/feed", document)
        report = monitor.poll()
    return report


def test_the_same_link_in_two_feeds_is_one_story(monitor, server):
    link = "https://news.example/mill"
    monitor.feeds.add(server.serve("/a", rss(item("Mill fire", BODY, link=link))), tags=["Local"])
    monitor.poll()
    other = item("Blaze in Leeds", "Read on.", link=link + "?utm_source=x")
    monitor.feeds.add(server.serve("/b", rss(other)), tags=["Top"])
    monitor.poll()
    [story] = monitor.all_stories()
    assert (story.feeds, story.text) == ((1, 2), BODY)
    assert monitor.search(tag="top") == monitor.search(tag="local") == [story]
    assert [result.items for result in monitor.poll().feeds] == [0, 0]


def test_only_the_items_that_changed_are_read(monitor, server, monkeypatch):
    fire, parse_feed, read = item("Mill fire", BODY), items.parse_feed, []
    monkeypatch.setattr(items, "parse_feed", lambda *given, **named: note(parse_feed(*given, **named)))

    def note(feed):
        read.append([story.title for story in feed.stories])
        return feed

    polled(monitor, server, rss(fire), rss(fire) + b" ", rss(item("Ferry sinks", WIRE), fire))
    assert read == [["Mill fire"], [], ["Ferry sinks"]]
    assert monitor.status().stories == 2


def test_items_that_could_not_be_stored_are_not_taken_as_seen(monitor, server, monkeypatch):
    def full(*_):
        raise StoreError("the disk is full.")

    for path, news in ("/a", COMET), ("/b", item("Mill fire", BODY)):
        monitor.feeds.add(server.serve(path, rss(news)))
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr("firststory.store.feeds.remove_gaps_around", full)  # after the listing is written
        monitor.poll()
    assert monitor.poll().ingested.stored == 2


def test_a_new_item_with_the_id_of_one_that_is_still_listed_is_no_revision(monitor, server):
    fire, ferry = (
        item(*words, guid="latest", link="https://news.example/1") for words in [("Fire", BODY), ("Ferry", WIRE)]
    )
    polled(monitor, server, rss(fire), rss(ferry, fire))
    assert {story.title for story in monitor.all_stories()} == {"Fire", "Ferry"}


def test_a_new_headline_is_a_revision(monitor, server):
    monitor.watches.add(text="mill", notify=server.notify)
    versions = (rss(item(f"{count} hurt in mill fire", BODY, guid="mill-fire")) for count in ("Two", "Three"))
    assert polled(monitor, server, rss(), *versions).ingested.revised == 1
    assert [(story.title, story.revisions) for story in monitor.all_stories()] == [("Three hurt in mill fire", 1)]
    assert len(server.messages) == 1


@pytest.mark.parametrize("site", ["https://news.example/story", "https://news.example/moved"])
def test_a_site_that_changes_all_its_guids_brings_no_news(monitor, server, sample, site):
    def document(prefix, site):
        return rss(*(item(s.title, s.text, link=f"{site}/{s.id}", guid=prefix + s.id) for s in sample[4:10]))

    monitor.watches.add(source="news.example")
    report = polled(monitor, server, document("old-", "https://news.example/story"), document("new-", site))
    assert (report.ingested.stored, report.ingested.revised, monitor.status().stories) == (0, 0, 6)
    assert monitor.alerts() == []


def test_a_bare_headline_under_a_second_link_is_the_same_story(monitor, server):
    title = "Two hurt in Leeds mill fire"
    polled(monitor, server, rss(item(title, BODY)), rss(item(title, link="https://news.example/promoted")))
    assert [story.text for story in monitor.all_stories()] == [BODY]


def test_items_that_share_a_link_or_a_cookie_notice_stay_apart(monitor, server):
    notice, link = "We use cookies to improve your visit.", "https://news.example/latest"
    titles = ["Man shot in Chicago", "Man shot in Boston", "Comet seen over Chile"]
    polled(monitor, server, *[rss(*(item(title, notice, link=link) for title in titles))] * 2)
    assert sorted(story.title for story in monitor.all_stories()) == sorted(titles)


def test_five_wire_copies_and_two_reports_are_three_sources(monitor, server):
    own = [
        (
            "Dozens missing after Lombok ferry sinks",
            "Rescuers searched off Lombok on Monday for 34 people from the Tunu Pratama ferry.",
        ),
        (
            "Lombok ferry survivors tell of panic",
            "Survivors of the Tunu Pratama said the ferry sank off Lombok within minutes on Monday.",
        ),
    ]
    for at, (title, text) in enumerate([("Ferry sinks off Lombok", WIRE)] * 5 + own):
        monitor.feeds.add(
            server.serve(f"/{at}", rss(item(title, text, link=f"https://paper{at}.example/f", minute=at)))
        )
    monitor.poll()
    [event] = monitor.events()
    assert (event.stories, event.sources, event.source) == (7, 3, "paper0.example")
    monitor.forget(event.first_story)
    assert monitor.event(event.id).sources == 3


@pytest.mark.parametrize("written", ["2026/3/27 09:15:00", "Sex, 27 Mar 2026 09:15:00"])
def test_odd_dates_are_read_or_unknown(monitor, server, clock, written):
    clock.now += 30 * 86400
    polled(monitor, server, rss(item("Mill fire", BODY, date=written)))
    assert (claimed := monitor.story(1).claimed) is None or claimed.date() == date(2026, 3, 27)


def test_requests_are_conditional(monitor, server):
    headers = {"ETag": '"v1"', "Last-Modified": "Mon, 09 Mar 2026 08:00:00 GMT", "Content-Encoding": "gzip"}
    report = polled(monitor, server, (200, headers, gzip.compress(rss(COMET))), (304, {}, b""))
    sent = server.requests[-1][1]
    assert (sent["If-None-Match"], sent["If-Modified-Since"]) == (headers["ETag"], headers["Last-Modified"])
    assert (report.feeds[0].outcome, monitor.feeds.get(1).stories) == ("unchanged", 1)


def test_retry_after_holds_even_when_polled_by_hand(monitor, server, clock):
    assert polled(monitor, server, (429, {"Retry-After": "7200"}, b""), rss(COMET)).feeds[0].outcome == "waiting"
    assert len(server.requests) == 1
    clock.now += 7200
    assert monitor.poll(due=True).ingested.stored == 1
    assert fetcher.retry_after({"retry-after": "Thu, 01 Jan 1970 00:10:00 GMT"}, 60) == 540
    assert fetcher.retry_after({"retry-after": "soon"}, 0) == 0
    dates = {"retry-after": "Thu, 01 Jan 2026 00:10:00 GMT", "date": "Thu, 01 Jan 2026 00:00:00 GMT"}
    assert fetcher.retry_after(dates, 0) == 600


@pytest.mark.parametrize(("status", "asked"), [(301, ["/new"]), (308, ["/new"]), (302, ["/feed", "/new"])])
def test_only_a_permanent_redirect_is_remembered(monitor, server, status, asked):
    server.serve("/new", rss(COMET))
    polled(monitor, server, (status, {"Location": "/new"}, b""))
    server.requests.clear()
    monitor.poll()
    assert [path for path, _ in server.requests] == asked
    assert (monitor.feeds.add(server.url("/new")).id == 1) == (len(asked) == 1)


def test_a_feed_that_moves_back_is_found_again(monitor, server):
    server.serve("/new", rss())
    polled(monitor, server, (301, {"Location": "/new"}, b""))
    server.pages = {"/feed": rss(COMET)}
    assert [monitor.poll().feeds[0].outcome for _ in range(3)] == ["failed", "fetched", "fetched"]


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (200, {"Cache-Control": "public, max-age=3600", "Age": "600"}, 3000),
        (200, {"Cache-Control": "max-age=31536000"}, 7200),
        (200, {"Cache-Control": "no-cache, max-age=3600"}, 900),
        (410, {}, 7 * 86400),
    ],
)
def test_the_server_has_a_say_in_when_a_feed_is_due(monitor, server, clock, status, headers, wait):
    [result] = polled(monitor, server, (status, headers, rss())).feeds
    assert result.feed.due.timestamp() == clock.now + wait


def test_a_feed_that_turns_into_a_web_page_is_not_swapped_for_the_pages_feed(monitor, server):
    server.serve("/rss.xml", rss(COMET))
    page = b'<html><head><link rel="alternate" type="application/rss+xml" href="/rss.xml"></head></html>'
    [result] = polled(monitor, server, rss(), (200, {"Content-Type": "text/html"}, page)).feeds
    assert result.error == f"it is a web page, whose feed is {server.url('/rss.xml')}"


@pytest.mark.parametrize("days_later", [0, 2000])
def test_an_undated_item_is_no_newer_than_a_feed_that_stopped(monitor, server, clock, days_later):
    clock.now += days_later * 86400
    polled(monitor, server, rss(COMET, item("Mill fire", BODY, date="never")))
    assert {story.time.date() for story in monitor.all_stories()} == {date(2026, 3, 9)}


def test_a_failing_feed_is_tried_ever_more_seldom(monitor, server, clock):
    monitor.feeds.add(server.serve("/feed", (500, {}, b"")))
    tried = []
    for quarter in range(16):
        tried += [quarter] * len(monitor.poll(due=True).feeds)
        clock.now += 900
    assert tried == [0, 1, 3, 7, 15]


def test_bad_feeds_do_not_stop_a_good_one(monitor, server):
    def drip(opening):
        def answer(handler):
            handler.wfile.write(opening)
            while not server.closing.wait(0.05):
                handler.wfile.write(b"x")

        return answer

    pages = {
        "within 1.5 s": drip(b"HTTP/1.0 200 OK\r\n\r\n"),
        "no complete answer": drip(b"HTTP/1.0 200 OK\r\nX-Slow: "),
        "larger than": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(20 << 20), 1)),
        "a web page": b"<html><body>Moved</body></html>",
        "cut short": rss(COMET)[:-20],
        "redirects": lambda handler: (302, {"Location": handler.path}, b""),
        "not http": (302, {"Location": "file:///feed.xml"}, b""),
        "HTTP 404": (404, {}, b""),
    }
    for at, page in enumerate([*pages.values(), rss(COMET)]):
        monitor.feeds.add(server.serve(f"/{at}", page))
    assert monitor.poll(deadline=1.5).ingested.stored == 1
    for feed, cause in zip(monitor.feeds.all(), pages, strict=False):
        assert feed.health == "failing"
        assert cause in feed.error


def test_a_host_gets_only_a_few_requests_at_once(monitor, server):
    active, counts = [], []

    def answer(handler):
        active.append(handler)
        counts.append(len(active))
        time.sleep(0.1)
        active.remove(handler)
        return rss()

    for at in range(10):
        monitor.feeds.add(server.serve(f"/{at}", answer))
    monitor.poll()
    assert 1 < max(counts) <= connections.AT_ONCE_A_HOST


def test_a_redirect_may_not_lead_to_another_private_server(monitor, server, other_server):
    server.serve("/new", rss(COMET))
    monitor.feeds.add(server.serve("/old", (301, {"Location": "/new"}, b"")))
    monitor.feeds.add(server.serve("/away", (302, {"Location": other_server.serve("/feed", rss())}, b"")))
    moved, away = monitor.poll().feeds
    assert (moved.items, other_server.requests) == (1, [])
    assert "private address" in away.error


def test_full_text_is_fetched_but_not_from_another_private_server(monitor, server, other_server):
    page = f"<html><body><nav>Menu</nav><article><p>{WIRE}</p><p>{BODY}</p></article></body></html>".encode()
    links = server.serve("/ferry", page), other_server.serve("/inside", page)
    document = rss(item("Ferry sinks", "Short.", link=links[0]), item("Comet seen", "Brief.", link=links[1]))
    monitor.feeds.add(server.serve("/feed", document), full_text=True)
    assert "private address" in monitor.poll().feeds[0].error
    assert monitor.poll().feeds[0].items == 0
    assert [WIRE in story.text for story in monitor.all_stories()] == [False, True]
    assert other_server.requests == []


def test_which_addresses_are_public():
    private = "127.0.0.1 10.0.0.1 192.168.1.1 172.16.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1%eth0"
    wrapped = "fc00::1 fec0::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"
    assert [address for address in f"{private} {wrapped}".split() if addresses.is_public(address)] == []
    assert all(map(addresses.is_public, ["93.184.216.34", "2606:2800:220:1::1"]))
    assert addresses.same_server("http://wiki.example/a", "https://WIKI.example/b")
    assert not addresses.same_server("https://wiki.example/a", "http://wiki.example/a")


@pytest.mark.parametrize("typed", ["file:///feed.xml", "ftp://a.example/f", "feed.xml", "http://", "http://a:b/", ""])
def test_only_web_addresses_are_feeds(monitor, typed):
    with pytest.raises(OptionError, match="not an http"):
        monitor.feeds.add(typed)


def test_addresses_are_taken_as_people_paste_them(monitor):
    typed = [" a.example/rss\n", "feed://a.example/rss", "feed:https://a.example/rss", "HTTPS://a.example/rss#top"]
    assert {monitor.feeds.add(url).id for url in typed} == {1}


def test_passwords_are_sent_but_never_shown(monitor, server):
    server.serve("/feed", rss(item("Mill fire", BODY, link="#mill", guid="mill")))
    server.serve("/page", b"<html>")
    for path in ("feed", "page"):
        monitor.feeds.add(f"http://ann:hunter2@{server.host}/{path}?api_key=hunter2&page=1")
    shown = [monitor.poll(), monitor.feeds.export_opml(), monitor.digest(), monitor.story(1)]
    assert server.requests[0][1]["Authorization"] == "Basic YW5uOmh1bnRlcjI="
    assert "hunter2" not in str(shown)
    assert "hunter2" in monitor.feeds.export_opml(secrets=True)
    assert {entry.outcome for entry in monitor.feeds.import_opml(shown[1].encode())} == {"known"}
    elsewhere = Monitor(monitor.path.with_name("other.db"))
    assert {entry.outcome for entry in elsewhere.feeds.import_opml(shown[1].encode())} == {"refused"}
    with pytest.raises(OptionError) as refusal:
        monitor.feeds.add("https://ann:hun/ter2@a.example/feed")
    assert "ter2" not in str(refusal.value)


def test_what_was_fetched_survives_a_crash_before_it_is_decided(monitor, server, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(TypeError):
        patched.setattr(monitor, "_get_writer", None)
        polled(monitor, server, rss(COMET))
    server.serve("/feed", rss())
    assert Monitor(monitor.path).poll().ingested.stored == 1


def test_a_running_monitor_notices_what_another_changes(tmp_path, server):
    running, other = Monitor(tmp_path / "news.db"), Monitor(tmp_path / "news.db")
    stop, reports = threading.Event(), Queue()
    options = {"every": 0.05, "report": reports.put}
    (thread := threading.Thread(target=running.run, args=[stop], kwargs=options)).start()
    try:
        other.feeds.add(server.serve("/feed", rss()))
        assert reports.get(timeout=60).feeds
        other.watches.add(place="Chile", notify=server.notify)
        server.serve("/feed", rss(COMET))
        assert any(reports.get(timeout=60).ingested.alerts for _ in range(1000))
        until(lambda: len(server.messages) == 1)
    finally:
        stop.set()
        thread.join()


def test_a_running_monitor_reports_that_an_error_has_passed(monitor, monkeypatch):
    stop, reports = threading.Event(), []

    def full(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patched:
        patched.setattr(pipeline, "drain_inbox", full)

        def heard(report):
            reports.append(report.error)
            patched.undo() if report.error else stop.set()

        monitor.run(stop, every=0.01, report=heard)
    assert reports == ["The disk is full.", ""]


def test_opml_with_a_dead_feed_a_deep_one_and_one_without_text(monitor, server):
    document = f"""<?xml version="1.0" encoding="ISO-8859-1"?><opml version="1.0"><body>
        <outline text="Dead" xmlUrl="{server.url("/dead")}"/>
        <outline text="World"><outline text="Europe"><outline title="Setúbal &amp;amp; around">
            <outline text="Deep" xmlUrl="{server.serve("/deep", rss(COMET))}?a=1&region=2"/>
        </outline></outline></outline>
        <outline isComment="true" text="Off"><outline xmlUrl="{server.url("/off")}"/></outline>
        <outline xmlurl="{server.serve("/bare", rss())}"/>
        <outline text="Again" xmlUrl="{server.url("/dead")}"/><outline text="File" xmlUrl="file:///feed.xml"/>
    </body></opml>"""
    report = monitor.feeds.import_opml(document.encode("latin-1"))
    assert [entry.outcome for entry in report] == ["added", "added", "added", "known", "refused"]
    assert [result.outcome for result in monitor.poll().feeds] == ["failed", "fetched", "fetched"]
    assert monitor.feeds.get(2).tags == ("World", "Europe", "Setúbal & around")
    assert len(monitor.events(tag="europe")) == 1
    copy = Monitor(monitor.path.with_name("copy.db"))
    copy.feeds.import_opml(monitor.feeds.export_opml().encode())
    assert [(f.url, f.title, f.tags) for f in copy.feeds.all()] == [
        (f.url, f.title, f.tags) for f in monitor.feeds.all()
    ]


def test_a_removed_feed_is_not_polled_and_its_stories_stay(monitor, server):
    polled(monitor, server, rss(COMET))
    monitor.feeds.remove(server.url("/feed"))
    assert (monitor.poll().feeds, monitor.status().stories) == ((), 1)
    assert monitor.feeds.add(server.url("/feed")).id == 2


def test_a_stale_item_in_a_first_poll_does_not_make_an_archive_live(monitor, server):
    stale = item("Old tomb found near Luxor", date="Mon, 09 Mar 2020 08:00:00 GMT")
    polled(monitor, server, rss(stale, *(item(f"Notice {number}", minute=number) for number in range(4))))
    monitor.mark_read()
    assert monitor.ingest([{"title": "Mill fire", "time": "2026-02-20"}]).backfilled == 1
    assert monitor.digest().stories == 0
