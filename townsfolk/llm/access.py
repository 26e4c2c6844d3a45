"""Where a model's requests may go, and with which key."""

import ipaddress
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from townsfolk.errors import BadInput, Stopped
from townsfolk.llm.settings import ModelSettings

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY = "OPENAI_API_KEY"


@dataclass(frozen=True, slots=True)
class Address:
    url: str
    key_variable: str | None

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()

    @property
    def is_openai(self) -> bool:
        """Its regional hosts, such as eu.api.openai.com, count too."""
        return f".{urlsplit(self.url).hostname}".endswith(".api.openai.com")


@dataclass(frozen=True, slots=True)
class Access:
    """What the user has named in this invocation.

    A run file may come from anyone, so an endpoint, a key's variable or a `python:` player that only the file
    names is not used. A scenario that the user runs is the user's own word.
    """

    base_url: str | None = None
    """From `--base-url` or OPENAI_BASE_URL. It stands in for the run's main endpoint."""
    named: frozenset[str] = field(default_factory=frozenset)
    allowed: frozenset[str] = field(default_factory=frozenset)
    """What the user gave to `--allow` itself. An MCP server needs that, even if their own scenario names it."""

    def address(self, settings: ModelSettings, main: ModelSettings) -> Address:
        """OPENAI_API_KEY goes to the main endpoint and to OpenAI, and nowhere else unless it is asked for."""
        is_main = settings.base_url == main.base_url
        url = self.url(settings, main)
        if settings.base_url and url != self.base_url:
            self.require(url, "--base-url" if is_main else "--allow")
        if settings.api_key_env and not (is_main and settings.api_key_env == OPENAI_KEY):
            self.require(settings.api_key_env)
        variable = settings.api_key_env or (OPENAI_KEY if is_main or url == OPENAI_URL else None)
        address = Address(url, variable)
        if not address.key and (url == OPENAI_URL or settings.api_key_env):
            raise Stopped(f"{variable} is not set; set it, or name a local endpoint with --base-url")
        if not (address.key.isascii() and address.key.isprintable()):
            raise Stopped(f"{variable} holds characters that no key has, such as curly quotes; set it again")
        return address

    def url(self, settings: ModelSettings, main: ModelSettings) -> str:
        return (self.base_url if settings.base_url == main.base_url else None) or settings.base_url or OPENAI_URL

    def check_allowed(self, code: Iterable[str]) -> None:
        """Refuse to begin without all the code that will be needed."""
        if missing := [name for name in code if name not in self.named]:
            mend = " ".join(f"--allow {name}" for name in missing)
            raise BadInput(f"the run file asks for {missing[0]}, which you have not named; to use it, add {mend}")

    def require(self, name: str, option: str = "--allow") -> None:
        if name not in self.named:
            raise Stopped(f"the run file asks for {name}, which you have not named; to use it, add {option} {name}")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
