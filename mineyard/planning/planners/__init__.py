"""Whatever answers a query with a plan."""

from mineyard.planning.planners.base import Planner, Ranking, Trainable
from mineyard.planning.planners.specs import check_planner_spec, make_planner

__all__ = ["Planner", "Ranking", "Trainable", "check_planner_spec", "make_planner"]
