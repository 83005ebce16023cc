"""The pages. Each view has an address, and each change is a plain form."""

from fastapi import APIRouter

from firststory.web.pages import corrections, events, explore, feeds, front, login, reference, watches

router = APIRouter(include_in_schema=False)
for module in (front, events, corrections, explore, watches, feeds, login, reference):
    router.include_router(module.router)
