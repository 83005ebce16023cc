"""Feeds and their health, and files that are dropped in."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from firststory.core.wording import counted
from firststory.web import uploads
from firststory.web.jinja import done, render
from firststory.web.site import Id, Store, site_of

router = APIRouter()


@router.get("/feeds")
def feeds_page(request: Request, monitor: Store) -> Response:
    failing_first = sorted(monitor.feeds.all(), key=lambda feed: (feed.health != "failing", feed.title.casefold()))
    return render(request, "feeds.html", feeds=failing_first)


@router.post("/feeds")
def add_feed(
    request: Request,
    monitor: Store,
    url: Annotated[str, Form()],
    tags: Annotated[str, Form()] = "",
    full_text: Annotated[bool, Form()] = False,
) -> Response:
    feed = monitor.feeds.add(url, tags=tags.split(","), full_text=full_text)
    return done(request, "/feeds", f"Added {feed.url}")


@router.post("/feeds/{feed}/remove")
def remove_feed(request: Request, monitor: Store, feed: Id) -> Response:
    removed = monitor.feeds.remove(feed)
    return done(request, "/feeds", f"Removed {removed.title or removed.url}. Its stories stay.")


@router.post("/poll")
def poll(request: Request, monitor: Store, feed: Annotated[int | None, Form()] = None) -> Response:
    report = monitor.poll(feed, stop=site_of(request).stop)
    failed, items = sum(bool(one.error) for one in report.feeds), sum(one.items for one in report.feeds)
    polled = f"Polled {counted(len(report.feeds), 'feed')}: {counted(items, 'new item')}"
    return done(request, "/feeds", f"{polled}{_any_of({'failed': failed})}.")


@router.post("/files")
def add_file(request: Request, upload: uploads.UploadForm) -> Response:
    uploaded = uploads.add_file(site_of(request), upload)
    if (ingested := uploaded.ingested) is None:
        outcomes = Counter(entry.outcome for entry in uploaded.feeds)
        counts = _any_of({"already here": outcomes["known"], "refused": outcomes["refused"]})
        errors = "".join(f" {entry.error}" for entry in uploaded.feeds if entry.error)
        return done(request, "/feeds", f"Added {counted(outcomes['added'], 'feed')}{counts}.{errors}")
    added = f"Added {counted(ingested.stored, 'story')}, with {counted(ingested.first_stories, 'new event')}"
    counts = _any_of(
        {"already here": ingested.repeated, "revised": ingested.revised, "filed as an archive": ingested.backfilled}
    )
    return done(request, "/explore" if ingested.backfilled else "/", f"{added}{counts}.")


def _any_of(counts: dict[str, int]) -> str:
    return "".join(f"; {count:,} {label}" for label, count in counts.items() if count)
