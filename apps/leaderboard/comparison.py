"""Two rows of a suite, on the cells that both played."""

from dataclasses import dataclass

import numpy as np

from apps.common.errors import RefusedError
from apps.leaderboard.standings import AgentRow
from apps.leaderboard.tallies import SCORE, SEED, SUCCESS
from apps.runs.models import TaskVersion
from mineyard.scoring.statistics import Difference, Values, paired_difference


@dataclass(frozen=True)
class PairedTask:
    """Two rows' results on one task, over the seeds that both played."""

    version: TaskVersion
    seeds: int
    a_success: float
    b_success: float
    a_score: float
    b_score: float
    a_better: int
    """The seeds on which `a` succeeded more often."""
    b_better: int


@dataclass(frozen=True)
class Comparison:
    """Two rows compared: each task's results, and the differences in success and score."""

    a: AgentRow
    b: AgentRow
    tasks: list[PairedTask]
    success: Difference
    """Of `a` less `b`."""
    score: Difference
    worlds: int
    """How many different seeds the pairs were played on."""

    @property
    def cells(self) -> int:
        return sum(task.seeds for task in self.tasks)

    @property
    def conclusion(self) -> str:
        names = [
            f"{row.agent} v{row.version.number}" if self.a.agent == self.b.agent else row.agent
            for row in (self.a, self.b)
        ]
        for difference, claim in ((self.success, "succeeds more often"), (self.score, "scores higher")):
            if difference.significant:
                ahead, behind = names if difference.mean > 0 else names[::-1]
                caveat = (
                    "" if self.success.significant else " The data cannot tell their success rates apart."
                )
                return f"{ahead} {claim} than {behind}.{caveat}"
        return f"The data cannot tell {names[0]} and {names[1]} apart."


def compare(a: AgentRow, b: AgentRow) -> Comparison:
    """Compares two rows on the task versions and seeds that both played."""
    if a.id == b.id:
        raise RefusedError("b", "Pick two different rows.")
    others = {task.version.pk: task.cells for task in b.tasks}
    tasks: list[PairedTask] = []
    gaps: list[Values] = []
    seeds: set[float] = set()
    for task in a.tasks:
        ours, theirs = task.cells, others.get(task.version.pk, task.cells[:0])
        ours, theirs = (
            ours[np.isin(ours[:, SEED], theirs[:, SEED])],
            theirs[np.isin(theirs[:, SEED], ours[:, SEED])],
        )
        if len(ours):
            gaps.append(ours - theirs)
            seeds.update(ours[:, SEED].tolist())
            tasks.append(_paired(task.version, ours, theirs))
    if not tasks:
        raise RefusedError("b", "These two have no cell of the suite in common.")
    success, score = (paired_difference([gap[:, column] for gap in gaps]) for column in (SUCCESS, SCORE))
    return Comparison(a, b, tasks, success, score, len(seeds))


def _paired(version: TaskVersion, a: Values, b: Values) -> PairedTask:
    return PairedTask(
        version,
        seeds=len(a),
        a_success=float(a[:, SUCCESS].mean()),
        b_success=float(b[:, SUCCESS].mean()),
        a_score=float(a[:, SCORE].mean()),
        b_score=float(b[:, SCORE].mean()),
        a_better=int(np.sum(a[:, SUCCESS] > b[:, SUCCESS])),
        b_better=int(np.sum(a[:, SUCCESS] < b[:, SUCCESS])),
    )
