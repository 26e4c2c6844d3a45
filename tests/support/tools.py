"""Marks for tests of tools with I/O, and a small world whose judge makes the calls that its scenario lists."""

import os
import shutil
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import psutil
import pytest

import townsfolk as tf
from townsfolk.judges.tools import Toolbox
from townsfolk.replays.reader import RunFile
from townsfolk.sim import tools
from townsfolk.worlds.tooling import ToolScenario

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
needs_browser = pytest.mark.skipif(
    not (find_spec("playwright") and shutil.which("chromium")), reason="needs Chromium and the extra browser"
)
needs_mcp = pytest.mark.skipif(not find_spec("mcp"), reason="needs the extra mcp")


class Calls(ToolScenario):
    calls: tuple[tuple[str, str, str], ...] = ()
    """Each is a user, the name of a class of call, and the call as JSON."""
    files: dict[str, str] = {}  # noqa: RUF012
    names: tuple[str, ...] = ()
    pages: dict[str, str] = {}  # noqa: RUF012

    @property
    def cast(self):
        return ("Ann", "Bo")

    def outside_tools(self):
        return dict.fromkeys(self.cast, self.names)


class Returned(tf.Event):
    result: tools.ToolResult

    def describe(self):
        return self.result.text


class Caller(tf.Judge):
    def run(self):
        toolbox = Toolbox(self)
        for user in self.settings.cast if self.settings.pages else ():
            toolbox.host(user, [tools.File(path=path, text=text) for path, text in self.settings.pages.items()])
        files = [tools.File(path=path, text=text) for path, text in self.settings.files.items()]
        for user, name, call in self.settings.calls:
            result = yield from toolbox.use(user, getattr(tools, name).model_validate_json(call), files)
            self.tell(Returned(result=result), to=user)


WORLD = tf.World(name="calls", settings=Calls, judge=Caller, always_ends=True)


def settings_for(names, *calls, **settings):
    """A call is Ann's, unless it is given as a pair of a user and a call."""
    pairs = [each if isinstance(each, tuple) else ("Ann", each) for each in calls]
    listed = [[user, type(call).__name__, call.model_dump_json()] for user, call in pairs]
    return {"names": names.split(), "calls": listed, **settings}


def results(run):
    rows = [row for row in RunFile(run.path).events() if row.kind == "returned"]
    return [Returned.model_validate_json(row.data).result for row in rows]


@contextmanager
def own_server(pages=None):
    """A web server of the test's own on loopback, which notes each request. A page `-> URL` is a redirect."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            page = (pages or {}).get(self.path, "hello")
            self.send_response(302 if page.startswith("-> ") else 200)
            self.send_header(*(("Location", page[3:]) if page.startswith("-> ") else ("Content-Type", "text/html")))
            self.end_headers()
            self.wfile.write(page.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def leaving_no_process():
    """Fails if a process that was started inside, however indirectly, is still there. Gives the names of all seen."""
    me, seen, over = psutil.Process(os.getpid()), {}, threading.Event()
    before = set(me.children(recursive=True))

    def watch():
        while not over.wait(0.1):
            for each in set(me.children(recursive=True)) - before:
                seen[each] = _name(each) or seen.get(each)

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield seen.values()
    finally:
        over.set()
        watcher.join()
    deadline = time.monotonic() + 20
    while (left := [name for each in seen if (name := _name(each))]) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not left


def _name(process):
    try:
        return process.name() if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else None
    except psutil.Error:
        return None


def take_tools_away(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("TOWNSFOLK_CHROMIUM", "no-such-browser")
    for module in ("playwright", "mcp", "townsfolk.integrations.tools.browser"):
        monkeypatch.setitem(sys.modules, module, None)
