from tests.cli.conftest import mineyard
from tests.datasets.conftest import hrl, reference
from tests.providers.conftest import server

__all__ = ["hrl", "mineyard", "reference", "server"]
