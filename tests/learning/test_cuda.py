"""What is learnt on a GPU plays and trains on without one."""

import pytest
import torch

from mineyard.errors import CancelledError
from mineyard.learning.checkpoints import read_checkpoint
from mineyard.learning.planners import load_planner
from mineyard.learning.planners.training import train_planner
from mineyard.learning.training import train
from mineyard.planning.evaluation import evaluate
from tests.learning.conftest import quick
from tests.learning.planners import data, small_dt, small_t5
from tests.support.simulated import make_task

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a CUDA device")
ROUTES = [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")]


def gpu_allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


def train_in_two_parts(run, route, out):
    """Stops at the first checkpoint and resumes on the route's second device. Gives the result."""
    saved, before = [], gpu_allocations()
    with pytest.raises(CancelledError):
        run(route[0], report=saved.append, cancelled=lambda: any(hasattr(x, "checkpoint") for x in saved))
    between = gpu_allocations()
    result = run(route[1], resume=read_checkpoint(out))
    assert [between > before, gpu_allocations() > between] == [device == "cuda" for device in route]
    return result


@pytest.mark.parametrize("route", ROUTES, ids="-".join)
@pytest.mark.parametrize("encoder", ["mlp", "transformer"])
@pytest.mark.parametrize("algorithm", ["dqn", "ppo"])
def test_a_policy_learns_across_devices(tmp_path, algorithm, encoder, route):
    task = make_task({"oak_log": 1}, {"inventory": {"crafting_table": 1}}, steps=4)
    usual = {"tasks": [task], "algorithm": algorithm, "encoder": encoder, "save_freq": 8192}

    def run(device, **more):
        return train(quick(timesteps=20_480, device=device, **usual), tmp_path, **more)

    result = train_in_two_parts(run, route, tmp_path)
    assert result.success_rate > 0.9 > 0.2 > result.random_success_rate


@pytest.mark.parametrize("route", ROUTES, ids="-".join)
@pytest.mark.parametrize("algorithm", ["dt", "t5"])
def test_a_planner_learns_across_devices(tmp_path, t5_folder, algorithm, route):
    def run(device, **more):
        settings = small_dt(timesteps=160, device=device)
        if algorithm == "t5":
            settings = small_t5(t5_folder, timesteps=244, reinforce_steps=4, device=device)
        return train_planner(settings, data(), tmp_path, **more)

    train_in_two_parts(run, route, tmp_path)
    figures = evaluate(load_planner(tmp_path), data().val).summary
    assert (figures.f1, figures.works) == (1, 1)
