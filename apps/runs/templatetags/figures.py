from collections.abc import Mapping, Sequence

from django import template

from mineyard.core.usage import dollars

register = template.Library()

MISSING = "\N{EN DASH}"


@register.filter
def score(value: float | None) -> str:
    """A score with two decimals, or a dash for None."""
    return MISSING if value is None else f"{value:.2f}"


@register.filter
def percent(share: float) -> str:
    """A share as a whole percentage. Only all is 100%, and only none is 0%."""
    rounded = f"{share:.0%}"
    if 0 < share < 1:
        return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded)
    return rounded


@register.filter
def words(name: str) -> str:
    """A name with spaces for its underscores."""
    return name.replace("_", " ")


@register.filter
def few(names: Sequence[object], shown: int = 3) -> str:
    """The first names, and how many more there are: `a, b, c and 4 more`."""
    rest = len(names) - shown
    return ", ".join(map(str, names[:shown])) + (f" and {rest} more" if rest > 0 else "")


@register.filter
def money(amount: float | None, at_least: bool = False) -> str:
    """An amount in dollars, or a dash for None. `at_least` marks a lower bound."""
    return MISSING if amount is None else f"{'at least ' * at_least}{dollars(amount)}"


@register.filter
def pairs(mapping: Mapping[str, object]) -> list[tuple[str, object]]:
    """A mapping's items. In a template, `mapping.items` would read a user's key named items."""
    return list(mapping.items())
