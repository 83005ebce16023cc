"""The application: the guard, the pages, the API with its reference page, and the static files."""

import mimetypes
from collections import defaultdict

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from firststory.results import basemap
from firststory.web import api
from firststory.web.errors import HANDLED, explain
from firststory.web.guard import Guard
from firststory.web.jinja import STATIC_FOLDER, render, static_address
from firststory.web.page_cache import PageCache
from firststory.web.pages import (
    entities,
    events,
    explore,
    feeds,
    front,
    imports,
    lessons,
    login,
    schedule,
    sources,
    watches,
)
from firststory.web.site import Site


def create_app(site: Site) -> FastAPI:
    """An ASGI application. It polls no feeds by itself: `Server` adds that."""
    app = FastAPI(
        title="firststory",
        version="1",
        description="First stories, events and storylines from the monitor's store. Each time has its offset.",
        servers=[{"url": site.access.root or "/"}],
        redirect_slashes=False,  # it would send a proxy's readers to the inner address
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(HANDLED, explain),
    )
    app.state.site = site
    app.add_middleware(PageCache)
    app.add_middleware(Guard, site=site)  # the last to be added is the outermost
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it text/plain, which a browser will not run
    app.mount(
        static_address(),
        StaticFiles(directory=STATIC_FOLDER, packages=[("firststory.results", basemap.OUTLINES.parent.name)]),
    )
    app.add_api_route("/docs", reference_page, include_in_schema=False)
    for module in (front, events, entities, explore, sources, watches, lessons, schedule, feeds, imports, login):
        app.include_router(module.router, include_in_schema=False)
    app.include_router(api.router)
    return app


def reference_page(request: Request) -> Response:
    schema, topics = request.app.openapi(), defaultdict(list)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            topics[operation["tags"][0]].append((method.upper(), path, operation))
    return render(request, "reference.html", topics=topics, records=schema["components"]["schemas"])
