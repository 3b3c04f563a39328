from collections.abc import Mapping, Sequence

from django import template

from mineyard.core.usage import dollars

register = template.Library()

MISSING = "\N{EN DASH}"


@register.filter
def score(value: float | None) -> str:
    return MISSING if value is None else f"{value:.2f}"


@register.filter
def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    rounded = f"{share:.0%}"
    if 0 < share < 1:
        return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded)
    return rounded


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def few(names: Sequence[object], shown: int = 3) -> str:
    rest = len(names) - shown
    return ", ".join(map(str, names[:shown])) + (f" and {rest} more" if rest > 0 else "")


@register.filter
def money(amount: float | None, at_least: bool = False) -> str:
    return MISSING if amount is None else f"{'at least ' * at_least}{dollars(amount)}"


@register.filter
def pairs(mapping: Mapping[str, object]) -> list[tuple[str, object]]:
    """In a template, `mapping.items` would read a user's key named items."""
    return list(mapping.items())
