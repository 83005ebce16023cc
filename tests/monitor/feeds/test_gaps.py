import pytest
from servers import item, rss

from firststory.monitor import Monitor
from firststory.monitor.feeds import addresses


def items(first, count, **options):
    return [item(f"Item {at}", minute=at, **options) for at in reversed(range(first, first + count))]


OLD, UNDATED = item("Pinned", minute=-900), item("Pinned", date="never")


@pytest.mark.parametrize(
    ("before", "after", "is_gap"),
    [
        (items(0, 9), items(20, 9), True),
        (items(0, 3), items(20, 3), True),
        ([OLD, *items(0, 10)], [OLD, *items(20, 10)], True),
        ([*items(0, 5), OLD], [*items(20, 7), OLD], True),
        ([OLD, *items(0, 5)], [*items(22, 3), OLD, *items(20, 2)], True),
        ([item("Pinned", minute=15), *items(0, 5)], [item("Pinned", minute=40), *items(20, 5)], True),
        ([UNDATED, *items(0, 5, date="never")], [UNDATED, *items(20, 5, date="never")], True),
        (items(0, 10), items(9, 10), False),
        (items(0, 10)[::-1], items(9, 10)[::-1], False),
        (items(0, 10, date="never"), items(9, 10, date="never"), False),
        ([OLD, *items(0, 10)], [OLD, *items(9, 10)], False),
        (items(0, 10), [*items(20, 2), *items(0, 8)], False),
        (items(0, 2), items(0, 30), False),
        (items(0, 1), items(1, 1), False),
        ([], items(0, 3), False),
    ],
)
def test_a_feed_that_kept_only_pinned_items_may_have_had_more(monitor, server, clock, before, after, is_gap):
    monitor.feeds.add(server.url("/feed"))
    for document in (before, after):
        server.serve("/feed", rss(*document))
        monitor.poll()
        clock.now += 900
    assert [gap.cause for gap in monitor.digest().gaps] == ["turned over"] * is_gap


def test_a_digest_holds_no_path_or_query_of_a_feed(monitor, server):
    page = b'<html><head><link rel="alternate" type="application/rss+xml" href="feed.xml"></head></html>'
    page += b'<link rel="alternate" type="application/rss+xml" href="other.xml">'
    for name in ("feed", "other"):
        server.serve(f"/hunter2/{name}.xml", rss())
    pages = [(500, {}, b""), (200, {"Content-Type": "text/html"}, page)]
    pages.append(lambda handler: handler.wfile.write(f"{handler.path}\r\n\r\n".encode()) and None)
    for at, answer in enumerate(pages):
        monitor.feeds.add(server.serve(f"/hunter2/{at}", answer) + "?u=hunter2")
    monitor.feeds.add(server.url("/hunter2/0"), title=server.url("/hunter2/0"))
    for shown in (3, 2):
        monitor.poll()
        digest = monitor.digest()
        assert digest.gaps[0].text.count(server.host) > shown
        assert "hunter2" not in str([digest.to_dict(), digest.to_html(), digest.to_markdown()])
        monitor.feeds.remove(monitor.feeds.all()[0].id)


def test_only_parameters_that_are_named_like_secrets_are_hidden():
    secret = "key api_key apikey apiKey X-Amz-Signature token access_token auth oauth Authorization pass password sig"
    harmless = "keywords keyword author authors authorId design signal passage bypass credit monkey secretary q"
    hidden = [name for name in f"{secret} {harmless}".split() if "***" in addresses.shown(f"http://a/?b=1&{name}=c")]
    assert hidden == secret.split()


def test_an_export_with_harmless_parameters_imports_into_another_store(monitor):
    url = monitor.feeds.add("https://a.example/rss?keywords=steel&author=ann&q=***").url
    other = Monitor(monitor.path.with_name("other.db"))
    assert [(one.url, one.outcome) for one in other.feeds.import_opml(monitor.feeds.export_opml().encode())] == [
        (url, "added")
    ]
