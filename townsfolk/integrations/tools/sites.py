"""The browser's proxy, on loopback. It serves the judge's own pages, and passes nothing on.

Every request goes to it but those for the sites that the scenario names. So redirects, scripts and the browser's own
background traffic are all kept to those sites.
"""

import mimetypes
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

CLOSED = "That site is closed to this browser."


class SiteServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages: dict[str, str] = {}
        """Texts by host and path, such as `north.test/index.html`."""
        threading.Thread(target=self.serve_forever, args=[0.05], name="sites", daemon=True).start()

    @property
    def hosts(self) -> list[str]:
        return sorted({path.partition("/")[0] for path in list(self.pages)})

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that is closed hangs up in the middle of a request."""


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        path = address.netloc + unquote(address.path) + ("index.html" if address.path.endswith("/") else "")
        if path in self.server.pages:
            self._send(HTTPStatus.OK, mimetypes.guess_type(path)[0] or "text/html", self.server.pages[path])
        elif address.netloc in self.server.hosts:
            self._send(HTTPStatus.NOT_FOUND, "text/plain", "There is no such page.")
        else:
            self._send(HTTPStatus.FORBIDDEN, "text/plain", CLOSED)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        """The run file is the log."""

    def _send(self, status: HTTPStatus, media_type: str, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body := text.encode())))
        self.end_headers()
        self.wfile.write(body)
