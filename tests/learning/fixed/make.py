"""Trains the checkpoints that tests use where learning is not their subject.

    .venv/bin/python -m tests.learning.fixed.make

Run it when the features or the networks change, so that these files no longer load.
"""

import tempfile
from pathlib import Path

from mineyard.learning.checkpoints import checkpoint_path, checkpoints_in, read_checkpoint, write_checkpoint
from mineyard.learning.planners.training import train_planner
from mineyard.learning.training import train
from tests.learning import planners
from tests.learning.conftest import FIXED, quick


def keep(trained, name):
    """Copies the last checkpoint without the optimizer's state, which is most of its size."""
    last = read_checkpoint(trained)
    weights = {key: tensor for key, tensor in last.tensors.items() if not key.startswith("optimizer.")}
    (FIXED / name).mkdir(exist_ok=True)
    for old in checkpoints_in(FIXED / name):
        old.unlink()
    write_checkpoint(checkpoint_path(FIXED / name, last.info.timesteps), last.info, weights)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        train(quick(timesteps=24_000), Path(scratch, "dqn"))
        train_planner(planners.small_dt(), planners.data(), Path(scratch, "dt"))
        for name in ("dqn", "dt"):
            keep(Path(scratch, name), name)
