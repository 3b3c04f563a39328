"""Every way to come by an item, in one form, for whatever plans backward from a goal."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from mineyard.rules.crafting import Ingredient, recipes_for, smelting_inputs
from mineyard.rules.registry import BLOCKS, ITEMS
from mineyard.rules.resources import matching
from mineyard.rules.sources import blocks_dropping, mobs_dropping

FUELS = matching(("coal", "charcoal", "*_planks", "*_log"), ITEMS)
"""What skills and the expert burn, the first preferred."""
PICKAXES = tuple(BLOCKS["stone"].tools)


@dataclass(frozen=True)
class Method:
    """One way to get an item: what it acts on, takes and needs, and how much it gives."""

    kind: Literal["mine", "hunt", "use", "craft", "smelt"]
    item: str
    makes: float
    """The mean yield of doing it once."""
    source: str | None = None
    """The block or mob that it acts on."""
    takes: tuple[Ingredient, ...] = ()
    tools: tuple[str, ...] = ()
    """One of these must be held. The cheapest comes first."""
    station: str | None = None

    def times_possible(self, inventory: Mapping[str, int], most: int) -> int:
        """As far as the ingredients go."""
        return min([most, *(part.held(inventory) // part.count for part in self.takes)])


_BY_USE = (
    Method("use", "mushroom_stew", 1, "mooshroom", (Ingredient(("bowl",), 1),)),
    Method("use", "milk_bucket", 1, "cow", (Ingredient(("bucket",), 1),)),
    Method("use", "sweet_berries", 2, "sweet_berry_bush"),
)


@cache
def methods_for(item: str) -> tuple[Method, ...]:
    """Every way to get an item: by using, mining, hunting, crafting and smelting, in that order."""
    return (
        *(method for method in _BY_USE if method.item == item),
        *(
            Method("mine", item, drop.mean, block, tools=tuple(BLOCKS[block].tools))
            for block, drop in blocks_dropping(item).items()
        ),
        *(Method("hunt", item, drop.mean, mob) for mob, drop in mobs_dropping(item).items()),
        *(
            Method(
                "craft",
                item,
                r.count,
                takes=r.ingredients,
                station="crafting_table" if r.needs_table else None,
            )
            for r in recipes_for(item)
        ),
        *(
            Method("smelt", item, 1, takes=(Ingredient((source,), 1),), station="furnace")
            for source in smelting_inputs(item)
            # Melting tools down is no way to plan.
            if not ITEMS[source].durability
        ),
    )
