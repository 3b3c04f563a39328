"""Scores the result files of MineBench afresh. Their own scorecards are ignored."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from pydantic import BaseModel, Field, JsonValue, NonNegativeInt

from mineyard._util.jsonfiles import FileError, quote
from mineyard._util.validation import validate
from mineyard.core.actions import Action
from mineyard.core.observation import Position
from mineyard.core.state import State
from mineyard.core.task import Task
from mineyard.scoring.dimensions import Dimensions
from mineyard.scoring.progress import Inventory
from mineyard.scoring.scorecard import Scorecard
from mineyard.scoring.steps import ScoredStep, tool_products
from mineyard.tasks import find_bundled

# These files have no typed outcomes, so the message has to tell whose fault a failure was.
_WORLD_FAULT = re.compile(
    "no open spot|no path|couldn'?t reach|could not reach|too long|timed out|timeout|stuck|goalchanged"
    "|unreachable|no .{0,200}nearby|none nearby|not found nearby",
    re.IGNORECASE,
)
_MAX_MESSAGE_LENGTH = 2000


class _Snapshot(BaseModel):
    inventory: dict[str, NonNegativeInt] = Field(default_factory=dict)


class _Action(BaseModel):
    tool: str
    args: dict[str, JsonValue] | None = None


class _Step(BaseModel):
    observation: _Snapshot
    action: _Action | None = None
    result: JsonValue = None
    ok: bool | None = None


class Run(BaseModel):
    """What the scorer needs of one recorded run."""

    task_id: str
    model: str = ""
    ended_reason: str | None = None
    steps: list[_Step]
    final_state: _Snapshot | None = None


class _Result(BaseModel):
    trace: Run


def is_result(data: object) -> bool:
    """Whether parsed JSON is a MineBench result file, and not one of Mineyard's traces."""
    return isinstance(data, dict) and "trace" in data and "format_version" not in data


def parse_result(data: object, source: str) -> Run:
    """Reads the run in a parsed MineBench result file. Raises `FileError`, which names `source`."""
    return validate(_Result, data, source).trace


def task_of(run: Run, source: str, chosen: Task | None = None) -> Task:
    """The chosen task, or else the bundled one of the run's id, if the run records enough to judge it."""
    task = chosen or find_bundled(run.task_id)
    if task is None:
        cause = f"No bundled task is named {quote(run.task_id)}. Give its file with --task."
        raise FileError(source, [f"trace.task_id: {cause}"])
    keys = (
        {key for rule in task.success.branches() for key, value in rule if value} if task.success else set()
    )
    if unrecorded := sorted(keys - {"inventory", "any_of"}):
        cause = f"Only the inventories of a MineBench result are read, and {task.id} needs {unrecorded[0]}."
        raise FileError(source, [cause])
    return task


def score_run(run: Run, task: Task) -> Scorecard:
    """Scores a MineBench run against a task, from the inventories that it recorded."""
    inventories = [step.observation.inventory for step in run.steps]
    inventories.append(run.final_state.inventory if run.final_state else {})
    states = (State(position=Position(x=0, y=0, z=0), inventory=inventory) for inventory in inventories)
    success = task.success is not None and any(map(task.success.holds, states))
    # A step without an action is no move, but what was held after it counts from then on.
    acting = [index for index, step in enumerate(run.steps) if step.action] + [len(run.steps)]
    start: Counter[str] = Counter()
    for inventory in inventories[: acting[0] + 1]:
        start |= Counter(inventory)
    dimensions = Dimensions(task, start)
    for move in _moves(run, task, inventories, acting):
        dimensions.add(move)
    return dimensions.scorecard(success=success)


def _moves(
    run: Run, task: Task, inventories: list[dict[str, int]], acting: list[int]
) -> Iterator[ScoredStep]:
    for index, following in pairwise(acting):
        step = run.steps[index]
        assert step.action is not None
        action = Action(tool=step.action.tool, args=step.action.args or {})
        yield ScoredStep(
            number=index + 1,
            action=action,
            agent_fault=step.ok is False and not _WORLD_FAULT.search(str(step.result)[:_MAX_MESSAGE_LENGTH]),
            advanced=_gained(task, inventories[index], inventories[index + 1]),
            products=tool_products(action),
            inventories=inventories[index + 1 : following + 1],
        )


def _gained(task: Task, before: Inventory, after: Inventory) -> bool:
    if task.milestones:
        return any(node.held(after) > node.held(before) for node in task.milestones)
    return any(count > before.get(item, 0) for item, count in after.items())
