"""The general procedures that skills are made of. Each runs only where the mask allows its skill."""

from collections.abc import Callable

from mineyard.core.actions import Outcome
from mineyard.skills.context import Routine, SkillContext, done
from mineyard.skills.mask import obstacle, parts_to_run
from mineyard.skills.procedures import building, gathering, making, travelling, upkeep
from mineyard.skills.table import Skill


def run_skill(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Runs a skill's procedure, or returns at once with the reason why it cannot start."""
    return obstacle(skill, context.seen) or (yield from _PROCEDURES[skill.procedure](context, skill))


def _sequence(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    ran = []
    for part in parts_to_run(skill, context.seen):
        if not obstacle(part, context.seen):
            if not (outcome := (yield from run_skill(context, part))).ok:
                return outcome
            ran.append(part.name)
    return done(f"Did {', '.join(ran)}.")


_PROCEDURES: dict[str, Callable[[SkillContext, Skill], Routine[Outcome]]] = {
    "ascend": travelling.ascend,
    "cave": travelling.cave,
    "craft": making.craft,
    "descend": travelling.descend,
    "disarm": gathering.disarm,
    "discard": upkeep.discard,
    "door": making.door,
    "eat": upkeep.eat,
    "enclose": building.enclose,
    "explore": travelling.explore,
    "gather": gathering.gather,
    "hunt": gathering.hunt,
    "loot": gathering.loot,
    "place": building.place,
    "seek": travelling.seek,
    "sequence": _sequence,
    "smelt": making.smelt,
    "use": gathering.use,
    "visit": travelling.visit,
    "wait": upkeep.wait,
}
