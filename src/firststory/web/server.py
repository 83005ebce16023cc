"""The poller and the HTTP server in one process, until a signal stops both."""

import socket
import sys
import threading
import traceback
from collections.abc import Callable
from types import FrameType

import uvicorn

from firststory.core.errors import FirstStoryError, Option, OptionError, Remedy
from firststory.monitor.pipeline import TICK, PollReport
from firststory.web.app import create_app
from firststory.web.connections import Listener
from firststory.web.site import Site

GRACE_SECONDS = 10
"""How long a stopping server waits for clients that are still sending or reading."""
RETRY_SECONDS = 60


class Server(uvicorn.Server):
    """It listens from the moment that it is made."""

    def __init__(self, site: Site, port: int) -> None:
        self.site, self._socket = site, _listen(site.access.host, port)
        host, self.port = self._socket.getsockname()[:2]
        host = "localhost" if host in ("0.0.0.0", "::") else host
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}{site.access.root}"
        self._app = create_app(site)
        config = uvicorn.Config(
            self._app,
            log_level="warning",
            access_log=False,  # an address may hold the token, or the key of an Atom feed
            server_header=False,
            proxy_headers=False,
            loop="asyncio",  # uvloop would not accept clients through the listener
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        super().__init__(config)

    def build_routes(self) -> None:
        """Call it before the poller starts: FastAPI changes the warning filters here, which is not thread-safe."""
        self._app.openapi()

    async def on_tick(self, counter: int) -> bool:
        if self._socket.is_full():
            for connection in list(self.server_state.connections):
                connection.shutdown()  # at once if it is idle, and else after its answer
        return await super().on_tick(counter)

    def handle_exit(self, sig: int = 0, frame: FrameType | None = None) -> None:
        """Unlike uvicorn's, this ends the open streams, and leaves no signal to be raised again."""
        self.site.stop.set()
        self.force_exit, self.should_exit = self.should_exit, True

    def serve_until_stopped(self, report: Callable[[PollReport], None] = lambda report: None) -> None:
        """Feeds are polled and alerts sent if the site says so. What was begun is finished before it returns."""
        worker = threading.Thread(target=_run_poller, args=(self.site, report), name="poller")
        worker.start()
        try:
            self.run([self._socket])
        finally:
            self.site.stop.set()
            worker.join()


def _listen(host: str, port: int) -> Listener:
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        remedy = Remedy("Choose another", Option("port", "N"), Option("host", "ADDRESS"))
        raise OptionError(f"cannot listen on {host}, port {port}: {cause}.", remedy) from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or an answer's second packet waits 40 ms
    return Listener(listening)


def _run_poller(site: Site, report: Callable[[PollReport], None]) -> None:
    def note(polled: PollReport) -> None:
        site.poller_error = polled.error
        report(polled)

    while not site.stop.is_set():
        try:
            site.starting = True
            try:
                site.monitor.warm_up()
            finally:
                site.starting = False
            if site.polling:
                site.monitor.run(site.stop, every=site.every, report=note)
            while not site.stop.wait(TICK):
                site.monitor.mend()
            return
        except FirstStoryError as error:
            note(PollReport(error=error.worded(site.server_wording)))
        except Exception as error:
            # The pages stay up and say so. The message is left out, since it may quote an address with a password.
            traceback.print_tb(error.__traceback__, file=sys.stderr)
            note(PollReport(error=f"the poller met a bug ({type(error).__name__}), and will try again in a minute."))
        site.stop.wait(RETRY_SECONDS)
        site.poller_error = ""
