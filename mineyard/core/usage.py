"""Tokens, prices and their totals. Money is in US dollars."""

import math
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field, NonNegativeInt

from mineyard._util.records import Record

Price = Annotated[float, Field(ge=0, le=1_000_000)]


class Tokens(Record):
    """What one request used."""

    input: NonNegativeInt = 0
    output: NonNegativeInt = 0
    cache_read: NonNegativeInt = 0
    """A part of `input`, as is `cache_write`."""
    cache_write: NonNegativeInt = 0


class Prices(Record):
    """US dollars for a million tokens."""

    input_price: Price | None = Field(
        None, description="US dollars for a million input tokens. If unset, the model's list price."
    )
    output_price: Price | None = Field(None, description="For a million output tokens, reasoning included.")
    cache_read_price: Price | None = Field(
        None, description="For a million input tokens read from the cache. If unset, the input price."
    )
    cache_write_price: Price | None = Field(
        None, description="For a million input tokens written to the cache. If unset, the input price."
    )

    def cost_of(self, tokens: Tokens) -> float | None:
        """None without an input and an output price."""
        if self.input_price is None or self.output_price is None:
            return None
        parts = (
            (max(0, tokens.input - tokens.cache_read - tokens.cache_write), self.input_price),
            (tokens.cache_read, self.cache_read_price),
            (tokens.cache_write, self.cache_write_price),
            (tokens.output, self.output_price),
        )
        return sum(count * (self.input_price if price is None else price) for count, price in parts) / 1e6


class ServedModel(Record):
    """A model that answered in an episode, and how its answers were priced."""

    snapshot: str = Field(max_length=200)
    """As the server named it, such as `gpt-5.5-2026-04-23`. Empty if it named none."""
    api: str = Field(max_length=40)
    prices: Prices | None = None


class Usage(Record):
    """The total of some requests. Totals add with `+`. None means that no request had the figure."""

    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cost: Annotated[float, Field(ge=0)] | None = None
    tokens_at_least: bool = False
    """Some request had no token count, so the true total may be higher."""
    cost_at_least: bool = False

    @classmethod
    def of(cls, tokens: Tokens | None, prices: Prices | None) -> "Usage":
        """Of one request."""
        if tokens is None:
            return UNKNOWN_USAGE
        cost = prices.cost_of(tokens) if prices else None
        return cls(
            input_tokens=tokens.input, output_tokens=tokens.output, cost=cost, cost_at_least=cost is None
        )

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        return sum(parts, cls())

    def __add__(self, other: "Usage") -> "Usage":
        sums = {
            name: None if ours is None and theirs is None else (ours or 0) + (theirs or 0)
            for name in ("input_tokens", "output_tokens", "cost")
            for ours, theirs in [(getattr(self, name), getattr(other, name))]
        }
        flags = {
            "tokens_at_least": self.tokens_at_least or other.tokens_at_least,
            "cost_at_least": self.cost_at_least or other.cost_at_least,
        }
        return self.model_copy(update=sums | flags)

    @property
    def tokens(self) -> int | None:
        return None if self.input_tokens is None else self.input_tokens + (self.output_tokens or 0)


UNKNOWN_USAGE = Usage(tokens_at_least=True, cost_at_least=True)
"""Of a request that may have been billed, and came with no count."""


def dollars(amount: float) -> str:
    """Formats an amount: with cents from $1, and below that to three digits, as in `$0.0000412`."""
    if amount >= 1 or amount <= 0:
        return f"${amount:,.2f}"
    digits = f"{amount:.{2 - math.floor(math.log10(amount))}f}".rstrip("0")
    return f"${digits.ljust(4, '0')}"
