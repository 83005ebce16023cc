"""`firststory demo`."""

import sys
from typing import Annotated

import typer

from firststory.cli import options, serving
from firststory.cli.remedies import on_command_line
from firststory.core.errors import OptionError

ORDER = 0
app = typer.Typer()
NOTICE = (
    "A demo with invented news, dated March 2026. The places are real; the happenings, people and publishers are not. "
    "Your changes last until it stops."
)


@app.command()
def demo(
    output: options.Output = None,
    serve: Annotated[bool, typer.Option("--serve", help="Read it in the web app, from a temporary store.")] = False,
    port: serving.Port = serving.PORT,
    token: serving.Token = "",
    no_token: serving.NoToken = False,
) -> None:
    """Find the events in a bundled sample of invented news, offline."""
    if serve:
        if output:
            raise OptionError("--serve shows pages and writes no records. Leave out either it or -o.")
        _serve(port, token, no_token)
        return
    from firststory import sample
    from firststory.cli.detecting import run_detector
    from firststory.detection.detector import Detector

    print("A sample of invented news: the places are real, the happenings and people are not.\n", file=sys.stderr)
    run_detector(Detector(), options.story_batches([sample.PATH]), output)
    print("\nNow try your own stories: firststory detect FILE", file=sys.stderr)


def _serve(port: int, token: str, no_token: bool) -> None:
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from firststory import sample
    from firststory.monitor import Monitor
    from firststory.web.access import Access
    from firststory.web.site import Site

    with TemporaryDirectory(prefix="firststory-demo-") as folder, Monitor(Path(folder, "demo.db")) as monitor:
        access = Access(token=serving.token_for(monitor.path, token, no_token))
        monitor.watches.add(place="Portugal")
        monitor.watches.add(subject="shipping", label="Ports and shipping")
        monitor.ingest(sample.PATH, alerts=True)
        site = Site(monitor, access, notice=NOTICE, polling=True, server_wording=on_command_line)
        serving.run(site, port, own_token=bool(token), open_page=serving.has_a_screen())
