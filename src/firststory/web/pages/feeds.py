"""Feeds and their health, and files that are dropped in."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from firststory.monitor.wording import counted
from firststory.web import uploads
from firststory.web.rendering import done, render
from firststory.web.site import Id, Store, site_of

router = APIRouter()


@router.get("/feeds")
def feeds_page(request: Request, monitor: Store) -> Response:
    failing_first = sorted(monitor.feeds.all(), key=lambda feed: (feed.health != "failing", feed.title.casefold()))
    return render(request, "feeds.html", feeds=failing_first)


@router.post("/feeds")
def add_feed(
    request: Request, monitor: Store, url: Annotated[str, Form()], tags: Annotated[str, Form()] = ""
) -> Response:
    return done(request, "/feeds", f"Added {monitor.feeds.add(url, tags=tags.split(',')).url}")


@router.post("/feeds/{feed}/remove")
def remove_feed(request: Request, monitor: Store, feed: Id) -> Response:
    removed = monitor.feeds.remove(feed)
    return done(request, "/feeds", f"Removed {removed.title or removed.url}. Its stories stay.")


@router.post("/poll")
def poll(request: Request, monitor: Store, feed: Annotated[int | None, Form()] = None) -> Response:
    report = monitor.poll(feed, stop=site_of(request).stop)
    failed, items = sum(bool(one.error) for one in report.feeds), sum(one.items for one in report.feeds)
    outcome = f"Polled {counted(len(report.feeds), 'feed')}: {counted(items, 'new item')}."
    return done(request, "/feeds", outcome + f" {failed:,} failed." * bool(failed))


@router.post("/files")
def upload(request: Request, file: UploadFile, day_first: Annotated[bool | None, Form()] = None) -> Response:
    uploaded = uploads.take(site_of(request), file, day_first=day_first)
    if (ingested := uploaded.ingested) is None:
        outcomes = Counter(entry.outcome for entry in uploaded.feeds)
        said = [
            f"Added {counted(outcomes['added'], 'feed')}; {outcomes['known']:,} known, {outcomes['refused']:,} refused."
        ]
        return done(request, "/feeds", " ".join(said + [entry.error for entry in uploaded.feeds if entry.error]))
    outcome = f"Added {counted(ingested.stored, 'story')}, with {counted(ingested.first_stories, 'new event')}."
    outcome += f" {ingested.repeated:,} were already here." * bool(ingested.repeated)
    return done(request, "/explore" if ingested.backfilled else "/", outcome)
