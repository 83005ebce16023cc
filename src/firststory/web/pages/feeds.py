"""Feeds: adding, editing and polling them, and their health."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Request, Response

from firststory.core.errors import OptionError
from firststory.core.wording import clock_time, counted, shortened
from firststory.monitor.feeds import addresses, starter
from firststory.monitor.feeds.offers import ChoiceError
from firststory.monitor.feeds.subscriptions import Subscribed, searched_text
from firststory.monitor.pipeline import PollReport
from firststory.web.jinja import done, render
from firststory.web.site import Id, Store, site_of
from firststory.web.wording import any_of

Text = Annotated[str, Form()]
Texts = Annotated[list[str] | None, Form()]
Flag = Annotated[bool, Form()]

router = APIRouter()


@router.get("/feeds")
def feeds_page(request: Request, monitor: Store, search: Annotated[str, Query(max_length=1000)] = "") -> Response:
    feeds = sorted(monitor.feeds.all(), key=lambda feed: (feed.health != "failing", feed.name.casefold()))
    found = {feed.id for feed in monitor.feeds.all(search)}
    return render(request, "feeds.html", feeds=feeds, found=found, search=search, searched_text=searched_text)


@router.post("/feeds")
def add_feed(request: Request, monitor: Store, url: Text, tags: Text = "", full_text: Flag = False) -> Response:
    try:
        feed = monitor.feeds.add(url, tags=tags.split(","), full_text=full_text, look=True)
    except ChoiceError as choice:
        offers = {choice.address(offer): offer for offer in choice.offers}
        draft = site_of(request).choices.add((addresses.feed_url(url), offers, tags.split(","), full_text))
        return done(request, f"/feeds/choice/{draft}")
    return done(
        request, "/feeds", f"Added {feed.url}" + f", but it could not be read: {feed.error}." * bool(feed.error)
    )


@router.get("/feeds/choice/{draft}")
def choice_page(request: Request, draft: str) -> Response:
    url, offers, _, _ = site_of(request).choices.get(draft)
    return render(request, "feed_choice.html", host=addresses.host(url), offers=offers.values())


@router.post("/feeds/choice/{draft}")
def add_chosen_feeds(request: Request, monitor: Store, draft: str, chosen: Texts = None) -> Response:
    _, offers, tags, full_text = site_of(request).choices.get(draft)
    if not (urls := [url for url, offer in offers.items() if offer.url in (chosen or ())]):
        raise OptionError("nothing was chosen. Tick at least one feed.")
    for url in urls:
        monitor.feeds.add(url, tags=tags, full_text=full_text)
    return done(request, "/feeds", f"Added {counted(len(urls), 'feed')}.")


@router.get("/feeds/starter")
def starter_page(request: Request, monitor: Store) -> Response:
    return render(request, "starter.html", groups=starter.by_group(monitor.feeds.starter_list()))


@router.post("/feeds/starter")
def add_starter_feeds(request: Request, monitor: Store, group: Texts = None) -> Response:
    site, added = site_of(request), monitor.feeds.add_starters(group or ())
    if site.polling:
        return done(request, "/", subscribed_message(added))
    ids = [one.feed.id for one in added if one.feed and one.feed.health != "paused"]
    return done(request, "/", f"{subscribed_message(added)} {_poll_message(monitor.poll(ids, stop=site.stop))}")


@router.get("/feeds/{feed}")
def edit_page(request: Request, monitor: Store, feed: Id) -> Response:
    return render(request, "feed.html", feed=monitor.feeds.get(feed))


@router.post("/feeds/{feed}")
def edit_feed(
    request: Request,
    monitor: Store,
    feed: Id,
    url: Text,
    user: Text = "",
    password: Text = "",
    title: Text = "",
    tags: Text = "",
    full_text: Flag = False,
) -> Response:
    # A tag from an OPML folder may have a comma in it.
    listed = None if tags == ", ".join(monitor.feeds.get(feed).tags) else tags.split(",")
    changed = monitor.feeds.change(
        feed, url=url, user=user or None, password=password or None, title=title, tags=listed, full_text=full_text
    )
    return done(request, "/feeds", f"Saved {shortened(changed.name, 120)}.")


@router.post("/feeds/{feed}/pause")
def pause_feed(request: Request, monitor: Store, feed: Id, paused: Flag, search: Text = "") -> Response:
    changed = monitor.feeds.change(feed, paused=paused)
    return _back(request, search, f"{'Paused' if paused else 'Resumed'} {shortened(changed.name, 120)}.")


@router.post("/feeds/{feed}/remove")
def remove_feed(request: Request, monitor: Store, feed: Id, search: Text = "") -> Response:
    return _back(request, search, f"Removed {monitor.feeds.remove(feed).name}. Its stories stay.")


@router.post("/poll")
def poll(request: Request, monitor: Store, feed: Annotated[int | None, Form()] = None, search: Text = "") -> Response:
    return _back(request, search, _poll_message(monitor.poll(feed, stop=site_of(request).stop)))


def _back(request: Request, search: str, message: str) -> Response:
    """To the list as it was searched."""
    return done(request, f"/feeds?{urlencode({'search': search[:200]})}" if search else "/feeds", message)


def _poll_message(report: PollReport) -> str:
    waiting = [one.feed.waiting_until for one in report.feeds if one.outcome == "waiting" and one.feed.waiting_until]
    outcomes, sentences = Counter(one.outcome for one in report.feeds), []
    if (asked := len(report.feeds) - len(waiting)) or not waiting:
        counts = any_of({"revised": report.ingested.revised, "failed": outcomes["failed"]})
        sentences.append(f"Polled {counted(asked, 'feed')}: {counted(report.ingested.stored, 'new story')}{counts}.")
    if waiting:
        until = f"waiting until {clock_time(max(waiting))}" + " at the latest" * (len(set(waiting)) > 1)
        sentences.append(f"No request was sent for {counted(len(waiting), 'feed')}: {until}, as the server asked.")
    return " ".join(sentences)


def subscribed_message(entries: Sequence[Subscribed]) -> str:
    outcomes = Counter(entry.outcome for entry in entries)
    counts = any_of({"already here": outcomes["known"], "refused": outcomes["refused"]})
    refusals = "".join(f" {entry.refusal}" for entry in entries if entry.error)
    return f"Added {counted(outcomes['added'], 'feed')}{counts}.{refusals}"
