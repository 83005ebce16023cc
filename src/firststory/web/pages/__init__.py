"""The pages. Each view has an address, and each change is a plain form."""

from fastapi import APIRouter

from firststory.web.pages import events, explore, feeds, front, login, watches

router = APIRouter(include_in_schema=False)
for module in (front, events, explore, watches, feeds, login):
    router.include_router(module.router)
