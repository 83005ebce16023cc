"""Templates, and the answer to a form."""

from functools import cache
from typing import Any
from urllib.parse import quote, unquote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from firststory.core.wording import counted, day, period, shortened, shown_link
from firststory.web import assets, charts, highlights, wording, worldmap
from firststory.web.site import FILE_BYTES, site_of

_MESSAGE_BYTES = 800
"""Escaping can triple the bytes, and nginx refuses an answer whose headers pass 4 kB."""


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    site, path, asked = site_of(request), request.scope["path"], dict(request.query_params)
    access = site.access

    def link(to: str = path, /, **changes: object) -> str:
        """From its first page. A link to this same page keeps the parameters that are not changed or set to None."""
        carried = asked | {"offset": None} if to == path else {}
        query = urlencode({name: value for name, value in (carried | changes).items() if value}, safe=":,")
        return f"{access.root}{to}?{query}".removesuffix("?")

    def atom(address: str) -> str:
        return link(address, key=access.token and access.key(address))

    message = unquote(request.cookies.get(_message_cookie(request), ""))
    context = {"site": site, "admitted": site.admits(request), "path": path, "asked": asked, "message": message}
    page = _templates(access.root).get_template(template).render(context | values, link=link, atom=atom)
    response = HTMLResponse(page.encode(errors="replace"), status)
    if message:
        set_cookie(request, response, _message_cookie(request), "", seconds=0)
    return response


def done(request: Request, path: str, message: str = "") -> Response:
    """Go on to a page that shows the message. A form that was sent by script is told where, and goes by itself."""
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
def _templates(root: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("firststory.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(root=root, static=root + assets.address(), FILE_BYTES=FILE_BYTES, day=day, period=period)
    environment.globals.update(charts=charts, marking=highlights, wording=wording, worldmap=worldmap)
    environment.filters.update(counted=counted, short=shortened, shown_link=shown_link, thousands="{:,}".format)
    return environment
