"""The Decision Transformer and the T5 planner. `docs/concepts/learned-planners.md` describes them.

`settings` and `records` import neither torch nor Numba.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mineyard.learning.planners.planner import LearnedPlanner


def load_planner(path: Path) -> "LearnedPlanner":
    """Loads a planner from a checkpoint or a training's folder.

    Options may follow the path, as in `runs/dt,constrained=true`.
    """
    from mineyard.learning.agent import planner_from, split_options
    from mineyard.learning.checkpoints import read_checkpoint

    file, options = split_options(str(path))
    return planner_from(read_checkpoint(file), options)
