"""Errors as answers: a status and a cause, as a page for a person and as JSON for a program."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from firststory.core.errors import Command, FirstStoryError, NotFoundError, Option, StoreError
from firststory.web.jinja import render
from firststory.web.site import site_of
from firststory.web.uploads import COLUMN_FIELDS
from firststory.web.wording import sentence

HANDLED = (FirstStoryError, HTTPException, RequestValidationError, ClientDisconnect)
_COMMANDS = {  # on the pages, and in the API
    Command.ADD_FEED: ("give its address on the Feeds page", "POST /api/feeds"),
    Command.DIGEST: ("open the front page", "GET /api/digest"),
    Command.INGEST: ("add it as a file on the Feeds page", "POST /api/files"),
    Command.LIST_EVENTS: ("open the Explore page", "GET /api/events"),
    Command.LIST_FEEDS: ("open the Feeds page", "GET /api/feeds"),
    Command.LIST_WATCHES: ("open the Watches page", "GET /api/watches"),
    Command.SEARCH: ("search on the Explore page", "GET /api/stories"),
}


class Problem(BaseModel):
    detail: str
    """The cause, and what to do about it."""


def is_page(path: str) -> bool:
    return not (path.startswith("/api/") or "." in path)


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and is_page(request.scope["path"])


def problem(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"detail": sentence(cause)}, status, headers)


def status_of(error: FirstStoryError) -> int:
    """A store that is locked, full or damaged is no fault of the request."""
    return 404 if isinstance(error, NotFoundError) else 503 if isinstance(error, StoreError) else 400


def cause_of(request: Request, error: FirstStoryError) -> str:
    """The error's message, and its remedy as a page or an API call offers it."""
    path = request.scope["path"]

    def wording(choice: Option | Command) -> str:
        if isinstance(choice, Option):
            on_page, in_api = _upload_field(choice) if "/files" in path else ("", "")
        elif choice in _COMMANDS:
            on_page, in_api = _COMMANDS[choice]
        else:
            return site_of(request).server_wording(choice)
        return on_page if is_page(path) else in_api

    return sentence(error.worded(wording))


def _upload_field(option: Option) -> tuple[str, str]:
    """What stands for a reading option in the upload form, and in the API."""
    match option:
        case "day_first", bool(day_first):
            label = "04/03 is 4 March" if day_first else "04/03 is 3 April"
            return f'set Dates to "{label}"', f"send day_first={str(day_first).lower()}"
        case "encoding", name:
            return f"set Encoding to {name}", f"send encoding={name}"
        case "replace", id:
            return f'tick "Replace import {id}"', f"send replace={id}"
        case "format", name:
            return (f"end its name in the format, as in news.{name}",) * 2
        case "columns", dict(columns):
            for field, column in columns.items():
                if column and field in COLUMN_FIELDS:
                    value = "" if column == "COLUMN" else f' to "{column}"'
                    return f'set "Column of the {field}"{value}', f"send {field}_column={column}"
    return "", ""


async def explain(request: Request, error: Exception) -> Response:
    status, cause, headers = 400, "the request was cut short. Send it again.", None
    if isinstance(error, FirstStoryError):
        status, cause = status_of(error), cause_of(request, error)
    elif isinstance(error, RequestValidationError):
        status, cause = 422, _faults(request, error)
    elif isinstance(error, HTTPException):
        status, cause, headers = error.status_code, error.detail, error.headers
        if cause == HTTPStatus(status).phrase:
            cause = _no_route(request)
    if wants_page(request):
        return render(request, "problem.html", status, heading=HTTPStatus(status).phrase, cause=sentence(cause))
    return problem(status, cause, headers)


def _no_route(request: Request) -> str:
    if wants_page(request):
        return "there is no page at this address."
    path, root = request.scope["path"][:100], site_of(request).access.root
    return f"nothing here answers {request.method} {path}. {root}/docs lists the API."


def _faults(request: Request, error: RequestValidationError) -> str:
    """Without the values themselves, which may hold a password."""
    if isinstance(error.body, bytes) and "json" not in request.headers.get("content-type", ""):
        return "the body was not sent as JSON. Add the header Content-Type: application/json."
    return " ".join(map(_fault, error.errors()[:5]))


def _fault(fault: Mapping[str, Any]) -> str:
    part, *within = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON, near character {within[0]}."
    kind = "field" if part == "body" else "parameter"
    what = f'{kind} "{".".join(map(str, within))[:80]}"' if within else part
    if fault["type"] == "missing":
        return f"The {what} is missing."
    if fault["type"] == "extra_forbidden":
        return f"There is no {what}."
    return f"The {what} is not valid. {fault['msg'].partition(', unable to')[0]}."
