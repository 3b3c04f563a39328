"""The arithmetic of the scorecard."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from statistics import fmean

from mineyard.core.task import Task
from mineyard.scoring.progress import Inventory, Progress
from mineyard.scoring.scorecard import SCORER_VERSION, Capabilities, Scorecard
from mineyard.scoring.steps import ScoredStep, identity


@dataclass
class _Trials:
    """The times that a dimension was exercised."""

    count: int = 0
    lost_at: list[int] = field(default_factory=list)
    """The numbers of the steps at which it went badly."""

    def add(self, number: int, *, good: bool) -> None:
        self.count += 1
        if not good:
            self.lost_at.append(number)

    @property
    def share(self) -> float:
        return (self.count - len(self.lost_at)) / self.count


class Dimensions:
    """Counts one episode's trials of each dimension step by step, and makes the scorecard.

    No step costs more for having many before it. `start` is what the player had at first.
    """

    def __init__(self, task: Task, start: Inventory) -> None:
        self.progress = Progress(task.milestones, start)
        self._milestones = len(task.milestones)
        self._planning, self._tool_use = _Trials(), _Trials()
        self._adaptation, self._efficiency = _Trials(), _Trials()
        self._tried: set[str] = set()
        self._last: ScoredStep | None = None

    def add(self, move: ScoredStep) -> None:
        premature = self.progress.is_premature(move.products)
        if premature is not None:
            self._planning.add(move.number, good=not premature)
        self.progress.see(move.inventories)
        self._tool_use.add(move.number, good=not move.agent_fault)

        # A fault counts as not adapted to until the next move shows otherwise.
        if self._last and self._last.agent_fault and _is_new_approach(self._last, move):
            self._adaptation.lost_at.pop()
        if move.agent_fault:
            self._adaptation.add(move.number, good=False)

        action = identity(move.action)
        is_loop = action in self._tried and not move.advanced
        self._efficiency.add(move.number, good=not (move.agent_fault or is_loop))
        self._tried.add(action)
        self._last = move

    def scorecard(
        self, *, success: bool, recoveries: Iterable[tuple[int, bool]] = (), with_lost_at: bool = True
    ) -> Scorecard:
        """`recoveries` has, for each disturbance, its step's number and whether it was made good."""
        robustness = _Trials()
        for number, recovered in recoveries:
            robustness.add(number, good=recovered or success)
        trials = {
            "planning": self._planning,
            "tool_use": self._tool_use,
            "adaptation": self._adaptation,
            "robustness": robustness,
            "efficiency": self._efficiency,
        }
        shares = {name: found.share for name, found in trials.items() if found.count}
        achieved = self.progress.achieved
        completion = 1.0 if success else len(achieved) / max(self._milestones, 1)
        if shares:
            conduct = fmean(shares.values())
            score, minebench_score = completion * (1 + conduct) / 2, (completion + conduct) / 2
        else:
            score = minebench_score = completion
        return Scorecard(
            success=success,
            score=_rounded(score),
            minebench_score=_rounded(minebench_score),
            capabilities=Capabilities(
                completion=_rounded(completion),
                **{name: _rounded(shares[name]) if name in shares else None for name in trials},
            ),
            milestones=achieved,
            lost_at={name: list(found.lost_at) for name, found in trials.items()} if with_lost_at else {},
            scorer_version=SCORER_VERSION,
        )


def _is_new_approach(failed: ScoredStep, after: ScoredStep) -> bool:
    return after.action.tool != "stop" and identity(after.action) != identity(failed.action)


def _rounded(share: float) -> float:
    """Three decimals, with ties upward as in MineBench."""
    return float(Decimal(share).quantize(Decimal("0.001"), ROUND_HALF_UP))
