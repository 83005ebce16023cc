"""What `serve` and `demo --serve` share."""

import os
import sys
import threading
from typing import TYPE_CHECKING, Annotated

from typer import Option

from firststory.cli import monitoring as m

if TYPE_CHECKING:
    from firststory.web.site import Site

PORT = 8765
Port = Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="The port to serve on. 0 takes a free one.")]


def run(site: "Site", port: int, *, open_page: bool = False) -> None:
    import webbrowser

    from firststory.web.server import Server

    server = Server(site, port)
    server.build_routes()
    addresses = " and ".join(filter(None, (server.url, site.access.url)))
    m.say(f"Serving {site.monitor.path} at {addresses} (Ctrl-C stops it)")
    if open_page:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.serve_until_stopped(m.report_poll)
    m.say("Stopped.")


def has_a_screen() -> bool:
    """Without one, the only browser would be a text one, which takes over the terminal."""
    is_graphical = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return is_graphical and sys.stderr.isatty()
