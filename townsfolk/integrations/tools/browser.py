"""A real browser, through Playwright: one Chromium for a run, and in it a session of its own for each user."""

import asyncio
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from playwright import async_api as playwright

from townsfolk.errors import Stopped
from townsfolk.integrations.tools.sites import CLOSED, SiteServer
from townsfolk.sim.tools import LONGEST_RESULT, Browse, Entry, File, ToolResult
from townsfolk.text.words import encodable, one_line
from townsfolk.worlds.tooling import BrowserSettings

VARIABLE = "TOWNSFOLK_CHROMIUM"
"""Names the browser's program, where it is not on the PATH."""

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_MEND = f"install Chromium (sudo apt install chromium, or: playwright install chromium), or name it in {VARIABLE}"
_LONGEST_PAGE = LONGEST_RESULT - 1500
_REFUSED_FIELDS = """() => [...document.querySelectorAll(":is(input, select, textarea):user-invalid")].map(
    field => `${field.labels[0]?.innerText ?? field.name}: ${field.validationMessage} ${field.title}`)"""


class _Refused(Exception):
    """A step that cannot be taken. The message is for the agent."""


class Browser:
    def __init__(self, settings: BrowserSettings) -> None:
        self._settings = settings
        self._starting = asyncio.Lock()
        self._resources = AsyncExitStack()
        self._server = self._resources.enter_context(closing(SiteServer()))
        self._chromium: playwright.Browser | None = None
        self._sessions: dict[str, playwright.BrowserContext] = {}
        self._sent: dict[str, tuple[tuple[str, str], ...]] = {}

    async def browse(self, user: str, step: Browse, pages: Iterable[File]) -> ToolResult:
        """Take a step in the user's session, with the judge's `pages` on offer."""
        self._server.pages.update((page.path, page.text) for page in pages)
        if not (step.open or user in self._sessions):
            return ToolResult(
                text=f"No page is open, and what was filled in before is gone. {self._advice()}", failed=True
            )
        # A start that is broken off would leave processes that nothing knows of.
        chromium = await asyncio.shield(self._start())
        problem = page = ""
        try:
            async with asyncio.timeout(3 * self._settings.seconds):
                session = await self._session(chromium, user)
                try:
                    await self._act(session, step)
                except (playwright.Error, _Refused) as error:
                    problem = self._explained(error)
                page = await _shown(session.pages[-1], step.start) if session.pages else ""
        except (playwright.Error, TimeoutError):
            problem = problem or "The page does not respond. Look again, or open another."
        if not chromium.is_connected():
            raise Stopped("the browser has quit; resume the run to start another")
        text = encodable(f"{problem}\n{page}".strip())
        return ToolResult(text=text, failed=bool(problem), sent=self._sent.pop(user, ()))

    async def check_installed(self) -> None:
        """Raise `Stopped` if there is no Chromium: none of the system's, and none that Playwright has installed."""
        if not (program := _program()):
            async with playwright.async_playwright() as driver:
                program = driver.chromium.executable_path
        if not shutil.which(program):
            raise Stopped(f"the tool browse finds no browser at {program}; {_MEND}")

    async def _start(self) -> playwright.Browser:
        async with self._starting:
            if self._chromium is None:
                driver = await self._resources.enter_async_context(playwright.async_playwright())
                try:
                    self._chromium = await driver.chromium.launch(
                        executable_path=_program(),
                        args=self._confinement(),
                        # Chromium has no sandbox of its own for root.
                        chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                        handle_sigint=False,
                    )
                except playwright.Error as error:
                    raise Stopped(f"the browser did not start ({_first_line(error)}); {_MEND}") from None
                self._resources.push_async_callback(self._chromium.close)
            return self._chromium

    async def end_session(self, user: str) -> None:
        if session := self._sessions.pop(user, None):
            await session.close()

    async def close(self) -> None:
        async with self._starting:
            await self._resources.aclose()

    def _confinement(self) -> list[str]:
        """Chromium's options that send all to our proxy, loopback included, but for the scenario's sites."""
        direct = [
            each.netloc if each.port is not None else f"{each.netloc}:{443 if each.scheme == 'https' else 80}"
            for each in map(urlsplit, self._settings.sites)
        ]
        return [
            f"--proxy-server=http://127.0.0.1:{self._server.server_port}",
            f"--proxy-bypass-list={';'.join(['<-loopback>', *direct])}",
            "--webrtc-ip-handling-policy=disable_non_proxied_udp",
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
            "--disable-quic",
        ]

    async def _session(self, chromium: playwright.Browser, user: str) -> playwright.BrowserContext:
        if user not in self._sessions:
            self._sessions[user] = await chromium.new_context(accept_downloads=False, locale="en-US")
            self._sessions[user].set_default_timeout(1000 * self._settings.seconds)
            self._sessions[user].on("request", partial(self._note_form, user))
        return self._sessions[user]

    def _note_form(self, user: str, request: playwright.Request) -> None:
        if request.method == "POST" and urlsplit(request.url).netloc in self._server.hosts:
            self._sent[user] = tuple(parse_qsl(request.post_data or "", keep_blank_values=True))

    async def _act(self, session: playwright.BrowserContext, step: Browse) -> None:
        page = session.pages[-1] if session.pages else await session.new_page()
        if step.open:
            await page.goto(self._address(step.open))
            if step.fill or step.click:
                await page.aria_snapshot(mode="ai")  # It gives the elements their refs.
        for entry in step.fill:
            await _fill(await _element(page, entry.ref), entry)
        if step.click:
            await (await _element(page, step.click)).click()
        if step.press:
            await page.locator(":focus, body").last.press(step.press)
        await session.pages[-1].wait_for_load_state()

    def _address(self, typed: str) -> str:
        """Only the web is opened, and never a file or the browser's own pages."""
        if not re.match(r"https?://", address := typed.strip(), re.IGNORECASE):
            raise _Refused(f"An address begins with http:// or https://. {self._advice()}")
        return address

    def _explained(self, error: Exception) -> str:
        if "ERR_TUNNEL_CONNECTION_FAILED" in str(error):
            return f"{CLOSED} {self._advice()}"
        return f"The step was not finished: {_first_line(error)}"

    def _advice(self) -> str:
        sites = [*self._settings.sites, *(f"http://{host}/" for host in self._server.hosts)]
        return f"Open one of: {', '.join(sites):.400}"


def _program() -> str | None:
    named = os.environ.get(VARIABLE, "").strip()
    return next(filter(None, map(shutil.which, [named] if named else _PROGRAMS)), named or None)


async def _element(page: playwright.Page, ref: str) -> playwright.Locator:
    if named := re.fullmatch(r"\[?(?:ref=)?([a-z0-9]+)\]?", ref.strip()):
        with suppress(playwright.Error):
            if await (element := page.locator(f"aria-ref={named[1]}")).count():
                return element
    raise _Refused(f"The page has no ref {ref!r:.40}.")


async def _fill(field: playwright.Locator, entry: Entry) -> None:
    kind, text = await field.evaluate("field => field.type"), entry.text
    if kind in ("checkbox", "radio"):
        if (answer := text.strip().lower()) not in ("yes", "no", "true", "false"):
            raise _Refused(f"{entry.ref} is ticked with yes, or cleared with no.")
        await field.set_checked(answer in ("yes", "true"))
    elif kind in ("select-one", "select-multiple"):
        options = [each.strip().casefold() for each in await field.locator("option").all_text_contents()]
        if text.strip().casefold() not in options:
            raise _Refused(f"{entry.ref} has no option {text!r:.80}.")
        await field.select_option(index=options.index(text.strip().casefold()))
    else:
        await field.fill(text)


async def _shown(page: playwright.Page, start: int) -> str:
    """The page as a screen reader would give it, with what it says of the fields that it refuses."""
    text = (await page.aria_snapshot(mode="ai")).replace(" [cursor=pointer]", "")
    lines = [f"Address: {page.url:.300}"]
    if refused := await page.evaluate(_REFUSED_FIELDS):
        lines.append(f"The page refuses: {one_line(' | '.join(map(str, refused))):.600}")
    end = start + _LONGEST_PAGE
    lines.append(text[start:end])
    if end < len(text):
        lines.append(f"[The page has {len(text):,} characters. For more, browse with start = {end}.]")
    return "\n".join(lines)


def _first_line(error: Exception) -> str:
    return one_line(str(error).partition("\n")[0])[:300]
