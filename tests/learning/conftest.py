from pathlib import Path

import pytest

from mineyard.learning.planners.training import train_planner
from mineyard.learning.settings import TrainingSettings
from mineyard.learning.training import train
from tests.cli.conftest import mineyard  # noqa: F401
from tests.learning import planners

FIXED = Path(__file__).with_name("fixed")


def quick(**changes):
    usual = {"tasks": ["obtain_wooden_pickaxe"], "timesteps": 2048, "eval_episodes": 64, "contexts": False}
    return TrainingSettings(**usual | changes)


@pytest.fixture(autouse=True)
def _few_curve_points(monkeypatch):
    monkeypatch.setattr("mineyard.learning.training._CURVE_POINTS", 4)


@pytest.fixture(scope="session")
def fixed_dqn():
    """As `trained`, but stored, for the tests that only need a policy. They must not write to it."""
    return FIXED / "dqn"


@pytest.fixture(scope="session")
def fixed_dt():
    """As `dt`, but stored, for the tests that only need a planner."""
    return FIXED / "dt"


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of a DQN that has learnt the wooden pickaxe."""
    out = tmp_path_factory.mktemp("trained")
    train(quick(timesteps=24_000), out)
    return out


@pytest.fixture(scope="session")
def t5_folder(tmp_path_factory):
    return planners.write_t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="session")
def dt(tmp_path_factory):
    """The folder of a Decision Transformer that has learnt the lessons."""
    out = tmp_path_factory.mktemp("dt")
    train_planner(planners.small_dt(), planners.data(), out)
    return out


@pytest.fixture(scope="session")
def t5(tmp_path_factory, t5_folder):
    out = tmp_path_factory.mktemp("t5-trained")
    train_planner(planners.small_t5(t5_folder), planners.data(), out)
    return out
