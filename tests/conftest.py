from pathlib import Path

import pytest

from mineyard.episodes.opening import open_world

SLOWEST_FILES = {"test_external.py", "test_faults.py", "test_install.py", "test_java.py", "test_up.py"}


def pytest_collection_modifyitems(items):
    """The slowest go first, so that no process is left to end a parallel run alone."""
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture(scope="session")
def world():
    """One warm embedded pair, which gives each episode a fresh world."""
    with open_world() as pair:
        yield pair


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other projects' real files are not beside this checkout")
    return folder
