import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer
from typer import Option

from firststory.cli.output import say
from firststory.cli.remedies import on_command_line
from firststory.cli.store import Db, Every, interval_of, open_store, report_poll

if TYPE_CHECKING:
    from firststory.web.site import Site

app = typer.Typer()

PORT = 8765
Port = Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="The port to serve on. 0 takes a free one.")]
Token = Annotated[
    str,
    Option(
        "--token",
        metavar="SECRET",
        envvar="FIRSTSTORY_TOKEN",
        help="A token of your own. Set the variable: other users can see a command line.",
        show_default=False,
    ),
]
NoToken = Annotated[
    bool, Option("--no-token", help="Ask for no token. Every user of this machine can then read and change the store.")
]


@app.command()
def serve(
    db: Db = None,
    port: Port = PORT,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    token: Token = "",
    no_token: NoToken = False,
    url: Annotated[
        str, Option(metavar="ADDRESS", help="Where readers find it, as behind a proxy: https://example.org/news.")
    ] = "",
    poll: Annotated[bool, Option(help="Poll the feeds and send the alerts.")] = True,
    every: Every = "15m",
    open_page: Annotated[bool, Option("--open", help="Open it in your browser, logged in.")] = False,
) -> None:
    """Run the web app, its API and the poller."""
    from firststory.web.access import Access
    from firststory.web.site import Site

    interval = interval_of(every)
    with open_store(db, create=True, keeps_running=True) as monitor:
        access = Access(host, token_for(monitor.path, token, no_token), url)
        site = Site(monitor, access, polling=poll, every=interval, server_wording=on_command_line)
        run_server(site, port, own_token=bool(token), open_page=open_page)


def token_for(store: Path, given: str, no_token: bool) -> str:
    from firststory.web.access import stored_token

    return "" if no_token else given or stored_token(store)


def run_server(site: "Site", port: int, *, own_token: bool, open_page: bool) -> None:
    """A token of the user's own is never printed, since a service's output goes to a log."""
    from firststory.web.access import token_file
    from firststory.web.server import Server

    server, token = Server(site, port), site.access.token
    server.build_routes()
    login = f"/?{urlencode({'token': token})}" if token else ""
    links = [url.rstrip("/") + ("" if own_token else login) for url in (server.url, site.access.url) if url]
    say(f"Serving {site.monitor.path} at {' and '.join(links)} (Ctrl-C stops it)")
    if not token:
        say("It asks for no token, so every user of this machine can read and change the store.")
    elif not own_token:
        say(f"The link logs you in, so keep it private. Scripts find its token in {token_file(site.monitor.path)}")
    with _opened_in_browser(server.url + login) if open_page else nullcontext():
        server.serve_until_stopped(report_poll)
    say("Stopped.")


@contextmanager
def _opened_in_browser(link: str) -> Iterator[None]:
    """Through a page in a private folder, because every user can see the browser's command line."""
    with TemporaryDirectory(prefix="firststory-open-") as folder:
        page = Path(folder, "open.html")
        page.touch(0o600)
        page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(link)}">', encoding="utf-8")
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
