"""The game rules of Minecraft 1.20.1."""

from collections.abc import Iterator

from mineyard._util.jsonfiles import Place, quote
from mineyard._util.suggestions import did_you_mean
from mineyard.core.minecraft_versions import DEFAULT_RULES

_TYPES = {name: type(default) for name, default in DEFAULT_RULES.items()}
_LARGEST = 65536


def gamerule_problems(gamerules: dict[str, object]) -> Iterator[tuple[Place, str]]:
    """Yields the place and the cause for each game rule that is unknown or has a wrong value."""
    for name, value in gamerules.items():
        if name not in _TYPES:
            yield [name], f"Unknown game rule {quote(name)}.{did_you_mean(name, _TYPES)}"
        elif _TYPES[name] is bool and type(value) is not bool:
            yield [name], f"Expected true or false, not {quote(value)}."
        elif _TYPES[name] is int and not (type(value) is int and 0 <= value <= _LARGEST):
            yield [name], f"Expected a whole number from 0 to {_LARGEST}, not {quote(value)}."
