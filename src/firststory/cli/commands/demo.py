import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Option

import firststory
from firststory.cli import options
from firststory.cli.commands.detect import run_detector
from firststory.cli.commands.serve import PORT, NoToken, Port, Token, run_server, token_for
from firststory.cli.options import Inputs
from firststory.cli.remedies import on_command_line
from firststory.core.errors import OptionError

app = typer.Typer()
NOTICE = (
    "A demo with invented news, dated March 2026. The places are real; the happenings, people and publishers are not. "
    "Your changes last until it stops."
)


@app.command()
def demo(
    output: options.Output = None,
    serve: Annotated[bool, Option("--serve", help="Read it in the web app, from a temporary store.")] = False,
    port: Port = PORT,
    token: Token = "",
    no_token: NoToken = False,
) -> None:
    """Find the events in a bundled sample of invented news, offline."""
    if serve:
        if output:
            raise OptionError("--serve shows pages and writes no records. Leave out either it or -o.")
        _serve(port, token, no_token)
        return

    print("A sample of invented news: the places are real, the happenings and people are not.\n", file=sys.stderr)
    run_detector(firststory.Detector(), Inputs(files=[firststory.sample.PATH]).batches(), output)
    print("\nNow try your own stories: firststory detect FILE", file=sys.stderr)


def _serve(port: int, token: str, no_token: bool) -> None:
    from firststory.monitor import Monitor
    from firststory.web.access import Access
    from firststory.web.site import Site

    with TemporaryDirectory(prefix="firststory-demo-") as folder, Monitor(Path(folder, "demo.db")) as monitor:
        access = Access(token=token_for(monitor.path, token, no_token))
        monitor.watches.add(place="Portugal")
        monitor.watches.add(subject="shipping", label="Ports and shipping")
        monitor.ingest(firststory.sample.PATH, alerts=True)
        site = Site(monitor, access, notice=NOTICE, polling=True, server_wording=on_command_line)
        run_server(site, port, own_token=bool(token), open_page=_has_a_screen())


def _has_a_screen() -> bool:
    """Without one, the only browser would be a text one, which takes over the terminal."""
    is_graphical = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return is_graphical and sys.stderr.isatty()
