"""Samples from episodes."""

from collections.abc import Iterable
from itertools import groupby

from mineyard._util.jsonfiles import storable
from mineyard.core.trace import Step, Trace
from mineyard.datasets.goals import task_named
from mineyard.datasets.samples import Query, Sample, SampleId
from mineyard.datasets.vocabulary import MAX_NAME_LENGTH, MAX_PLAN_STEPS, Plan
from mineyard.errors import InputError
from mineyard.skills.demand import REPEATABLE
from mineyard.skills.table import SKILLS, find_skill

_MAX_TEXT_LENGTH = 4000


def plan_of(steps: Iterable[Step]) -> Plan:
    """The skills that succeeded. Calls in a row are one step where a plan's executor would repeat it."""
    names = [skill.name for step in steps if step.outcome.ok and (skill := find_skill(step.action.tool))]
    return tuple(
        step
        for name, calls in groupby(names)
        for step in ([name] if SKILLS[name].procedure in (*REPEATABLE, "explore") else calls)
    )


def sample_from_trace(trace: Trace, id: SampleId) -> Sample:
    """Makes a sample of an episode that was won with skills.

    The state is what the agent saw first. Whether the context matters is left open.
    """
    played, task = trace.provenance, task_named(trace.task.id)
    if trace.ended_reason != "success" or not trace.steps:
        raise InputError("Only an episode that succeeded, in one step or more, can be a sample.")
    if played.actions != "skills":
        raise InputError("This episode is made of tools, and a path is made of skills. Play with skills.")
    if task is None or task.success != trace.task.success:
        raise InputError(
            f"A sample names a bundled task, and none has the id and the goal of {trace.task.id}."
        )
    if len(plan := plan_of(trace.steps)) > MAX_PLAN_STEPS:
        raise InputError(f"This episode comes to {len(plan)} steps, and a path may have {MAX_PLAN_STEPS}.")
    thoughts = " ".join(
        thought for thought, _ in groupby(step.thought.strip() for step in trace.steps) if thought
    )
    episode = {"world": played.world, "seed": played.seed, "digest": trace.digest}
    return Sample.answering(
        Query.observed(trace.task.id, trace.steps[0].observation),
        plan,
        id=id,
        reasoning_text=storable(thoughts, _MAX_TEXT_LENGTH),
        source=storable(f"episode:{played.agent}", MAX_NAME_LENGTH),
        extra={"episode": episode},
    )
