"""Taking things from the world: blocks, mobs and chests."""

from mineyard.core.actions import Outcome
from mineyard.skills.context import Routine, SkillContext, done, not_found
from mineyard.skills.mask import obstacle
from mineyard.skills.procedures.making import hold_or_craft
from mineyard.skills.procedures.travelling import CHESTS_SHOW_WITHIN, chest_of, go_to, landmark_for
from mineyard.skills.table import Skill

_MAX_FAILURES = 2
# A vein is not worth leaving for the next one; a further call does that.
_SAME_PATCH = 12


def gather(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Mines up to `skill.amount` of the skill's blocks: the nearest, and then those close by."""
    outcome = not_found(skill.blocks[0])
    gathered = failures = 0
    while gathered < skill.amount and failures < _MAX_FAILURES and not obstacle(skill, context.seen):
        found = context.seen.nearest(*skill.blocks)
        if found is None or found.distance > (min(_SAME_PATCH, skill.range) if gathered else skill.range):
            break
        outcome = yield from context.do("", "mine_block", block_type=found.name)
        gathered += outcome.ok
        failures += not outcome.ok
    return done(f"Broke {gathered} blocks.") if gathered else outcome


def hunt(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Kills the nearest of the skill's mobs."""
    mob = next((mob for mob in context.seen.mobs if mob.name in skill.mobs), None)
    if mob is None:
        return not_found(" or ".join(skill.mobs))
    return (yield from context.do("", "attack_entity", entity_type=mob.name))


def use(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Right-clicks a mob with the skill's item, or up to `skill.amount` of the skill's blocks."""
    if skill.mobs:
        if not any(mob.name in skill.mobs for mob in context.seen.mobs):
            return not_found(skill.mobs[0])
        if not (outcome := (yield from hold_or_craft(context, skill.items))).ok:
            return outcome
        return (yield from context.do("", "use_item", item=skill.items[0], entity_type=skill.mobs[0]))
    outcomes = [not_found(skill.blocks[0])]
    while len(outcomes) <= skill.amount and (found := context.seen.nearest(*skill.blocks)):
        outcomes.append((yield from context.do("", "use_item", block_type=found.name)))
    return next((outcome for outcome in outcomes if outcome.ok), outcomes[-1])


def loot(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Empties up to `skill.amount` chests of the skill's structure, or else of the nearest one."""
    landmark = landmark_for(context, skill.structures, or_any=True)
    if landmark is None:
        return not_found("structure")
    if chest_of(context, landmark) is None and landmark.distance > CHESTS_SHOW_WITHIN:
        yield from go_to(context, landmark)
    outcomes = [not_found(f"unopened chest of the {landmark.name}")]
    while len(outcomes) <= skill.amount and (chest := chest_of(context, landmark)):
        outcomes.append((yield from context.do("", "take_from_chest", x=chest.x, y=chest.y, z=chest.z)))
    if emptied := sum(outcome.ok for outcome in outcomes):
        return Outcome.of(
            "ok", f"Emptied {emptied} chests of the {landmark.name}.", {"structure": landmark.name}
        )
    return outcomes[-1]


def disarm(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Mines a trap's pressure plate, and goes to the structure first if none is in range."""
    if not context.seen.nearest(*skill.blocks) and (temple := landmark_for(context, skill.structures)):
        yield from go_to(context, temple)
    plate = context.seen.nearest(*skill.blocks)
    if plate is None:
        return not_found("armed trap")
    return (yield from context.do("", "mine_block", block_type=plate.name, x=plate.x, y=plate.y, z=plate.z))
