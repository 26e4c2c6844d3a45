"""The two ways to run a player's coroutine: at once, or on the one background event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")


def run_now(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never waits, with no event loop."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        result: T = stop.value
        return result
    coroutine.close()
    raise RuntimeError("a player waited for I/O; set needs_io = True on its class")


def result_of(future: Future[T]) -> T:
    """Wait for a future in short spells, because Windows delivers no Ctrl-C during a long one."""
    while not future.done():
        wait([future], timeout=0.25)
    return future.result()


async def on_daemon_thread(function: Callable[[], T]) -> T:
    """Call a function that may never return. Unlike with `asyncio.to_thread`, Python can exit meanwhile."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def call() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return await asyncio.wrap_future(future)


class BackgroundLoop:
    """An event loop on a thread of its own, so that the caller may be inside another, as in a notebook."""

    def __init__(self) -> None:
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None

    @property
    def started(self) -> bool:
        return self._running is not None

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        if self._running is None:
            loop = asyncio.new_event_loop()
            self._running = loop, threading.Thread(target=loop.run_forever, name="townsfolk", daemon=True)
            self._running[1].start()
        return asyncio.run_coroutine_threadsafe(coroutine, self._running[0])

    def close(self) -> None:
        """Cancel whatever is still running, and end the thread."""
        if self._running is None:
            return
        loop, thread = self._running
        result_of(self.submit(_cancel_others()))
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
        self._running = None


async def _cancel_others() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_asyncgens()
