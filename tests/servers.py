"""A publisher, an alert service and a mail server, on loopback."""

import email
import email.policy
import json
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from xml.sax.saxutils import escape

MORNING = datetime(2026, 3, 9, 8, tzinfo=UTC)


def item(title, text="", *, link=None, guid=None, minute=0, date=None):
    link = link or f"https://news.example/{'-'.join(title.lower().split())}"
    date = date or format_datetime(MORNING + timedelta(minutes=minute))
    fields = {"title": title, "description": text, "link": link, "guid": guid or link, "pubDate": date}
    return "<item>" + "".join(f"<{name}>{escape(value)}</{name}>" for name, value in fields.items()) + "</item>"


def rss(*items):
    head = "<title>News</title><language>en</language>"
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'.encode()


def until(condition):
    """Wait for what another thread does."""
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


class Server:
    """`pages` maps a path to a body, to (status, headers, body), or to a function that is given the handler."""

    def __init__(self, tls=None):
        self.pages, self.requests, self.posted, self.messages = {}, [], [], []
        self.accepting, self.redirect, self.closing = True, "", threading.Event()
        self.status_for = lambda message: 200 if self.accepting else 500
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append((self.path, self.headers))
                page = server.pages.get(self.path.partition("?")[0], (404, {}, b""))
                page = page(self) if callable(page) else page
                if page is not None:
                    self.answer(*((200, {}, page) if isinstance(page, bytes) else page))

            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                server.posted.append(self.path)
                if server.redirect:
                    self.answer(301, {"Location": server.redirect}, b"")
                elif (status := server.status_for(message)) == 200:
                    server.messages.append(message)
                    self.answer(200, {}, b"")
                else:
                    self.answer(status, {}, b"")

            def answer(self, status, headers, body):
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self._http.handle_error = lambda *_: None  # a client that hangs up
        self.host = f"127.0.0.1:{self._http.server_port}"
        self.notify = f"json://{self.host}/alerts"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path):
        return f"http://{self.host}{path}"

    def serve(self, path, page):
        self.pages[path] = page
        return self.url(path)

    def starter_list(self, folder):
        """Write a starter list whose feeds are all on this server."""
        titles = {
            "en/world": "Storm shuts Leixões port",
            "en/science": "Astronomers spot a bright comet",
            "de/general": "Sturm über Kiel",
        }
        lines = ['languages = { en = "English", de = "Deutsch" }']
        for group, title in titles.items():
            url = self.serve(f"/{group}", rss(item(title)))
            lines += [f"[{group.replace('/', '.')}]", f'Paper = "{url}"']
        (path := folder / "starter.toml").write_text("\n".join(lines))
        return path

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class MailServer(ThreadingTCPServer):
    """Enough SMTP to accept mail, which it keeps in `messages`."""

    def __init__(self):
        messages = self.messages = []

        class Handler(StreamRequestHandler):
            def handle(self):
                self.wfile.write(b"220 ready\r\n")
                for command in self.rfile:
                    if command.upper().startswith(b"DATA"):
                        self.wfile.write(b"354 go on\r\n")
                        content = b"".join(iter(self.rfile.readline, b".\r\n"))
                        messages.append(email.message_from_bytes(content, policy=email.policy.default))
                    self.wfile.write(b"221 bye\r\n" if command.upper().startswith(b"QUIT") else b"250 ok\r\n")

        super().__init__(("127.0.0.1", 0), Handler)
        self.notify = f"mailto://127.0.0.1:{self.server_address[1]}?from=news@desk.example&to=reader@desk.example"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
