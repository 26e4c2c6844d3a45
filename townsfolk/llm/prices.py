"""What tokens cost, and how many a text is likely to be."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from townsfolk.llm.settings import ModelSettings

_BYTES_PER_TOKEN = 4
# Small enough to stay in the lowest tier of a price that rises with the prompt's length.
_SAMPLE = 1000


class Tokens(NamedTuple):
    input: int
    output: int
    cache_read: int = 0
    cache_written: int = 0
    """Both are among the input."""


class _Rates(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_written: float


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // _BYTES_PER_TOKEN)


def cost_of(
    settings: ModelSettings, input_tokens: int, output_tokens: int, cache_read: int = 0, cache_written: int = 0
) -> float | None:
    """US dollars; None if the model's price is unknown. A price that the user sets holds for cached tokens too."""
    if price := settings.price:
        return (input_tokens * price.input + output_tokens * price.output) / 1e6
    if (rates := _list_rates(settings.model or "")) is None:
        return None
    counts = input_tokens - cache_read - cache_written, output_tokens, cache_read, cache_written
    return sum(count * rate for count, rate in zip(counts, rates, strict=True)) / 1e6


@cache
def _list_rates(model: str) -> _Rates | None:
    """From the price list that ships inside `genai-prices`. Nothing is fetched."""
    from genai_prices import Usage, calc_price

    samples = (
        Usage(input_tokens=_SAMPLE),
        Usage(output_tokens=_SAMPLE),
        Usage(input_tokens=_SAMPLE, cache_read_tokens=_SAMPLE),
        Usage(input_tokens=_SAMPLE, cache_write_tokens=_SAMPLE),
    )
    # The list cannot tell the provider from the names of OpenAI's embedding models.
    for provider in (None, "openai"):
        with suppress(LookupError):
            quotes = [calc_price(sample, model, provider_id=provider) for sample in samples]
            return _Rates(*(float(quote.input_price + quote.output_price) * 1e6 / _SAMPLE for quote in quotes))
    return None
