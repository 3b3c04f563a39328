import pytest

from mineyard.datasets.files import read_dataset
from tests.cli.conftest import mineyard

__all__ = ["mineyard"]


@pytest.fixture(scope="session")
def hrl(shared_data):
    return shared_data / "hrl"


@pytest.fixture(scope="session")
def reference(hrl):
    return read_dataset(hrl / "dataset_final.json")
