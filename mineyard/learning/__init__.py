"""Training policies of skills. `docs/concepts/policies.md` describes it.

`settings`, `results`, `checkpoints` and `report` import neither torch nor Numba.
"""

from importlib.util import find_spec

from mineyard.errors import PlatformError

_EXTRA = ("torch", "gymnasium", "stable_baselines3", "sb3_contrib", "tensorboard")


def require_extra(*more: str) -> None:
    """Raises `PlatformError` unless the `train` extra, and the modules in `more`, are installed."""
    if missing := [name for name in (*_EXTRA, *more) if find_spec(name) is None]:
        raise PlatformError(
            f"Trained policies and planners need {missing[0]}, which is not installed. "
            'Run scripts/setup, or in a clone: pip install ".[train]"'
        )
