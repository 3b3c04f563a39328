"""The items, blocks and entities of Minecraft 1.20.1."""

from dataclasses import dataclass

from mineyard.rules.files import read_rules


@dataclass(frozen=True)
class Item:
    """An item's stack size, durability and food value."""

    name: str
    stack: int
    durability: int | None = None
    food: int | None = None
    saturation: float | None = None


@dataclass(frozen=True)
class Block:
    """A block's hardness, and what it drops to which tools."""

    name: str
    hardness: float | None
    """None if it cannot be dug."""
    solid: bool
    tools: list[str]
    """It drops only to one of these; to anything if empty."""
    drops: list[str]


_REGISTRY = read_rules("registry")

ITEMS: dict[str, Item] = {row["name"]: Item(**row) for row in _REGISTRY["items"] if row["name"] != "air"}
BLOCKS: dict[str, Block] = {row["name"]: Block(**row) for row in _REGISTRY["blocks"]}
ENTITIES: dict[str, str] = {row["name"]: row["type"] for row in _REGISTRY["entities"]}
"""Each entity's type, such as `animal` or `hostile`."""
_NOT_MOBS = ("other", "projectile", "player", "living")
MOB_NAMES = frozenset(name for name, kind in ENTITIES.items() if kind not in _NOT_MOBS)
FOODS: dict[str, int] = {item.name: item.food for item in ITEMS.values() if item.food}
"""The food points that each food restores."""
