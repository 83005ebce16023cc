"""What every request passes before it reaches a page or the API, and the headers that every answer gets."""

from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firststory.core.errors import Command, Option, Remedy
from firststory.files.limits import MEGABYTE
from firststory.web.access import ASK_FOR_A_TOKEN, Access
from firststory.web.errors import is_page, problem, wants_page
from firststory.web.site import FILE_BYTES, Site

BODY_BYTES = MEGABYTE
LARGER_BODIES = {"/api/stories": 16 * MEGABYTE} | dict.fromkeys(
    ("/files", "/api/files", "/api/files/preview"), FILE_BYTES
)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"x-dns-prefetch-control", b"off"),
]
_KEEP_FOR_GOOD = b"public, max-age=31536000, immutable"
_DO_NOT_KEEP = b"no-store"
"""A browser must not keep pages, or its Back button would show private pages after logging out."""
_WITHOUT_TOKEN = ("/login", "/api/health")
_NAME_THE_URL = Remedy(
    "If readers reach it through a proxy or by a name, start it with that address", Option("url", "ADDRESS")
)
_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_static = scope["path"].startswith("/static/") and message["status"] < 400
                caching = b"cache-control", _KEEP_FOR_GOOD if is_static else _DO_NOT_KEEP
                message["headers"] = [*message["headers"], *_HEADERS, caching]
            await send(message)

        scope = _with_login_link(_normalised(scope, self._site.access.root))
        limit = LARGER_BODIES.get(scope["path"], BODY_BYTES)
        ingest = Remedy("Or, on the server", Command.INGEST).worded(self._site.server_wording)
        too_large = f"the request is larger than {limit // MEGABYTE} MB. Send it in parts. {ingest}"
        app = self._refusal(Request(scope), limit, too_large) or self._app
        return await app(scope, _limited(receive, limit, too_large), send_with_headers)

    def _refusal(self, request: Request, limit: int, too_large: str) -> Response | None:
        headers, path, access = request.headers, request.scope["path"], self._site.access
        wording = self._site.server_wording
        if not access.knows(headers.get("host", "")):
            return problem(400, f"this server is not known by that host name. {_NAME_THE_URL.worded(wording)}")
        if _is_from_another_site(request, access):
            return problem(403, f"another site may not use this server. {_NAME_THE_URL.worded(wording)}")
        if not access.token and any(name in headers for name in _FROM_A_PROXY):
            return problem(403, f"a server behind a proxy needs a token. {ASK_FOR_A_TOKEN.worded(wording)}")
        if not (path in _WITHOUT_TOKEN or path.startswith("/static/") or self._site.admits(request)):
            if wants_page(request):
                wanted = f"{path}?{request.query_params}".rstrip("?") if request.method == "GET" else "/"
                return RedirectResponse(f"{access.root}/login?{urlencode({'next': wanted})}", 303)
            # A browser would keep a Basic password, and send it after logging out.
            is_feed_reader = path.endswith(".atom") and headers.get("sec-fetch-dest") != "document"
            challenge = {"WWW-Authenticate": 'Basic realm="firststory"' if is_feed_reader else "Bearer"}
            return problem(401, "the token is missing or wrong. Send it as Authorization: Bearer TOKEN.", challenge)
        if int(headers.get("content-length", 0)) > limit:
            return problem(413, too_large)
        return None


def _normalised(scope: Scope, root: str) -> Scope:
    """Drop the root (unless a proxy has done so), a trailing slash, and a form's blank fields."""
    path = scope["path"]
    if f"{path}/".startswith(f"{root}/"):
        path = path.removeprefix(root)
    filled = [pair for pair in scope["query_string"].split(b"&") if pair.partition(b"=")[2]]
    return {**scope, "path": path.rstrip("/") or "/", "query_string": b"&".join(filled)}


def _with_login_link(scope: Scope) -> Scope:
    """A page's address with a token in it goes to the login page, which leads back to it without the token."""
    path, asked = scope["path"], dict(Request(scope).query_params)
    if scope["method"] != "GET" or "token" not in asked or path == "/login" or not is_page(path):
        return scope
    login = {"token": asked.pop("token"), "next": f"{path}?{urlencode(asked)}".rstrip("?")}
    return {**scope, "path": "/login", "query_string": urlencode(login).encode()}


def _is_from_another_site(request: Request, access: Access) -> bool:
    """Another port counts as another site. A plain link from there to a page is allowed."""
    headers = request.headers
    if "origin" in headers and not access.is_own(headers["origin"], headers["host"]):
        return True
    follows_a_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_a_link


def _limited(receive: Receive, limit: int, too_large: str) -> Receive:
    """For a body that does not declare its length."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise HTTPException(413, too_large)
        return message

    return counted
