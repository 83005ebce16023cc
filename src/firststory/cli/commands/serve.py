"""`firststory serve`."""

from typing import Annotated

import typer
from typer import Option

from firststory.cli import serving
from firststory.cli import store as m
from firststory.cli.remedies import on_command_line

ORDER = 90
app = typer.Typer()


@app.command()
def serve(
    db: m.Db = None,
    port: serving.Port = serving.PORT,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    token: serving.Token = "",
    no_token: serving.NoToken = False,
    url: Annotated[
        str, Option(metavar="ADDRESS", help="Where readers find it, as behind a proxy: https://example.org/news.")
    ] = "",
    poll: Annotated[bool, Option(help="Poll the feeds and send the alerts.")] = True,
    every: m.Every = "15m",
    open_page: Annotated[bool, Option("--open", help="Open it in your browser, logged in.")] = False,
) -> None:
    """Run the web app, its API and the poller."""
    from firststory.web.access import Access
    from firststory.web.site import Site

    interval = m.interval(every)
    with m.opened(db, create=True) as monitor:
        access = Access(host, serving.token_for(monitor.path, token, no_token), url)
        site = Site(monitor, access, polling=poll, every=interval, server_wording=on_command_line)
        serving.run(site, port, own_token=bool(token), open_page=open_page)
