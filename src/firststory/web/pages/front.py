"""The front page, and the digest as an Atom feed."""

import re
import time
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, Query, Request, Response

from firststory.monitor import Monitor
from firststory.monitor.queries.exports import to_atom
from firststory.web.jinja import done, render, set_cookie
from firststory.web.site import Store, site_of

VISIT_SECONDS = 30 * 60
"""A visit ends after this long away from the front page. Until then, a reload hides nothing."""
ATOM = "application/atom+xml; charset=utf-8"

router = APIRouter()


class Visit(NamedTuple):
    """Kept in a cookie, so that each reader has their own and reading writes nothing."""

    read: int
    """The cursor at the end of the last visit, or 0 if there was none."""
    seen: int
    time: int


@router.get("/")
def front_page(request: Request, monitor: Store, days: Annotated[int | None, Query(ge=1, le=31)] = None) -> Response:
    read = _read_up_to(request, monitor)
    edition = monitor.views.front_page(after=read if read and not days else None, days=days)
    if not (edition.new or edition.earlier or edition.grown):
        return render(request, "welcome.html", cursor=edition.cursor, feeds=monitor.feeds.all())
    response = render(request, "front.html", edition=edition, read=read)
    return _with_visit_cookie(request, response, Visit(read, edition.cursor, int(time.time())))


@router.post("/read")
def mark_read(request: Request, cursor: Annotated[int, Form(ge=0, lt=10**15)]) -> Response:
    return _with_visit_cookie(request, done(request, "/"), Visit(cursor, cursor, int(time.time())))


@router.get("/digest.atom")
def digest_feed(monitor: Store) -> Response:
    edition = monitor.views.front_page()
    cards = [*edition.new, *(card for card, _ in edition.grown)]
    return Response(to_atom([*edition.gaps, *cards], "firststory digest", monitor.uid), media_type=ATOM)


def _cookie(monitor: Monitor) -> str:
    return f"firststory-visit-{monitor.uid[:8]}"


def _read_up_to(request: Request, monitor: Monitor) -> int:
    if not (found := re.fullmatch(r"(\d{1,15})-(\d{1,15})-(\d{1,15})", request.cookies.get(_cookie(monitor), ""))):
        return 0
    last = Visit(*map(int, found.groups()))
    return last.seen if time.time() - last.time > VISIT_SECONDS else last.read


def _with_visit_cookie(request: Request, response: Response, visit: Visit) -> Response:
    set_cookie(request, response, _cookie(site_of(request).monitor), "-".join(map(str, visit)), seconds=365 * 86400)
    return response
