"""What tokens cost, and how many a text is likely to be."""

from functools import cache

from townsfolk.llm.settings import ModelSettings, Price

_BYTES_PER_TOKEN = 4
# Small enough to stay in the lowest tier of a price that rises with the prompt's length.
_SAMPLE = 1000


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // _BYTES_PER_TOKEN)


def cost_of(settings: ModelSettings, input_tokens: int, output_tokens: int) -> float | None:
    """US dollars, with no discount for caching; None if the model's price is unknown."""
    price = settings.price or _list_price(settings.model or "")
    return None if price is None else (input_tokens * price.input + output_tokens * price.output) / 1e6


@cache
def _list_price(model: str) -> Price | None:
    """From the price list that ships inside `genai-prices`. Nothing is fetched."""
    from genai_prices import Usage, calc_price

    try:
        quote = calc_price(Usage(input_tokens=_SAMPLE, output_tokens=_SAMPLE), model)
    except LookupError:
        return None
    return Price(input=float(quote.input_price) * 1e6 / _SAMPLE, output=float(quote.output_price) * 1e6 / _SAMPLE)
