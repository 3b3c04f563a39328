"""List prices, from the data that genai-prices ships. Nothing is fetched."""

from contextlib import suppress
from datetime import UTC, datetime

from mineyard.core.usage import Prices
from mineyard.providers.settings import ModelSettings

_FIELDS = {
    "input_price": "input_mtok",
    "output_price": "output_mtok",
    "cache_read_price": "cache_read_mtok",
    "cache_write_price": "cache_write_mtok",
}
_PRICE_LISTS = {"gemini": "google", "copilot": "github-copilot"}
"""The providers that genai-prices has under another name."""


def can_be_priced(spec: str, chosen: ModelSettings, base_url: str = "") -> bool:
    """Whether a cost can be expected. An Azure deployment may have any name, and tells its model later."""
    provider, _, model = spec.partition("/")
    address = chosen.endpoint.base_url if chosen.endpoint else base_url
    return (
        chosen.input_price is not None or provider == "azure" or bool(list_prices(provider, address, model))
    )


def list_prices(provider: str, base_url: str, model: str, input_tokens: int = 0) -> Prices | None:
    """Today's prices for a request of this size, since some rise with it. None for an unlisted model.

    An address that genai-prices knows, such as Groq's, takes the place of `provider`.
    """
    from genai_prices.data_snapshot import get_snapshot  # slow to load, and most commands need no price
    from genai_prices.types import TieredPrices

    data, price_list = get_snapshot(), _PRICE_LISTS.get(provider, provider)
    with suppress(LookupError):
        price_list = data.find_provider(None, None, base_url).id
    try:
        listed = data.find_provider_model(model, None, price_list, None)[1].get_prices(datetime.now(UTC))
    except LookupError:
        return None
    prices = {}
    for ours, theirs in _FIELDS.items():
        price = getattr(listed, theirs)
        if isinstance(price, TieredPrices):
            price = [price.base, *(tier.price for tier in price.tiers if input_tokens > tier.start)][-1]
        if price is not None:
            prices[ours] = float(price)
    return Prices(**prices) if {"input_price", "output_price"} <= prices.keys() else None
