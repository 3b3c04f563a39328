"""The reward, by part. It is read off an episode's record, whichever world filled that in."""

import json
from pathlib import Path

import numpy as np

from mineyard.rules.tech_tree import TECH_TREE
from mineyard.sim.compiling import Array, Struct, compiled
from mineyard.sim.layout import tables as t
from mineyard.sim.layout.facts import BIOMES, STRUCTURES
from mineyard.sim.layout.records import DIED, OK, WON
from mineyard.skills.table import SKILLS

PARTS = ("tech_tree", "success", "time", "failure", "structure", "biome", "wood_scarce")
TECH, SUCCESS, TIME, FAILURE, STRUCTURE, BIOME, WOOD_SCARCE = range(len(PARTS))

_DATA = json.loads((Path(__file__).parent / "data" / "rewards.json").read_text(encoding="utf-8"))
_SUCCESS, _PER_SECOND, _FAILED, _DEATH = (
    float(_DATA[key]) for key in ("success", "per_game_second", "failed_skill", "death")
)


def _bits(names: list[str] | tuple[str, ...], among: tuple[str, ...]) -> int:
    return sum(1 << among.index(name) for name in names)


# Gates come after every node that they wait for.
_NODES = sorted(TECH_TREE.values(), key=lambda node: bool(node.all_of))
_NODE_FACT = np.array([t.RESOURCES[node.resource] for node in _NODES if node.resource])
_NODE_NEEDS = np.array([_bits(node.all_of, tuple(other.id for other in _NODES)) for node in _NODES])
_NODE_REWARD = np.array([node.reward for node in _NODES])

_SHORTCUT = np.array([_DATA["structures"].get(name, 0.0) for name in STRUCTURES])
_WITH_LOOT = _bits(tuple(_DATA["structures"]), STRUCTURES)
_BONUS_SKILL = np.array([SKILLS[row["skill"]].id for row in _DATA["biomes"]])
_BONUS_BIOMES = np.array([_bits(row["in"], BIOMES) for row in _DATA["biomes"]])
_BONUS = np.array([row["reward"] for row in _DATA["biomes"]])
_FIRST_BIOME_BONUS = len(STRUCTURES)
_FELLING = SKILLS[_DATA["wood_scarce"]["skill"]].id
_TREELESS = _bits(_DATA["wood_scarce"]["in"], BIOMES)
_SCARCE, _SCARCE_WITH_LOOT = _DATA["wood_scarce"]["reward"], _DATA["wood_scarce"]["with_loot_near"]


@compiled
def pay_nodes(s: Struct) -> float:
    """Marks the tech tree's newly reached nodes as paid, and gives their reward."""
    reached = s.nodes_paid
    for node in range(len(_NODE_FACT)):
        reached |= int(s.facts[_NODE_FACT[node]] > 0) << node
    if reached == s.nodes_paid:
        return 0.0
    reward = 0.0
    for node in range(len(_NODE_REWARD)):
        if _NODE_NEEDS[node] and reached & _NODE_NEEDS[node] == _NODE_NEEDS[node]:
            reached |= 1 << node
        if (reached & ~s.nodes_paid) >> node & 1:
            reward += _NODE_REWARD[node]
    s.nodes_paid = reached
    return reward


@compiled
def _first_time(s: Struct, bonus: int) -> bool:
    first = not s.bonuses_paid >> bonus & 1
    s.bonuses_paid |= 1 << bonus
    return first


@compiled
def reward(s: Struct, skill: int, shaped: bool, parts: Array) -> None:
    """Fills `parts` for the skill that has just run. `shaped` adds the three parts that need the context."""
    parts[TECH] = 0.0 if s.status == DIED else pay_nodes(s)
    parts[SUCCESS] = _SUCCESS * (s.status == WON)
    parts[TIME] = _PER_SECOND * s.took
    parts[FAILURE] = _FAILED * (s.result != OK) + _DEATH * (s.status == DIED)
    parts[STRUCTURE] = parts[BIOME] = parts[WOOD_SCARCE] = 0.0
    if not shaped:
        return
    if s.just_looted >= 0 and _first_time(s, s.just_looted):
        parts[STRUCTURE] = _SHORTCUT[s.just_looted]
    biome = 1 << s.began_in if s.began_in >= 0 else 0
    for row in range(len(_BONUS)):
        earned = skill == _BONUS_SKILL[row] and s.result == OK and biome & _BONUS_BIOMES[row]
        if earned and _first_time(s, _FIRST_BIOME_BONUS + row):
            parts[BIOME] = _BONUS[row]
    if skill == _FELLING and biome & _TREELESS:
        parts[WOOD_SCARCE] = _SCARCE_WITH_LOOT if s.nearby & _WITH_LOOT else _SCARCE
