"""The JSON API, under /api."""

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from firststory.web.api import (
    corrections,
    coverage,
    events,
    feeds,
    imports,
    lessons,
    maintenance,
    schedule,
    stories,
    stream,
    watches,
)
from firststory.web.errors import Problem


async def _refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter would otherwise give everything, as if it all matched."""
    if not request.query_params:
        return
    operations = (operation for path in request.app.openapi()["paths"].values() for operation in path.values())
    operation = next(one for one in operations if one["operationId"] == request.scope["route"].name)
    known = [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]
    for name in request.query_params:
        if name not in known:
            raise HTTPException(
                422, f'there is no parameter "{name[:80]}" here. It takes {", ".join(known) or "none"}.'
            )
        if len(request.query_params.getlist(name)) > 1:
            raise HTTPException(422, f'the parameter "{name}" takes one value. Ask once for each.')


# Only for the schema: the guard checks the token.
_bearer = HTTPBearer(auto_error=False, description="Needed unless the server was started without one.")
router = APIRouter(
    prefix="/api",
    dependencies=[Depends(_bearer), Depends(_refuse_unknown_parameters)],
    responses={"4XX": {"model": Problem, "description": "A fault in the request"}},
)
for module in (stories, events, coverage, stream, watches, lessons, schedule, feeds, imports, corrections, maintenance):
    router.include_router(module.router)
