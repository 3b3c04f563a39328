from mineyard._util.records import Record

SCORER_VERSION = 1
"""Raise it whenever a stored trace would score differently."""


class Capabilities(Record):
    """The six dimensions, as shares of 1. None means that the episode never exercised one."""

    completion: float
    planning: float | None
    tool_use: float | None
    adaptation: float | None
    robustness: float | None
    efficiency: float | None


class Scorecard(Record):
    """An episode's scores: success, the overall score, the six dimensions and the milestones."""

    success: bool
    score: float
    minebench_score: float
    capabilities: Capabilities
    milestones: list[str]
    """The ids of those achieved, in the task's order."""
    lost_at: dict[str, list[int]]
    """For each dimension but completion, the numbers of the steps that cost it points."""
    scorer_version: int
