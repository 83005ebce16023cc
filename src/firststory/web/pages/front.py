"""The front page, and the digest as an Atom feed."""

import re
import time
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, Query, Request, Response

from firststory.monitor import Monitor
from firststory.monitor.feeds import starter
from firststory.monitor.queries.exports import to_atom
from firststory.web.jinja import done, render, set_cookie
from firststory.web.site import Store, site_of

VISIT_SECONDS = 30 * 60
"""A visit ends after this long away from the front page. Only a reader who arrives afresh starts the next."""
ATOM = "application/atom+xml; charset=utf-8"

router = APIRouter()


class Visit(NamedTuple):
    """Kept in a cookie, so that each reader has their own and reading writes nothing."""

    read: int
    """The cursor at the end of the last visit, or 0 if there was none."""
    seen: int
    time: int
    before: int = 0
    """What `read` was until it last moved, so that the list of that visit can be brought back."""

    def with_read(self, cursor: int) -> "Visit":
        return self if cursor == self.read else self._replace(read=cursor, before=self.read)


@router.get("/")
def front_page(request: Request, monitor: Store, days: Annotated[int | None, Query(ge=1, le=31)] = None) -> Response:
    visit = _last_visit(request, monitor)
    if time.time() - visit.time > VISIT_SECONDS and not _is_still_here(request):
        visit = visit.with_read(visit.seen)
    read = visit.read
    edition = monitor.views.front_page(after=read if read and not days else None, days=days)
    if not (edition.cards or edition.earlier):
        groups = starter.by_group(monitor.feeds.starter_list())
        return render(request, "welcome.html", cursor=edition.digest.cursor, feeds=monitor.feeds.all(), groups=groups)
    response = render(request, "front.html", edition=edition, read=read, before=visit.before)
    return _with_visit_cookie(request, response, visit._replace(seen=edition.digest.cursor))


@router.post("/read")
def mark_read(request: Request, monitor: Store, cursor: Annotated[int, Form(ge=0, lt=10**15)]) -> Response:
    visit = _last_visit(request, monitor).with_read(cursor)
    return _with_visit_cookie(request, done(request, "/"), visit._replace(seen=cursor))


@router.get("/digest.atom")
def digest_feed(monitor: Store) -> Response:
    with monitor.views.transaction():
        digest = monitor.views.front_page().digest
        cards = monitor.views.cards([monitor.event(told.id) for told in digest.told()])
    return Response(to_atom([*digest.gaps, *cards], "firststory digest", monitor.uid), media_type=ATOM)


def _cookie(monitor: Monitor) -> str:
    return f"firststory-visit-{monitor.uid[:8]}"


def _last_visit(request: Request, monitor: Monitor) -> Visit:
    cookie = request.cookies.get(_cookie(monitor), "")
    return Visit(*map(int, cookie.split("-"))) if re.fullmatch(r"\d{1,15}(-\d{1,15}){2,3}", cookie) else Visit(0, 0, 0)


def _is_still_here(request: Request) -> bool:
    """Whether the page is reloaded, or reached from another of ours."""
    headers = request.headers
    if headers.get("cache-control") in ("max-age=0", "no-cache") or headers.get("sec-fetch-site") == "same-origin":
        return True
    # Over plain HTTP, a browser sends Sec-Fetch-Site only to its own machine.
    return headers.get("referer", "").startswith(f"http://{headers.get('host')}/")


def _with_visit_cookie(request: Request, response: Response, visit: Visit) -> Response:
    value = "-".join(map(str, visit._replace(time=int(time.time()))))
    set_cookie(request, response, _cookie(site_of(request).monitor), value, seconds=365 * 86400)
    return response
