import pytest
from servers import item, rss

from firststory.core.story import Story
from firststory.files import read
from firststory.monitor.feeds.article_text import article_text

TITLE, LEAD = "Ferry sinks off Lombok", "A ferry carrying 65 people sank off Lombok on Monday, rescuers said."
BODY = (
    "The Tunu Pratama went down in heavy seas half an hour after leaving port. Fishing boats pulled at least 31 "
    "survivors from the water, and rescuers will search for the ferry again at dawn."
)
CONSENT = (
    "We and our partners use cookies to store and access information on a device. Personal data may be processed for "
    "advertising and to show what people read on Monday. You can withdraw your consent at any time."
)
PAYWALL = "Subscribe now to continue reading. Get unlimited access for one pound a week. Already a subscriber? Sign in."
GERMAN = "Wir und unsere Partner verwenden Cookies, um Inhalte und Werbung zu personalisieren. Bitte stimmen Sie zu."
FERRY = Story(title=TITLE, text=LEAD)
PRIVACY = Story(title="Regulator fines site over cookies", text="The site stored personal data without consent.")
CHINESE = Story(title="渡轮在龙目岛附近沉没", text="一艘载有65人的渡轮周一沉没。")


def page(*paragraphs):
    return f"<html><body><article>{''.join(f'<p>{one}</p>' for one in paragraphs)}</article></body></html>".encode()


@pytest.mark.parametrize(
    ("story", "paragraphs", "is_taken"),
    [
        (FERRY, [LEAD, BODY], True),
        (FERRY, [LEAD, BODY, "Subscribe to our newsletter."], True),
        (Story(title=TITLE), [LEAD, BODY], True),
        (
            PRIVACY,
            ["The regulator said that cookies had tracked readers of the site for years, with no consent."],
            True,
        ),
        (CHINESE, ["救援人员说，渡轮在离开港口半小时后遇到大浪。渔船在龙目岛附近救起了至少31名幸存者。"], True),
        (FERRY, [CONSENT], False),
        (FERRY, [GERMAN], False),
        (FERRY, [TITLE, LEAD, PAYWALL], False),
        (FERRY, [TITLE, LEAD, GERMAN], False),
        (PRIVACY, [CONSENT], False),
        (CHINESE, ["本网站使用缓存文件来改善您的浏览体验。继续浏览即表示您同意我们的隐私政策和服务条款。"], False),
    ],
)
def test_a_wall_is_not_taken_for_the_article(story, paragraphs, is_taken):
    text = article_text(page(*paragraphs), story)
    assert paragraphs[-1] in text if is_taken else "paywall" in text.error


def test_a_saved_page_and_a_fetched_one_give_the_same_article(tmp_path):
    teasers = "".join(f'<li><a href="/{n}">Read our story number {n}</a>' for n in range(9))
    html = (
        f'<html><body><div class="sidebar"><ul>{teasers}</ul></div><div class="story"><h1>{TITLE}</h1><p>{LEAD}</p>'
        f"<figure><figcaption>A ferry in 2019</figcaption></figure><p>{BODY}</p><ul><li>Ferry: café</ul></div>"
    )
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    (saved,) = read(tmp_path / "page.html")
    assert saved.text == article_text(html.encode(), FERRY) == f"{LEAD}\n{BODY}\nFerry: café"


def poll(monitor, server, *paths):
    """The paths that were asked for."""
    for path in paths:
        server.pages.setdefault(path, page(LEAD, BODY))
    document = rss(*(item(f"{TITLE} {path}", f"{LEAD} {path}", link=server.url(path)) for path in paths))
    monitor.feeds.add(server.serve("/feed", document), full_text=True)
    server.requests.clear()
    monitor.poll()
    return [path for path, _ in server.requests[1:]]


def test_a_consent_page_leaves_the_summary(monitor, server):
    server.serve("/a", page(CONSENT))
    poll(monitor, server, "/a")
    assert monitor.story(1).text == f"{LEAD} /a"


def test_robots_txt_is_obeyed_also_after_a_redirect(monitor, server):
    server.serve("/robots.txt", b"User-agent: firststory\nDisallow: /*/paid\nDisallow: /feed\n")
    server.serve("/moved", (302, {"Location": "/b/paid"}, b""))
    assert poll(monitor, server, "/a/paid", "/moved", "/free") == ["/robots.txt", "/moved", "/free"]
    assert [story.url for story in monitor.all_stories() if BODY in story.text] == [server.url("/free")]


def test_a_robots_txt_that_cannot_be_read_allows_nothing(monitor, server):
    server.serve("/robots.txt", (500, {}, b""))
    assert poll(monitor, server, "/a", "/b") == ["/robots.txt"]


def test_a_host_that_asks_for_a_pause_gets_it(monitor, server, clock):
    server.serve("/a", (429, {"Retry-After": "3600"}, b""))
    assert poll(monitor, server, "/a", "/b") == ["/robots.txt", "/a"]
    clock.now += 3000
    assert poll(monitor, server, "/c") == []
    clock.now += 600
    assert poll(monitor, server, "/d") == ["/robots.txt", "/d"]
