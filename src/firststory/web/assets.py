"""The style sheets, script, fonts and map, at an address that changes with them so that browsers may keep them."""

import mimetypes
from functools import cache
from hashlib import sha256
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from firststory.results import basemap

_FOLDER = Path(__file__).with_name("static")


@cache
def address() -> str:
    contents = b"".join(path.read_bytes() for path in [*sorted(_FOLDER.rglob("*.*")), basemap.OUTLINES])
    return f"/static/{sha256(contents).hexdigest()[:10]}"


def mount(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it text/plain, which a browser will not run
    app.mount(
        address(), StaticFiles(directory=_FOLDER, packages=[("firststory.results", basemap.OUTLINES.parent.name)])
    )
