"""An A2A agent on loopback, written from the protocol's JSON, which notes what it is sent and can misbehave."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Http(NamedTuple):
    """A response that is not JSON-RPC's. With no status, the connection is dropped."""

    status: int | None
    body: str = ""
    headers: tuple = ()


def legal(view):
    options = view["ask"]["options"] if view["ask"] else {}
    return {"words": "Good evening.", **{name: values[0] for name, values in options.items()}}


def parts(content):
    return [{"text": content} if isinstance(content, str) else {"data": content}]


def message(content, **fields):
    return {"message": {"messageId": "m", "role": "ROLE_AGENT", "parts": parts(content), **fields}}


def task(state, *, says=None, artifacts=()):
    status = {"state": f"TASK_STATE_{state}", **(message(says) if says else {})}
    made = [{"artifactId": str(at), "parts": parts(each)} for at, each in enumerate(artifacts)]
    return {"task": {"id": "t", "status": status, "artifacts": made}}


def error(code, words):
    return Http(200, json.dumps({"jsonrpc": "2.0", "id": "1", "error": {"code": code, "message": words}}))


class Stranger(ThreadingHTTPServer):
    """`reply(view)` and `poll(view)` may return a result or an `Http` in place of a legal answer."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, reply=None, poll=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.poll = reply, poll
        self.url = self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.modes = ["text/plain", "application/json"]
        self.player = f"a2a:{self.url}"
        self.messages, self.views, self.methods, self.bodies, self.tokens = [], [], [], [], set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def respond(self, method, params):
        self.methods.append(method)
        if method != "SendMessage":
            result = self.poll(self.views[-1])
            return result if isinstance(result, Http) else result["task"]
        self.messages.append(params["message"])
        self.views.append(view := params["message"]["parts"][-1].get("data"))
        return (self.reply and self.reply(view)) or message(legal(view))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        interface = {"url": self.server.endpoint, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
        card = {"name": "A", "supportedInterfaces": [interface], "defaultInputModes": self.server.modes}
        found = self.path == "/.well-known/agent-card.json"
        self._send(Http(200, json.dumps(card)) if found else Http(404))

    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        body = json.loads(self.server.bodies[-1])
        result = self.server.respond(body["method"], body["params"])
        if not isinstance(result, Http):
            result = Http(200, json.dumps({"jsonrpc": "2.0", "id": body["id"], "result": result}))
        self._send(result)

    def _send(self, response):
        self.server.tokens.add(self.headers["Authorization"])
        if response.status is None:
            self.close_connection = True
            return
        self.send_response(response.status)
        for name, value in (*response.headers, ("Content-Length", len(content := response.body.encode()))):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
