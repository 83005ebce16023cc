from base64 import urlsafe_b64encode
from html import escape
from urllib.parse import quote

import pytest

from firststory.files import as_story, parse_feed

LINK = "https://www.post.example/fire?id=1&page=2"
QUOTED = quote(LINK, safe="")
HIDDEN = "https://news.google.com/rss/articles/CBMiCUFVX3lxTE1hYg?oc=5"


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def google_news(link):
    length = bytes([len(link)] if len(link) < 128 else [len(link) % 128 + 128, len(link) // 128])
    return "https://news.google.com/rss/articles/" + encoded(b'\x08\x13"' + length + link.encode() + b"\xd2\x01\x00")


def item(body):
    namespace = 'xmlns:News="https://www.bing.com/news/search?q=fire&amp;format=rss"'
    (story,) = parse_feed(
        f'<rss version="2.0" {namespace}><channel><item>{body}</item></channel></rss>'.encode()
    ).stories
    return story


@pytest.mark.parametrize(
    "link",
    [
        LINK,
        f"https://www.google.com/url?rct=j&sa=t&url={QUOTED}&ct=ga",
        f"https://www.google.co.uk/url?q={QUOTED}",
        f"http://www.bing.com/news/apiclick.aspx?ref=FexRss&aid=&tid=6a&url={QUOTED}&c=1",
        f"https://www.bing.com/ck/a?!&&p=1&u=a1{encoded(LINK.encode())}&ntb=1",
        f"https://r.search.yahoo.com/_ylt=A/RV=2/RU={QUOTED}/RK=2/RS=x",
        f"https://duckduckgo.com/l/?uddg={QUOTED}",
        f"https://app.meltwater.com/mwTransition?url={QUOTED}",
        f"https://l.facebook.com/l.php?u={QUOTED}",
        "https://eur01.safelinks.protection.outlook.com/?url=" + quote(f"https://google.com/url?url={QUOTED}", safe=""),
        google_news(LINK),
    ],
)
def test_the_link_and_the_publisher_are_the_real_ones(link):
    for story in as_story({"title": "Fire", "url": link}), item(f"<link>{escape(link)}</link>"):
        assert (story.url, story.source) == (LINK, "post.example")
    assert story.id == LINK


def test_a_long_link_inside_google_news():
    assert as_story({"title": "Fire", "url": google_news(LINK + "x" * 200)}).url == LINK + "x" * 200


@pytest.mark.parametrize(
    "link",
    [f"https://post.example/share?url={QUOTED}", "https://www.google.com/url?url=javascript:go()", HIDDEN],
)
def test_other_links_stay(link):
    assert as_story({"title": "Fire", "url": link}).url == link


@pytest.mark.parametrize(
    ("row", "source"),
    [
        ({"url": google_news(LINK), "source": "Google Alert - fire"}, "post.example"),
        ({"url": google_news(LINK), "source": "Binghamton Press"}, "Binghamton Press"),
        ({"url": HIDDEN}, "The Post"),
        ({"source": LINK}, "post.example"),
    ],
)
def test_a_service_is_no_publisher(row, source):
    assert as_story({"title": "Fire - The Post"} | row).source == source


@pytest.mark.parametrize(
    ("tag", "source"),
    [
        ('<source url="https://post.example">The Post</source>', "The Post"),
        ('<source url="https://post.example"/>', "post.example"),
        ("<News:Source>The Post</News:Source>", "The Post"),
    ],
)
def test_an_item_may_name_its_publisher(tag, source):
    assert item(f"<title>Fire</title><link>{HIDDEN}</link>{tag}").source == source
