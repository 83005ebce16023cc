"""Errors as answers: a status and a cause, as a page for a person and as JSON for a program."""

import re
from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from firststory.errors import FirstStoryError, NotFoundError, StoreError
from firststory.web.rendering import render
from firststory.web.wording import sentence

HANDLED = (FirstStoryError, HTTPException, RequestValidationError, ClientDisconnect)


class Problem(BaseModel):
    detail: str
    """The cause, and what to do about it."""


def wants_page(request: Request) -> bool:
    path = request.scope["path"]
    return "text/html" in request.headers.get("accept", "") and not (path.startswith("/api/") or "." in path)


def problem(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"detail": sentence(cause)}, status, headers)


def status_of(error: FirstStoryError) -> int:
    """A store that is locked, full or damaged is no fault of the request."""
    return 404 if isinstance(error, NotFoundError) else 503 if isinstance(error, StoreError) else 400


async def explain(request: Request, error: Exception) -> Response:
    status, cause, headers = 400, "the request was cut short. Send it again.", None
    if isinstance(error, FirstStoryError):
        status, cause = status_of(error), str(error)
    elif isinstance(error, RequestValidationError):
        status, cause = 422, _faults(request, error)
    elif isinstance(error, HTTPException):
        status, cause, headers = error.status_code, error.detail, error.headers
        if cause == HTTPStatus(status).phrase:
            cause = f"nothing here answers {request.method} {request.scope['path'][:100]}. /docs lists the API."
    if wants_page(request):
        cause = re.sub(r"(?<=\.) `.*", "", cause)  # a remedy that is a command
        return render(request, "problem.html", status, heading=HTTPStatus(status).phrase, cause=sentence(cause))
    return problem(status, cause, headers)


def _faults(request: Request, error: RequestValidationError) -> str:
    """Without the values themselves, which may hold a password."""
    if isinstance(error.body, bytes) and "json" not in request.headers.get("content-type", ""):
        return "the body was not sent as JSON. Add the header Content-Type: application/json."
    faults = (f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}." for fault in error.errors()[:5])
    return "the request is not valid. " + " ".join(faults)
