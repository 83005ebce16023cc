import json
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.files import parse_feed, read
from firststory.files.formats.html import html_to_text

ITEM = """<title>Mill fire &amp; smoke</title><link>/fire</link><guid>007</guid><category>Local</category>
<pubDate>Fri, 27 Mar 2026 23:15:00 -0500</pubDate>
<description><![CDATA[<p>Two <em>hurt</em>.</p><script>ad()</script><p>Roof&nbsp;fell.</p>]]></description>"""
STORY = Story(
    id="007",
    title="Mill fire & smoke",
    text="Two hurt.\nRoof fell.",
    time=datetime.fromisoformat("2026-03-27T23:15:00-05:00"),
    source="post.example",
    url="https://www.post.example/fire",
    lang="en",
    tags=("Local",),
)


def rss(*items, prolog=""):
    head = "<title>Post</title><link>https://www.post.example/</link><language>en-us</language><ttl>30</ttl>"
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'{prolog}<rss version="2.0"><channel>{head}{body}</channel></rss>'.encode()


def test_an_rss_item():
    feed = parse_feed(rss(ITEM), url="https://www.post.example/rss")
    assert (feed.title, feed.ttl, feed.stories) == ("Post", timedelta(minutes=30), (STORY,))
    assert feed.stories[0].time.day == 27


def test_a_json_feed_item(tmp_path):
    item = {"id": "007", "title": STORY.title, "content_html": "Two hurt.<br>Roof fell.", "url": STORY.url}
    item |= {"date_published": STORY.time.isoformat(), "tags": ["Local"]}
    path = tmp_path / "feed.json"
    path.write_text(json.dumps({"version": "https://jsonfeed.org/version/1.1", "language": "en", "items": [item]}))
    assert list(parse_feed(path.read_bytes()).stories) == list(read(path)) == [STORY]


@pytest.mark.parametrize(
    ("claim", "day"),
    [("2026/3/27 09:15:00", 27), ("Sex, 27 Mar 2026 09:15:00", 27), ("04/03/2026", None), ("?!", None)],
)
def test_a_date_is_its_own_day_or_unknown(claim, day):
    (story,) = parse_feed(rss(f"<title>x</title><pubDate>{claim}</pubDate>")).stories
    assert (story.time and story.time.day) == day


def test_the_link_stands_in_for_an_id_and_must_be_a_web_address():
    first, second = parse_feed(rss("<link>https://a.example/1</link>", "<link>javascript:go()</link>")).stories
    assert (first.id, second.id, second.url) == ("https://a.example/1", None, "")


def test_the_charset_of_the_response_is_used_when_the_document_names_none():
    document = rss("<title>Пожар</title>").decode().encode("cp1251")
    assert parse_feed(document, content_type="text/html; charset=windows-1251").stories[0].title == "Пожар"


RUSSIAN = ["Пожар в Москве", "Наводнение в Сочи"]


@pytest.mark.parametrize(
    ("encoding", "label", "bad"),
    [
        ("utf-8", "utf-8", b"\xd0"),
        ("utf-8", "", b"\xd0"),
        ("utf-8", "utf-16", b"\xd0"),
        ("utf-8", "no-such", b"\xd0"),
        ("cp1251", "windows-1251", b"\x98"),
        ("gb18030", "gb2312", b"\xff"),
        ("utf-16-le", "utf-16", b"\x00\xd8"),
    ],
)
def test_a_bad_byte_costs_one_character(tmp_path, encoding, label, bad):
    prolog = label and f'<?xml version="1.0" encoding="{label}"?>'
    text = rss(f"<title>{RUSSIAN[0]}</title>", f"<title>{RUSSIAN[1]}|</title>", prolog=prolog).decode()
    path = tmp_path / "feed.xml"
    path.write_bytes(bad.join(part.encode(encoding) for part in text.split("|")))
    served = parse_feed(path.read_bytes(), content_type="text/xml; charset=utf-8").stories
    for stories in (served, read(path), read(path, encoding=encoding)):
        assert [story.title for story in stories] == [RUSSIAN[0], RUSSIAN[1] + "\ufffd"]


def test_a_bad_byte_costs_a_json_feed_one_character(tmp_path):
    path = tmp_path / "feed.json"
    path.write_bytes(b'{"version": "https://jsonfeed.org/version/1", "items": [{"title": "\xd0\x9f\xd0"}]}')
    assert [story.title for story in (*parse_feed(path.read_bytes()).stories, *read(path))] == ["П\ufffd"] * 2


CAPTION = "File photo of firefighters at work in Paris, France"
PICTURES = [
    f"<media:description>{CAPTION}</media:description>",
    f'<media:content medium="image"><media:description type="plain">{CAPTION}</media:description></media:content>',
    f'<m:content xmlns:m="http://search.yahoo.com/mrss/"><m:description>{CAPTION}</m:description></m:content>',
    f"<media:title>{CAPTION}</media:title><media:description />",
    f"<image><title>{CAPTION}</title><description>{CAPTION}</description></image>",
    f"<content:encoded><![CDATA[<figure><img><figcaption>{CAPTION}</figcaption></figure>]]></content:encoded>",
]


@pytest.mark.parametrize("picture", PICTURES)
@pytest.mark.parametrize("text", ["Fire in Oslo.", ""])
def test_a_caption_is_not_the_story(picture, text):
    own = "<title>Fire</title>" + (text and f"<description>{text}</description>")
    document = rss(own + picture, picture + own)
    namespaces = b'xmlns:media="http://search.yahoo.com/mrss/" xmlns:content="http://purl.org/rss/1.0/modules/content/"'
    for version in (document, document.replace(b"<rss", b"<rss " + namespaces)):
        assert [(story.title, story.text) for story in parse_feed(version).stories] == [("Fire", text)] * 2


def test_a_placeholder_never_beats_a_shorter_description():
    notice = "<content>This article is only available to subscribers.</content>"
    assert parse_feed(atom(f"{notice}<summary>Two hurt.</summary>")).stories[0].text == "Two hurt."


def test_the_description_of_a_video_stands_in_for_a_missing_text():
    video = '<media:content type="video/mp4"/><media:description>Oslo &amp; Bergen</media:description>'
    stories = parse_feed(rss(video, f"<description>Fire</description>{video}")).stories
    assert [story.text for story in stories] == ["Oslo & Bergen", "Fire"]


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en"><entry>{entry}</entry></feed>'.encode()


def test_an_atom_entry_has_its_own_language_a_relative_link_and_no_picture_for_text():
    entry = """<id>urn:uuid:1</id><link href="/tuli"/><title xml:lang="fi">Tuli</title><summary>Palo</summary>
    <content type="image/png">iVBORw0KGgoAAAANSUhEUg==</content><updated>2026-03-27t09:15:00z</updated>"""
    (story,) = parse_feed(atom(entry), url="https://a.example/atom").stories
    assert (story.id, story.url, story.lang, story.text) == ("urn:uuid:1", "https://a.example/tuli", "fi", "Palo")
    assert story.time.isoformat() == "2026-03-27T09:15:00+00:00"


def test_a_json_feed_has_text_for_ids_and_is_not_the_page_that_it_links_to():
    items = [{"id": 7, "external_url": "https://other.example/", "content_text": {"odd": 1}, "summary": "Fire"}]
    feed = {"version": "https://jsonfeed.org/version/1", "home_page_url": "https://a.example/", "items": items}
    assert parse_feed(json.dumps(feed).encode()).stories == (Story(id="7", text="Fire", source="a.example"),)


def test_an_item_past_a_limit_is_cut_and_costs_no_other():
    deep, long = "&lt;div&gt;" * 6000 + "Fire", "x" * 2_000_001
    stories = parse_feed(rss(*(f"<description>{text}</description>" for text in (deep, long)), ITEM)).stories
    assert [story.text for story in stories] == ["Fire", long[:-1], STORY.text]


def test_a_site_is_one_source_under_all_its_hosts():
    hosts = ["edition.post.example", "post.co.uk", "other.example"]
    stories = parse_feed(rss(*(f"<link>https://{host}/1</link>" for host in hosts))).stories
    assert [story.source for story in stories] == ["post.example", "post.example", "other.example"]
    on_a_subdomain = rss("<link>https://post.example/1</link>").replace(b"//www.", b"//online.")
    assert parse_feed(on_a_subdomain).stories[0].source == "post.example"


def test_no_file_is_opened(tmp_path):
    path = tmp_path / "private.xml"
    path.write_bytes(rss("<title>Private</title>"))
    with pytest.raises(InputError, match="not an RSS"):
        parse_feed(bytes(path))
    prolog = f'<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY x SYSTEM "{path.as_uri()}">\n]>\n'
    assert "Private" not in repr(parse_feed(rss("<title>&x;</title>", prolog=prolog)))


REFUSED = {
    "a web page": b"<html><body>Log in</body></html>",
    "cut short": rss(ITEM, ITEM)[:-60],
    "not a JSON Feed": b'{"error": 500}',
    "entities": rss("<title>" + "&x;" * 9000 + "</title>", prolog=f'<!DOCTYPE rss [<!ENTITY x "{"a" * 9000}">]>'),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_no_whole_feed_is_refused(cause):
    with pytest.raises(InputError, match=cause):
        parse_feed(REFUSED[cause])


def test_a_declaration_counts_after_junk():
    document = rss("<title>Пожар</title>", prolog='<b>Warning</b><?xml version="1.0" encoding="windows-1251"?>')
    assert parse_feed(document.decode().encode("cp1251")).stories[0].title == "Пожар"


def json_feed(*items):
    listed = ", ".join(f'{{"content_text": "{item}"}}' for item in items)
    return f'{{"version": "https://jsonfeed.org/version/1.1", "items": [{listed}]}}'.encode()


@pytest.mark.parametrize(
    ("make", "old"),
    [
        (rss, ITEM),
        (rss, "<description><![CDATA[Use </item> or <item>]]></description>"),
        (rss, "<title>AT&T</title><!-- <item> -->"),
        (lambda *items: rss(*items).replace(b"item>", b"ITEM>"), ITEM),
        (json_feed, "<item>Fire</item>"),
    ],
)
def test_known_items_are_not_read(make, old):
    before, whole = parse_feed(make(old)), parse_feed(make("<title>Flood</title>", old))
    after = parse_feed(make("<title>Flood</title>", old), known=before.keys)
    assert (after.stories, after.keys[1:]) == (whole.stories[:1], before.keys)


def test_a_known_item_is_read_again_once_it_changes():
    item = "<description><![CDATA[Use </item> {}]]></description>"
    known = parse_feed(rss(item.format("once"))).keys
    assert [story.text for story in parse_feed(rss(item.format("twice")), known=known).stories] == ["Use twice"]


@given(st.integers(0, 450), st.integers(0, 20), st.sampled_from([b"", b"<", b"&", b"&#xd83d;", b"\xff", b"<item>"]))
def test_a_damaged_feed_gives_stories_or_a_message(at, cut, noise):
    document = rss(ITEM)
    try:
        assert all(
            (story.title + story.text).encode() is not None
            for story in parse_feed(document[:at] + noise + document[at + cut :]).stories
        )
    except InputError as error:
        assert "the feed" in str(error)


def test_real_feeds(shared):
    folder = shared / "data" / "feeds"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if name.endswith(".opml"):
            continue
        stories = parse_feed((folder / name).read_bytes()).stories
        assert len(stories) == expected.get("count", len(stories)) > 0, name
        if "first_title" in expected:  # one of them is listed with its markup
            assert stories[0].title == html_to_text(expected["first_title"]), name
        if "first_date" in expected:
            assert stories[0].time == datetime.fromisoformat(expected["first_date"]), name
