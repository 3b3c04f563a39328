"""The skill mask and success rules, as conditions on facts. Tests hold them to their Python originals."""

from mineyard import rules
from mineyard.core.task.success import Rule
from mineyard.errors import InputError
from mineyard.rules.constants import MAX_FOOD
from mineyard.rules.methods import FUELS, PICKAXES, Method
from mineyard.sim.layout import facts
from mineyard.sim.layout.facts import ALWAYS, INDEX, UNBOUNDED, Bound, Condition, both, total
from mineyard.skills.executor import is_beyond_skills
from mineyard.skills.mask import LEVEL_SLACK, UNDERGROUND, fuel_capacity
from mineyard.skills.table import BUILDING_BLOCKS, SKILLS, Skill, methods_of

BURNABLE = tuple(fuel for fuel in FUELS if fuel_capacity(fuel, {fuel: 1}))

RULE_KEYS = frozenset(
    {"inventory", "worn", "owned", "killed_entity", "survived", "sheltered", "reached", "any_of"}
    | {"stored", "killed_player"}  # No skill brings these about, so a rule with one is never won.
)
"""The keys of a success rule that `is_won` takes into account."""


def _any_of(items: tuple[str, ...], count: int = 1) -> Condition:
    return [[Bound(total(items), count)]] if items else ALWAYS


def can_start(skill: Skill) -> Condition:
    """The condition under which the mask allows a skill."""
    match skill.procedure:
        case "gather" if skill.level is not None:
            return both(_any_of(skill.methods[0].tools), [[Bound(facts.Y, -UNBOUNDED, skill.level)]])
        case "gather":
            return _any_of(skill.methods[0].tools)
        case "craft" | "smelt":
            return _can_make(skill.methods)
        case "use" | "door" if skill.items:
            return _any_of(skill.items) + _can_make(methods_of("craft", skill.items))
        case "place":
            return _any_of(skill.items)
        case "enclose":
            return _any_of(BUILDING_BLOCKS, skill.amount)
        case "eat":
            return both(_any_of(tuple(rules.FOODS)), [[Bound(facts.FOOD, 0, MAX_FOOD - 1)]])
        case "descend" if skill.level is not None:
            return both(_any_of(PICKAXES), [[Bound(facts.Y, skill.level + LEVEL_SLACK + 1)]])
        case "ascend":
            return [[Bound(facts.DEPTH, UNDERGROUND)]]
        case "discard":
            return [[Bound(facts.SLOTS, skill.amount)]]
        case "sequence":
            return [bounds for part in skill.parts for bounds in runs_in_macro(SKILLS[part])]
    return ALWAYS


def runs_in_macro(part: Skill) -> Condition:
    """The condition under which a macro runs this part: it can start, and makes no armour twice."""
    lacking = [Bound(facts.owned([item]), 0, 0) for item in part.items if rules.armor_slot(item)]
    return both(can_start(part), [lacking])


def _can_make(methods: tuple[Method, ...]) -> Condition:
    # Ways that each take one thing, such as the many kinds of log, are checked as one.
    if all([part.count for part in method.takes] == [1] for method in methods):
        ways = _any_of(tuple(option for method in methods for option in method.takes[0].options))
    else:
        ways = [[Bound(total(part.options), part.count) for part in method.takes] for method in methods]
    if station := methods[0].station:
        ways = both(ways, _any_of((station, facts.standing(station))))
    return both(ways, _any_of(BURNABLE)) if methods[0].kind == "smelt" else ways


def is_won(rule: Rule) -> Condition:
    """The condition under which a rule holds, without the ways to win that no skill can bring about.

    It raises `InputError` for a rule that uses a key outside `RULE_KEYS`.
    """
    _refuse_unknown_keys(rule)
    if is_beyond_skills(rule):
        return []
    bounds = [
        *(Bound(INDEX[item], count) for item, count in rule.inventory.items()),
        *(Bound(INDEX[facts.worn(item)], count) for item, count in rule.worn.items()),
        *(Bound(facts.owned([item]), count) for item, count in rule.owned.items()),
        *(Bound(INDEX[facts.killed(mob)], count) for mob, count in rule.killed_entity.items()),
        *([Bound(facts.DAWNS)] if rule.survived else []),
        *([Bound(facts.SHELTERED)] if rule.sheltered else []),
        *([Bound(INDEX[facts.at(rule.reached)])] if isinstance(rule.reached, str) else []),
    ]
    if not rule.any_of:
        return [bounds]
    return both([bounds], [way for branch in rule.any_of for way in is_won(branch)])


def _refuse_unknown_keys(rule: Rule) -> None:
    """A key that was ignored would count as met, and the task as won without it."""
    used = {key for branch in rule.branches() for key in branch.model_dump(exclude_defaults=True)}
    if unknown := sorted(used - RULE_KEYS):
        raise InputError(f"The simulator cannot judge a success rule that has {', '.join(unknown)}.")
