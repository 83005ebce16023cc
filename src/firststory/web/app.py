"""The application: the guard, the pages, the API and the static files."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from firststory.web import api, pages
from firststory.web.crowd import Crowd
from firststory.web.guard import Guard
from firststory.web.problems import HANDLED, explain
from firststory.web.site import Site


def create_app(site: Site) -> FastAPI:
    """An ASGI application. It polls no feeds by itself: `Server` adds that."""
    app = FastAPI(
        title="firststory",
        version="1",
        description="First stories, events and storylines from the monitor's store. Times are in UTC.",
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(HANDLED, explain),
    )
    app.state.site = site
    app.add_middleware(Crowd)
    app.add_middleware(Guard, access=site.access)  # the last to be added is the outermost
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(pages.router)
    app.include_router(api.router)
    return app
