import os
import select
import socket
import socketserver
import threading

import pytest
from servers import rss

from firststory.monitor.feeds.connections import proxy_for


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def socks(server):
    """A SOCKS5 proxy that leads only to `server`. It counts its connections."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            proxy.connections += 1
            for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):
                self.request.recv(300)
                self.request.sendall(answer)
            with socket.create_connection(server.host.split(":")) as onward:
                other = {onward: self.request, self.request: onward}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.connections = 0
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_feeds_and_alerts_go_through_a_socks_proxy(monitor, server, socks, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{socks.server_address[1]}")
    monkeypatch.setenv("NO_PROXY", "::1/128")
    monitor.feeds.add(server.serve("/feed", rss()))
    assert monitor.poll().feeds[0].outcome == "fetched"
    assert monitor.watches.test(monitor.watches.add(name="Ann", notify=server.notify).id) == []
    assert socks.connections == 2


@pytest.mark.parametrize("proxy", ["ftp://ann:hunter2@{}", "http://ann:hunter2@127.0.0.1:port", "socks4://{}"])
def test_a_proxy_that_cannot_be_used_is_the_feeds_error(monitor, server, monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy.format(server.host))
    monitor.feeds.add(server.serve("/feed", rss()))
    error = monitor.poll().feeds[0].error
    assert ("ALL_PROXY" in error, "hunter2" in error, server.requests) == (True, False, [])


def test_no_proxy_takes_names_addresses_and_networks(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", "::1/128, [fd00::1],10.0.0.0/8,.inside.example,a.example:81,[,")
    direct = ["[::1]:80", "[fd00::1]", "10.1.2.3", "news.inside.example", "a.example:81"]
    assert {proxy_for(f"http://{host}/") for host in direct} == {None}
    assert {proxy_for(f"http://{host}/") for host in ("[::2]", "a.example")} == {"http://proxy.example:3128"}
