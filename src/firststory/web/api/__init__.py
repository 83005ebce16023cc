"""The JSON API, under /api."""

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer

from firststory.web.api import corrections, events, feeds, stories, stream, upkeep, watches
from firststory.web.problems import Problem

router = APIRouter(
    prefix="/api",
    # Only for the schema: the guard checks the token.
    dependencies=[Depends(HTTPBearer(auto_error=False, description="Needed if the server was given a token."))],
    responses={"4XX": {"model": Problem, "description": "A fault in the request"}},
)
for module in (stories, events, stream, watches, feeds, corrections, upkeep):
    router.include_router(module.router)
