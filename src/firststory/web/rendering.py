"""Templates, and the answer to a form."""

from functools import cache
from typing import Any
from urllib.parse import quote, unquote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from firststory.monitor.wording import clock_time, counted
from firststory.web import charts, wording, worldmap
from firststory.web.site import site_of

_MESSAGE = "firststory-message"


def render(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    site, asked = site_of(request), dict(request.query_params)
    path = request.scope["path"]

    def link(to: str = path, last: str = "", /, **changes: object) -> str:
        """From its first page. A link to this same page keeps the parameters that are not changed or set to None.

        It ends in the parameter `last`, for a caller that has many values to append.
        """
        carried = asked | {"offset": None} if to == path else {}
        kept = {name: value for name, value in (carried | changes).items() if value and name != last}
        if last:
            kept[last] = ""
        return f"{to}?{urlencode(kept, safe=':,')}" if kept else to

    def atom(address: str) -> str:
        return f"{address}?key={site.access.key(address)}" if site.access.token else address

    message = unquote(request.cookies.get(_MESSAGE, ""))
    context = {"site": site, "admitted": site.access.admits(request), "path": path, "asked": asked, "message": message}
    page = _templates().get_template(template).render(context | values, link=link, atom=atom)
    response = HTMLResponse(page.encode(errors="replace"), status)
    if message:
        response.delete_cookie(_MESSAGE)
    return response


def done(request: Request, location: str, message: str = "") -> Response:
    """Go on to a page that shows the message. A form that was sent by script is told where, and goes by itself."""
    by_script = request.headers.get("accept") == "application/json"
    response = JSONResponse({"location": location}) if by_script else RedirectResponse(location, 303)
    if message:
        response.set_cookie(_MESSAGE, quote(message[:400], safe=""), max_age=60, httponly=True)
    return response


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("firststory.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(charts=charts, wording=wording, worldmap=worldmap)
    environment.filters.update(counted=counted, clock=clock_time, thousands="{:,}".format)
    return environment
