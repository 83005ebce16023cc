import pytest

from firststory.core.errors import InputError
from firststory.monitor.feeds import opml

AROUND = """<?xml version="1.0"?>
<opml version="1.0"><body><outline text="Ports"><!-- <outline xmlUrl="http://off.example/"/>
--><outline text="Harbour Post" xmlUrl="http://a.example/rss"></outline>
{}
<outline text="Baltic Wire" xmlUrl="http://c.example/rss"/>
</outline><outline text="Sky" xmlUrl="http://d.example/rss"/></body></opml>"""


@pytest.mark.parametrize(
    "broken",
    [
        '<outline text="The "Daily" Ledger" xmlUrl="http://b.example/rss"/>',
        '<outline text="Ledger <b>" xmlUrl="http://b.example/rss"></outline>',
        '<outline text="Ledger xmlUrl="http://b.example/rss"/>',
        '<outline text="Ledger" xmlUrl="http://b.example/rss"',
        '<outline text="Ledger" text="Twice" xmlUrl=http://b.example/rss />',
        '<outline text="Ledger \x0b" xmlUrl="http://b.example/rss"/>',
        '<outline text="Ledger \udce9" xmlUrl="http://b.example/rss"/>',
    ],
)
def test_a_broken_entry_costs_only_itself_and_is_named(monitor, broken):
    report = monitor.feeds.import_opml(AROUND.format(broken).encode(errors="surrogateescape"))
    assert [(feed.title, feed.tags) for feed in monitor.feeds.all()] == [
        ("Harbour Post", ("Ports",)),
        ("Baltic Wire", ("Ports",)),
        ("Sky", ()),
    ]
    assert "Ledger" in report[1].refusal
    assert report[1].refusal.endswith("http://b.example/rss: its entry on line 4 is not valid XML.")


def test_a_broken_folder_keeps_its_feeds():
    entries = opml.read(AROUND.format("").replace('"Ports"', '"The "big" ports"').encode(), "a.opml")
    assert [(entry.tags[0], entry.error) for entry in entries] == [('The "big" ports', "")] * 2 + [("", "")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_obeyed(encoding):
    assert opml.read(AROUND.replace("Sky", "Sää").format("").encode(encoding), "a.opml")[-1].title == "Sää"


def test_a_file_that_is_cut_short_gives_what_it_has():
    entries = opml.read(AROUND.format("").encode()[:-25], "a.opml")
    assert [(entry.title, bool(entry.error)) for entry in entries][1:] == [("Baltic Wire", False), ("Sky", True)]


@pytest.mark.parametrize("document", [b"", b"title,url", b"<rss><opml/></rss>"])
def test_another_kind_of_file_is_refused(document):
    with pytest.raises(InputError, match="not an OPML"):
        opml.read(document, "a.opml")
