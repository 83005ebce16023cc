"""Templates, and the answer to a form."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from firststory.analysis.categories import taxonomy
from firststory.core.jinja import environment_of
from firststory.results import basemap
from firststory.results.coverage import wording as coverage_wording
from firststory.web import charts, highlights, wording
from firststory.web.site import FILE_BYTES, site_of

STATIC_FOLDER = Path(__file__).with_name("static")
_MESSAGE_BYTES = 800
"""Escaping can triple the bytes, and nginx refuses an answer whose headers pass 4 kB."""


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    site, path, asked = site_of(request), request.scope["path"], dict(request.query_params)
    access = site.access

    def link(to: str = path, /, **changes: object) -> str:
        """A link to this same page keeps its parameters except `offset`. A change to None drops one."""
        carried = asked | {"offset": None} if to == path else {}
        query = urlencode({name: value for name, value in (carried | changes).items() if value}, safe=":,")
        return f"{access.root}{to}?{query}".removesuffix("?")

    def atom(address: str) -> str:
        return link(address, key=access.token and access.key(address))

    message = unquote(request.cookies.get(_message_cookie(request), ""))
    context = {"site": site, "admitted": site.admits(request), "path": path, "asked": asked, "message": message}
    context["zone"] = site.monitor.time_zone if status < 500 else ""  # the store may be what failed
    page = _templates(access.root).get_template(template).render(context | values, link=link, atom=atom)
    response = HTMLResponse(page.encode(errors="replace"), status)
    if message:
        set_cookie(request, response, _message_cookie(request), "", seconds=0)
    return response


def done(request: Request, path: str, message: str = "") -> Response:
    """Redirect to a page that shows the message once. A form sent by script gets the location as JSON instead."""
    location, by_script = site_of(request).access.root + path, request.headers.get("accept") == "application/json"
    response = JSONResponse({"location": location}) if by_script else RedirectResponse(location, 303)
    if message:
        fitting = message.encode(errors="replace")[:_MESSAGE_BYTES].decode(errors="ignore")
        shown = quote(fitting + "…" * (fitting != message), safe="")
        set_cookie(request, response, _message_cookie(request), shown, seconds=60)
    return response


def set_cookie(request: Request, response: Response, name: str, value: str, *, seconds: int) -> None:
    """0 seconds removes it."""
    root, by_https = site_of(request).access.root, request.headers.get("origin", "").startswith("https:")
    response.set_cookie(name, value, max_age=seconds, path=root or "/", httponly=True, secure=by_https)


def _message_cookie(request: Request) -> str:
    return f"{site_of(request).sessions.cookie}-message"


@cache
def static_address() -> str:
    """It changes whenever a static file does, so that browsers may keep the files for good."""
    contents = b"".join(path.read_bytes() for path in [*sorted(STATIC_FOLDER.rglob("*.*")), basemap.OUTLINES])
    return f"/static/{sha256(contents).hexdigest()[:10]}"


@cache
def _templates(root: str) -> Environment:
    environment = environment_of("firststory.web")
    environment.globals.update(root=root, static=root + static_address(), FILE_BYTES=FILE_BYTES)
    environment.globals.update(charts=charts, highlights=highlights, taxonomy=taxonomy, wording=wording)
    environment.globals.update(coverage_wording=coverage_wording)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment
