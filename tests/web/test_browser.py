import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from servers import item, rss

from firststory import Story
from firststory.sample import PATH as SAMPLE
from firststory.web.pages import events, front

expect.set_options(timeout=40_000)

PAGES = [
    "/",
    "/events/1",
    "/events/1?correct=1",
    "/stories/1",
    "/storylines/1",
    "/explore",
    "/explore?level=storylines",
    "/explore?level=sentences&text=storm",
    "/watches?place=Portugal&days=30",
    "/watches/1",
    "/sources",
    "/alerts",
    "/feeds",
    "/feeds/1",
    "/feeds/starter",
    "/imports",
    "/corrections",
    "/docs",
    "/events/999",
]


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow_link(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def test_an_empty_store_takes_a_feed_and_fills_by_itself(start, visit, publisher):
    page = visit(start(empty=True, polling=True))
    page.get_by_label("Address of").fill("not an address")
    press(page, "Add the feed")
    expect(page.get_by_role("alert")).to_contain_text("is not an http or https address")
    page.get_by_label("Address of").fill(publisher.serve("/rss", rss(item("Storm shuts Leixões port"))))
    press(page, "Add the feed")
    expect(page.locator(".feed")).to_contain_text("1 story")
    follow_link(page, "Front page")
    expect(page.locator(".lead h3")).to_have_text("Storm shuts Leixões port")


def test_files_are_dropped_in_or_chosen(start, visit, publisher):
    page = visit(start(empty=True))
    opml = f'<?xml version="1.0"?><opml><body><outline text="Harbour" xmlUrl="{publisher.url("/rss")}"/></body></opml>'
    dropped = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.xml')); return data }"
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(dropped, opml)})
    expect(page.locator(".feed")).to_contain_text("Harbour")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Remove Harbour")
    expect(page.get_by_text("No feeds yet")).to_be_visible()
    page.locator("[type=file]").set_input_files(SAMPLE)
    press(page, "Read the file")
    press(page, "Store 98 stories")
    expect(page.locator(".message")).to_contain_text("Added 98 stories")
    expect(page.locator(".lead")).to_be_visible()


def test_live_updates_come_back_after_a_proxys_error(served, visit):
    page = visit(served, "/alerts")
    page.route("**/api/stream*", lambda route: route.fulfill(status=502), times=1)
    page.goto("/")
    expect(page.locator("#live")).to_be_visible()


def test_a_report_is_saved_from_the_front_page(served, visit):
    page = visit(served)
    with page.expect_download() as saving:
        follow_link(page, "Markdown")
    assert saving.value.suggested_filename == "digest.md"
    assert "Blumenau" in saving.value.path().read_text(encoding="utf-8")


def test_a_first_report_appears_live_and_publishers_text_is_inert(served, visit):
    page, title = visit(served), 'Choir <img src=x onerror="alert(1)"> wins "><script>alert(1)</script> in Tallinn'
    expect(page.locator("#live")).to_be_visible()
    hostile = {"title": title, "text": f"{title}.", "source": "<b>'\"</b>", "url": "javascript:alert(1)"}
    (story,) = served.site.monitor.post([Story(**hostile)])
    expect(page.locator("#first-reports a").first).to_have_text(title)
    paths = f"/events/{story.event}", f"/stories/{story.number}", "/explore?text=choir&level=stories", "/"
    for path in paths:
        assert page.locator("main img, main script, [href^='javascript']").count() == 0
        page.goto(path)
        expect(page.locator("main")).to_contain_text(title)


def test_an_event_is_read_followed_and_taught(served, visit):
    page = visit(served, "/explore?text=Leixões")
    page.locator("#results .headline").first.click()
    expect(page.locator(".first-story h3")).to_have_text("Storm shuts Leixões port")
    expect(page.locator("[aria-labelledby=dates]")).to_contain_text("9 Mar 2026")
    copy = page.locator(".timeline details li").first
    expect(copy).to_be_hidden()
    page.get_by_text("1 copy").first.click()
    expect(copy).to_be_visible()
    press(page, "Follow")
    press(page, "Not this")
    expect(page.locator(".opening")).to_contain_text("1 turned down")
    expect(page.locator("[aria-labelledby=taught]")).to_contain_text("Removed")
    page.locator("[aria-labelledby=taught] button").first.click()
    expect(page.locator("body")).to_contain_text("Taken back. That added")


def test_an_event_is_renamed_merged_split_and_put_back(served, visit):
    page, event_of = visit(served, "/events/1"), lambda number: served.site.monitor.story(number).event

    def correct(button, said, *, tick=False, other=""):
        follow_link(page, "Correct")
        if other:
            page.get_by_label("Find another event").fill(other)
            press(page, "Find")
            page.get_by_role("radio", name="Mombasa dockers walk out").check()
        if tick:
            page.get_by_role("checkbox", name="Storm shuts Leixões port").first.check()
        press(page, button)
        expect(page.locator(".message").first).to_contain_text(said)

    def undo():
        press(page, "Undo")
        expect(page.get_by_role("status")).to_contain_text("Undone")
        assert (event_of(1), event_of(2)) == (1, 2)
        page.goto("/events/1")

    correct("Merge the chosen", "Merged", other="Mombasa")
    assert event_of(2) == 1
    undo()
    correct("Move to the chosen", "Moved", tick=True, other="2")
    assert event_of(1) == 2
    undo()
    correct("Split off", "Split", tick=True)
    assert event_of(1) > 2
    undo()
    follow_link(page, "Correct")
    page.get_by_label("Title").fill("Odalys closes the port")
    press(page, "Rename")
    expect(page.locator("h1")).to_have_text("Odalys closes the port")


@pytest.mark.parametrize("script", [True, False])
def test_ticks_outlast_enter_a_search_and_another_page(served, visit, monkeypatch, script):
    monkeypatch.setattr(events, "TIMELINE_STORIES", 3)
    page, monitor = visit(served, "/events/1?correct=1&find=2", java_script_enabled=script), served.site.monitor
    page.get_by_role("radio").first.check()
    page.get_by_text("1 copy").click()
    copy = page.locator("[name=story][value='4']")
    copy.check()
    copy.press("Enter")
    if script:
        expect(page.locator("#ticked")).to_be_focused()
    else:
        page.wait_for_url(re.compile("story=4"))
    page.get_by_label("Find another event").fill("Event 2")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"find=Event"))
    expect(copy).to_be_visible()
    press(page, "Later")
    expect(page.get_by_text("Ticked on other pages")).to_be_visible()
    assert monitor.corrections.all() == []
    press(page, "Move to the chosen")
    expect(page.locator(".message")).to_contain_text("Moved story 4 to event 2")


def test_a_reload_keeps_the_unread_list_however_long_the_page_was_open(served, visit, monkeypatch):
    page = visit(served)
    monkeypatch.setattr(front, "VISIT_SECONDS", -1)
    page.reload()
    expect(page.locator(".edition p")).to_contain_text("new events")
    page.goto("about:blank")
    page.goto("/")
    expect(page.locator(".edition p")).to_contain_text("Nothing new")


def test_on_a_phone_the_map_comes_before_the_timeline_and_the_bar_never_covers_the_focus(served, visit):
    served.site.monitor.corrections.merge(range(2, 12), into=1)
    page = visit(served, "/events/1?correct=1", viewport={"width": 360, "height": 640})
    assert [one.get_attribute("id") for one in page.locator("#timeline, #people, #where").all()][-1] == "timeline"
    assert page.locator("#people").bounding_box()["y"] < page.locator("#timeline").bounding_box()["y"]
    page.locator("[name=story]").first.focus()
    for _ in range(40):
        page.keyboard.press("Tab")
        focus, bar = (page.locator(one).bounding_box() for one in (":focus", "#ticked"))
        assert focus["y"] + focus["height"] <= bar["y"]


def test_exploring_zooms_from_a_place_down_to_a_sentence(served, visit):
    page = visit(served, "/explore")
    page.locator(".map circle", has_text="Mombasa").click()
    expect(page.locator("h1")).to_have_text("Mombasa, Kenya")
    follow_link(page, "Storylines")
    page.locator("#results .headline").first.click()
    page.wait_for_url("**/storylines/*")
    page.locator(".timeline .headline").first.click()
    page.wait_for_url("**/events/*")
    page.locator(".timeline .headline").first.click()
    expect(page.locator(".prose")).to_contain_text("dock workers")
    page.goto("/explore?level=sentences&text=Valadim")
    page.locator(".bars rect").first.click()
    page.wait_for_url(re.compile("since=2026-03-09.*until=2026-03-09"))
    page.locator(".sentence a").first.click()
    expect(page.locator(":target")).to_contain_text("Harbour master Duarte Valadim")


@pytest.mark.parametrize("script", [True, False])
def test_a_watch_is_previewed_saved_and_alerts(served, visit, publisher, script):
    page = visit(served, "/watches", java_script_enabled=script)
    page.get_by_label("Place").fill("Finland")
    press(page, "Preview")
    expect(page.locator("[aria-labelledby=preview]")).to_contain_text("Tampere")
    press(page, "Save the watch")
    page.get_by_label("New address").fill(publisher.notify)
    page.get_by_label("Its name").fill("Night desk")
    press(page, "Add the address")
    expect(page.locator(".message")).to_contain_text("Alerts go to Night desk: http://")
    press(page, "Send a test to address 1")
    expect(page.locator(".message")).to_contain_text("accepted it")
    assert [message["title"] for message in publisher.messages] == ["firststory: a test"]
    page.get_by_label("Call it").fill("Up north")
    page.get_by_label("Places").fill("the Nordics, not Sweden")
    press(page, "Save the settings")
    expect(page.get_by_label("Places")).to_have_value("Nordic countries NOT Sweden")
    page.get_by_label("Send them").select_option("hourly")
    page.get_by_label("Quiet from").fill("22:00")
    page.get_by_label("Quiet until").fill("07:00")
    press(page, "Save the times")
    expect(page.locator(".message")).to_contain_text("hourly, except 22:00–07:00")
    press(page, "Pause")
    press(page, "Resume")
    expect(page.locator("h1")).to_have_text("Up north")
    served.client.post("/api/stories", json={"title": "Ice hockey arena roof gives way in Oulu, Finland"})
    follow_link(page, "Alerts")
    expect(page.locator("main li").first).to_contain_text(re.compile("arena roof.*Waiting to be sent", re.DOTALL))
    follow_link(page, "Up north")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Stop sending to address 1")
    expect(page.locator("[aria-labelledby=alerts]")).to_contain_text("Never delivered to 1 removed address")


def test_the_keyboard_reaches_headlines_and_the_search(served, visit):
    page = visit(served)
    second = page.locator(".headline").nth(1).inner_text()
    for key in ("j", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(second)
    page.wait_for_load_state()
    page.keyboard.type("/listeria\n")
    expect(page.locator("#results")).to_contain_text("Veldra")


@pytest.mark.parametrize("root", ["", "/news"])
def test_a_private_server_asks_for_its_token_once(start, visit, root):
    page = visit(start(token="correct-horse-battery-staple", url=f"http://localhost{root}"), f"{root}/events/1")
    page.get_by_label("Its token").fill("wrong")
    press(page, "Log in")
    expect(page.get_by_role("alert")).to_contain_text("not the token")
    page.get_by_label("Its token").fill("correct-horse-battery-staple")
    press(page, "Log in")
    expect(page.locator(".timeline")).to_be_visible()
    follow_link(page, "Front page")
    expect(page.locator("#live")).to_be_visible()
    press(page, "Log out")
    expect(page).to_have_url(re.compile(f"{root}/login"))  # the ended stream leads there too, and may come first
    page.goto(f"{root}/")
    expect(page.get_by_label("Its token")).to_be_visible()


@pytest.mark.parametrize("script", [True, False])
def test_after_logging_out_no_window_and_no_back_button_shows_the_news(start, visit, script):
    server = start(token="correct-horse-battery-staple")
    page = visit(server, "/events/1?token=correct-horse-battery-staple", java_script_enabled=script)
    assert page.url == f"{server.url}/events/1"
    windows = {path: page.context.new_page() for path in ("/", "/alerts") if script}
    for path, window in windows.items():
        window.goto(path)
    follow_link(page, "Watches")
    page.wait_for_url("**/watches")
    press(page, "Log out")
    expect(page).to_have_url(re.compile("/login"))
    for window in windows.values():
        expect(window.get_by_label("Its token")).to_be_visible()
    for earlier in ("watches", "events"):
        page.go_back(wait_until="commit")
        expect(page).to_have_url(re.compile(f"/login.*{earlier}"))
        expect(page.get_by_label("Its token")).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_page_is_accessible_and_fits(served, visit, publisher, scheme, width):
    served.site.monitor.feeds.add(publisher.url("/gone"), tags="ports")
    served.site.monitor.poll()
    served.site.monitor.corrections.rename(1, "Odalys closes the port")
    page, axe = visit(served, color_scheme=scheme, viewport={"width": width, "height": 800}), Axe()
    faults = []
    preview = served.client.post("/files", files={"file": ("news.jsonl", SAMPLE.read_bytes())}).headers["location"]
    for path in [*PAGES, preview]:
        page.goto(path)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((path, "too wide"))
        found = axe.run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        faults += [(path, fault["id"], fault["nodes"][0]["html"]) for fault in found]
    assert not faults
