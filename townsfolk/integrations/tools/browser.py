"""A real browser, through Playwright: one Chromium for a run, and in it a session of its own for each user."""

import asyncio
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass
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
_MILLISECONDS_TO_SETTLE = 3000
_STAY_IN_ONE_TAB = """addEventListener("click", event => event.target.closest("a")?.removeAttribute("target"), true)"""
_REFUSED_FIELDS = """() => [...document.querySelectorAll(":is(input, select, textarea):invalid")]
    .filter(field => field.matches(":user-invalid") || !field.validity.valueMissing)
    .map(field => `${field.labels[0]?.innerText ?? field.name}: ${field.validationMessage} ${field.title}`)"""


class _Refused(Exception):
    """A step that cannot be taken. The message is for the agent."""


@dataclass(slots=True)
class _Session:
    context: playwright.BrowserContext
    page: playwright.Page
    """The tab that the user was last shown, and so the one that their refs belong to."""
    sent: tuple[tuple[str, str], ...] = ()


class Browser:
    def __init__(self, settings: BrowserSettings) -> None:
        self._settings = settings
        self._starting = asyncio.Lock()
        self._resources = AsyncExitStack()
        self._server = self._resources.enter_context(closing(SiteServer()))
        self._chromium: playwright.Browser | None = None
        self._sessions: dict[str, _Session] = {}

    async def browse(self, user: str, step: Browse, pages: Iterable[File]) -> ToolResult:
        """Take a step in the user's session, with the judge's `pages` on offer."""
        self._server.pages.update((page.path, page.text) for page in pages)
        if not (step.open or user in self._sessions):
            return ToolResult(
                text=f"No page is open, since the browser is newly started. {self._advice()}", failed=True
            )
        # A start that is broken off would leave processes that nothing knows of.
        chromium = await asyncio.shield(self._start())
        session = self._sessions.get(user) or await self._new_session(chromium, user)
        session.sent, problem, shown = (), "", ""
        try:
            async with asyncio.timeout(3 * self._settings.seconds):
                try:
                    await self._act(session.page, step)
                except (playwright.Error, _Refused) as error:
                    problem = self._explained(error)
                session.page = session.context.pages[-1] if session.context.pages else await session.context.new_page()
                await self._settle(session.page)
                shown = await _shown(session.page, step.start)
        except (playwright.Error, TimeoutError):
            await self.end_session(user)
            problem = f"{problem} The page does not respond, and has been closed."
        if not chromium.is_connected():
            raise Stopped("the browser has quit; resume the run to start another")
        return ToolResult(text=encodable(f"{problem}\n{shown}".strip()), failed=bool(problem), sent=session.sent)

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
            with suppress(playwright.Error):
                await session.context.close()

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

    async def _new_session(self, chromium: playwright.Browser, user: str) -> _Session:
        def note_form(request: playwright.Request) -> None:
            if request.method == "POST" and urlsplit(request.url).netloc in self._server.hosts:
                session.sent = tuple(parse_qsl(request.post_data or "", keep_blank_values=True))

        context = await chromium.new_context(accept_downloads=False, locale="en-US")
        context.set_default_timeout(1000 * self._settings.seconds)
        await context.add_init_script(_STAY_IN_ONE_TAB)
        session = self._sessions[user] = _Session(context, await context.new_page())
        context.on("request", note_form)
        return session

    async def _act(self, page: playwright.Page, step: Browse) -> None:
        if step.open:
            await page.goto(self._address(step.open))
        for entry in step.fill:
            await _fill(await _element(page, entry.ref), entry)
        if step.click:
            await (await _element(page, step.click)).click()
        if step.press:
            await page.locator(":focus, body").last.press(step.press)

    async def _settle(self, page: playwright.Page) -> None:
        """Give the page time to load. The judge's own pages fetch nothing more by script, and others' may."""
        is_own = urlsplit(page.url).netloc in self._server.hosts
        with suppress(playwright.TimeoutError):
            await page.wait_for_load_state("load" if is_own else "networkidle", timeout=_MILLISECONDS_TO_SETTLE)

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
        labels = await field.evaluate("field => [...field.options].map(option => option.label)")
        options = [each.strip().casefold() for each in labels]
        if text.strip().casefold() not in options:
            raise _Refused(f"{entry.ref} has no option {text!r:.80}.")
        await field.select_option(index=options.index(text.strip().casefold()))
    else:
        await field.fill(text)


async def _shown(page: playwright.Page, start: int) -> str:
    """The page as a screen reader would give it, with what it says of the fields that it refuses."""
    if page.url.startswith("chrome-error:"):
        return "No page could be loaded."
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
