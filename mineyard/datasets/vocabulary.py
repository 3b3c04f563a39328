"""The names that a dataset uses."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from mineyard import rules
from mineyard.skills.table import find_skill
from mineyard.tasks import find_bundled

Plan = tuple[str, ...]
"""Names of skills, with no amounts."""

TASKS = (
    *("obtain_wooden_pickaxe", "obtain_stone_pickaxe", "obtain_iron_pickaxe", "obtain_diamond_pickaxe"),
    *("obtain_diamond", "obtain_gold", "obtain_armor", "obtain_iron_armor", "obtain_food"),
    *("craft_furnace", "smelt_iron", "build_shelter", "explore_cave"),
)
NO_STRUCTURE = "none"
BIOMES = tuple(rules.BIOMES)
STRUCTURES = (NO_STRUCTURE, *rules.STRUCTURES)
TIMES = ("day", "dusk", "night", "dawn")
MAX_PLAN_STEPS = 200
MAX_NAME_LENGTH = 200


@lru_cache(maxsize=4096)
def tidy_name(text: str) -> str:
    """Normalises a name as people write it: `minecraft:Oak-Log` becomes `oak_log`."""
    name = rules.normalise_name(unicodedata.normalize("NFKC", text).replace("-", " ")).rstrip(".")
    return name if name == text else tidy_name(name)


@lru_cache(maxsize=4096)
def canonical_step(name: str) -> str:
    """The skill's own name for an alias. An unknown name stays."""
    skill = find_skill(name)
    return skill.name if skill else name


def canonical_plan(names: Iterable[str]) -> Plan:
    """The steps with each alias replaced by its skill's own name."""
    return tuple(map(canonical_step, names))


@lru_cache(maxsize=1024)
def canonical_task(name: str) -> str:
    """A task's name in datasets: `iron_pickaxe` is `obtain_iron_pickaxe`. Any other name stays."""
    task = find_bundled(name)
    return next((other for other in (task.id, *task.aliases) if other in TASKS), task.id) if task else name
