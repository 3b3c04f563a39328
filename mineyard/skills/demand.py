"""How much of each resource the rest of a plan needs. A plan itself names no amounts."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from mineyard import rules
from mineyard.rules.crafting import Ingredient
from mineyard.rules.methods import Method
from mineyard.rules.resources import count_resources, resource_of
from mineyard.skills.table import BUILDING_BLOCKS, SKILLS, Skill, methods_of

REPEATABLE = ("gather", "craft", "smelt", "hunt", "sequence")
FUELS = {"coal": "coal", "planks": "oak_planks", "wood_log": "oak_log"}
"""An item of each resource that burns, the first preferred."""
FURNACE_LOAD = SKILLS["smelt_iron"].amount


def yields(skill: Skill) -> set[str]:
    """The resources for whose sake the skill is repeated."""
    if skill.procedure not in REPEATABLE:
        return set()
    own = {resource_of(method.item) for method in skill.methods if method.makes >= 1}
    return own.union(*(yields(SKILLS[part]) for part in skill.parts))


def parts_of(skill: Skill) -> list[Skill]:
    """The skills that a macro is made of, or else the skill itself."""
    return [SKILLS[part] for part in skill.parts] or [skill]


def demand(plan: Sequence[Skill], goal: Mapping[str, int], owned: Mapping[str, int]) -> Counter[str]:
    """What must be held, by resource, after the plan's first step and before the others."""
    held = count_resources(owned)
    needed = count_resources(goal)
    for index in range(len(plan) - 1, 0, -1):
        earlier = set().union(*(yields(skill) for skill in plan[:index]))
        _Step(needed, held, earlier).undo(plan[index])
    return needed


class _Step:
    """Turns what is needed after a step into what is needed before it."""

    def __init__(self, needed: Counter[str], held: Counter[str], earlier: set[str]) -> None:
        self._needed = needed
        self._held = held
        self._earlier = earlier

    def undo(self, skill: Skill) -> None:
        if skill.parts:
            self._undo_macro(parts_of(skill)[::-1])
        elif skill.procedure in ("craft", "smelt"):
            self._undo_making(skill.methods, 1)
        elif skill.procedure in ("door", "use") and skill.items:
            if not any(self._held[resource_of(item)] for item in skill.items):
                self._undo_making(methods_of("craft", skill.items), 1)
        elif skill.procedure == "enclose":
            self._need(Ingredient(BUILDING_BLOCKS, skill.amount), 1)
        elif skill.procedure == "place":
            self._need(Ingredient(skill.items, 1), 1)
        else:
            for resource in yields(skill):
                del self._needed[resource]

    def _undo_macro(self, parts: list[Skill]) -> None:
        """Each call runs every part, so the part that takes most calls sets the least for all."""
        calls = 1
        for _ in range(2):
            trial = _Step(self._needed.copy(), self._held, self._earlier)
            calls = max(math.ceil(trial._undo_making(part.methods, calls) / part.amount) for part in parts)
        for part in parts:
            self._undo_making(
                part.methods, calls if part.amount == 1 and not rules.armor_slot(part.items[0]) else 1
            )

    def _undo_making(self, methods: tuple[Method, ...], least: int) -> int:
        method = next((m for m in methods if all(map(self._in_prospect, m.takes))), methods[0])
        product = resource_of(method.item)
        # What is held now serves the first step that could make more, which may be an earlier one.
        in_hand = 0 if product in self._earlier else self._held[product]
        batches = max(least, math.ceil((self._needed.pop(product, 0) - in_hand) / method.makes))
        for part in method.takes:
            self._need(part, batches)
        if method.kind == "smelt":
            self._need_fuel(batches)
        return batches

    def _need_fuel(self, items: int) -> None:
        """Each call lights its own fire, and wastes what is left of it."""
        loads, rest = divmod(items, FURNACE_LOAD)
        for name, fuel in FUELS.items():
            count = loads * rules.fuel_needed(fuel, FURNACE_LOAD) + rules.fuel_needed(fuel, rest)
            if name in self._earlier or self._held[name] >= count:
                self._needed[name] += count
                return

    def _in_prospect(self, part: Ingredient) -> bool:
        resources = {resource_of(option) for option in part.options}
        return bool(resources & self._earlier) or sum(self._held[name] for name in resources) >= part.count

    def _need(self, part: Ingredient, times: int) -> None:
        resources = [resource_of(option) for option in part.options]
        self._needed[next((name for name in resources if name in self._earlier), resources[0])] += (
            part.count * times
        )
