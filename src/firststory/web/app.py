"""The application: the guard, the pages, the API and the static files."""

from fastapi import FastAPI

from firststory.web import api, assets, pages
from firststory.web.errors import HANDLED, explain
from firststory.web.guard import Guard
from firststory.web.page_cache import PageCache
from firststory.web.site import Site


def create_app(site: Site) -> FastAPI:
    """An ASGI application. It polls no feeds by itself: `Server` adds that."""
    app = FastAPI(
        title="firststory",
        version="1",
        description="First stories, events and storylines from the monitor's store. Times are in UTC.",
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
    assets.mount(app)
    app.include_router(pages.router)
    app.include_router(api.router)
    return app
