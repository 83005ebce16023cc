"""Giving the token in a browser."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from starlette.exceptions import HTTPException

from firststory.web.rendering import done, render, set_cookie
from firststory.web.site import site_of

router = APIRouter()


@router.get("/login")
def login_page(request: Request) -> Response:
    return done(request, "/") if site_of(request).access.admits(request) else render(request, "login.html")


@router.post("/login")
def log_in(request: Request, token: Annotated[str, Form()], next: Annotated[str, Form()] = "/") -> Response:
    access = site_of(request).access
    if not access.is_token(token):
        raise HTTPException(403, "that is not the token. It is the one that the server was started with.")
    response = done(request, next if re.fullmatch(r"/\w[!-~]*", next) else "/")  # never to another site
    set_cookie(request, response, access.cookie, access.key("session"), seconds=90 * 86400)
    return response


@router.post("/logout")
def log_out(request: Request) -> Response:
    response = done(request, "/login")
    set_cookie(request, response, site_of(request).access.cookie, "", seconds=0)
    return response
