"""Errors as answers: a status and a cause, as a page for a person and as JSON for a program."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from firststory.core.errors import FirstStoryError, MissingExtraError, NotFoundError, StoreError
from firststory.web.jinja import render
from firststory.web.site import site_of
from firststory.web.wording import sentence, without_commands

HANDLED = (FirstStoryError, HTTPException, RequestValidationError, ClientDisconnect)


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


def cause_of(error: FirstStoryError) -> str:
    """What is wrong with the store or the installation is mended in a terminal, so those remedies stay."""
    return sentence(str(error) if isinstance(error, StoreError | MissingExtraError) else without_commands(str(error)))


async def explain(request: Request, error: Exception) -> Response:
    status, cause, headers = 400, "the request was cut short. Send it again.", None
    if isinstance(error, FirstStoryError):
        status, cause = status_of(error), cause_of(error)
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
