import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.database
@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_the_short_fault_script_finds_nothing_lost():
    command = [sys.executable, "-m", "benchmarks.faults", "--short"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
