"""Logging a browser in and out."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from starlette.exceptions import HTTPException

from firststory.web.access import SESSION_SECONDS
from firststory.web.jinja import done, render, set_cookie
from firststory.web.site import site_of

router = APIRouter()


@router.get("/login")
def login_page(request: Request, token: str = "", next: str = "/") -> Response:
    """The guard sends here any page's address that has a `token`, such as the link that `serve` prints."""
    site = site_of(request)
    if site.access.is_token(token):
        return log_in(request, token, next)
    if site.admits(request):
        return done(request, _within_the_site(next))
    if token:
        return done(request, "/login", "That link has another server’s token, or an old one.")
    return render(request, "login.html")


@router.post("/login")
def log_in(request: Request, token: Annotated[str, Form()], next: Annotated[str, Form()] = "/") -> Response:
    site = site_of(request)
    if not site.access.is_token(token):
        raise HTTPException(403, "that is not the token. Copy it again, whole.")
    response = done(request, _within_the_site(next))
    set_cookie(request, response, site.sessions.cookie, site.sessions.begin(request), seconds=SESSION_SECONDS)
    return response


@router.post("/logout")
def log_out(request: Request) -> Response:
    sessions, response = site_of(request).sessions, done(request, "/login")
    sessions.end(request)
    set_cookie(request, response, sessions.cookie, "", seconds=0)
    # Chromium keeps even a no-store page for the Back button. "cookies" would also clear those of other ports.
    response.headers["Clear-Site-Data"] = '"cache"'
    return response


def _within_the_site(path: str) -> str:
    return path if re.fullmatch(r"/([\w?][!-~]*)?", path) else "/"
