"""Scores a trace on six dimensions. See `docs/concepts/scoring.md`."""

from mineyard.scoring.progress import achieved_milestones
from mineyard.scoring.scorecard import SCORER_VERSION, Capabilities, Scorecard
from mineyard.scoring.traces import RunningScore, score_trace

__all__ = [
    "SCORER_VERSION",
    "Capabilities",
    "RunningScore",
    "Scorecard",
    "achieved_milestones",
    "score_trace",
]
