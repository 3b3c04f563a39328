"""How often the dataset checker agrees with the embedded pair, on as many failing paths as working ones.

python -m benchmarks.checker DATASET [--paths 40] [--seed 0]

The pair is set up as the sample says, and plays the path to its end with the live plan executor.
"""

import argparse
import random
from pathlib import Path

from mineyard.core.actions import Action, Outcome
from mineyard.core.task import Setup, Task
from mineyard.core.world import World
from mineyard.datasets.files import read_dataset
from mineyard.datasets.goals import head_start, task_named
from mineyard.datasets.samples import Query, Sample
from mineyard.episodes.opening import open_world
from mineyard.planning.execution import execute
from mineyard.rules import STRUCTURES
from mineyard.skills.executor import PlanExecutor
from mineyard.skills.session import SkillSession
from mineyard.skills.table import SKILLS


def staged(query: Query) -> Task:
    task = task_named(query.task, head_start(query))
    assert task is not None
    start = {
        "biome": query.biome,
        "structures": [name for name in query.structures if name in STRUCTURES],
        "y_level": query.y_level,
        "health": round(query.health),
        "give": [{"item": item, "count": count} for item, count in query.inventory],
    }
    return task.model_copy(update={"setup": Setup.model_validate(task.setup.model_dump() | start)})


def play(world: World, sample: Sample, seed: int) -> str | None:
    """Why the path did not work on the pair; None if it did."""
    task = staged(sample.query)
    assert task.success is not None
    session = SkillSession(world.begin(task, seed))
    executor = PlanExecutor([SKILLS[step] for step in sample.plan], task.success)
    won, calls = task.success.holds(session.state()), 0
    last: Outcome | None = None
    while skill := executor.next_skill(session.observe(), last):
        if not won and calls == task.max_skill_steps:
            return "It ran out of calls."
        last, calls = session.perform(Action(tool=skill.name)).outcome, calls + 1
        if (state := session.state()).deaths:
            return f"The bot died in {skill.name}."
        won = won or task.success.holds(state)
    if executor.failure:
        return f"Step {executor.position + 1}, {sample.plan[executor.position]}: {executor.failure.message}"
    return None if won else "The goal was not reached."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--paths", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    samples = [
        s for s in read_dataset(options.dataset) if SKILLS.keys() >= set(s.plan) and task_named(s.task)
    ]
    random.Random(options.seed).shuffle(samples)
    half = options.paths // 2
    agreed = {True: 0, False: 0}
    played = dict(agreed)
    with open_world() as world:
        for sample in samples:
            verdict = execute(sample.query, sample.plan)
            # A path that needs luck is expected to do what is likelier.
            expected = verdict.chance >= 0.5
            if played[expected] < half:
                flaw = play(world, sample, options.seed * options.paths + sum(played.values()))
                played[expected] += 1
                agreed[expected] += expected == (flaw is None)
                mark = "agree" if expected == (flaw is None) else "DIFFER"
                said = verdict.failure.message if verdict.failure else "It works."
                print(
                    f"{mark} {sample.id} checker {verdict.chance:.2f} {said} | pair: {flaw or 'It works.'}",
                    flush=True,
                )
    for expected, name in ((True, "working"), (False, "failing")):
        print(f"{name} paths: {agreed[expected]} of {played[expected]}")
    print(f"agreement: {sum(agreed.values()) / sum(played.values()):.1%}")


if __name__ == "__main__":
    main()
