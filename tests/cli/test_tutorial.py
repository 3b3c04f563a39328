"""The tutorial's commands, typed into a shell in order, print what it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.manual import DOCS, blocks, save_modules

PAGE = DOCS / "tutorial/first-benchmark.md"
COMMAND_AND_OUTPUT = re.compile(r"^```sh\n([^`]*)```\n\n```text\n([^`]*)```", re.MULTILINE)


@pytest.mark.slow
def test_each_command_prints_what_is_shown(tmp_path):
    save_modules(PAGE, tmp_path)
    shown = dict(COMMAND_AND_OUTPUT.findall(PAGE.read_text()))
    not_run = [script.split()[:2] for script in blocks(PAGE, "sh") if script not in shown]
    assert not_run == [["scripts/setup", "source"], ["mineyard", "up"]]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for script, expected in shown.items():
        printed = subprocess.run(
            ["bash", "-ec", f"exec 2>&1\n{script}"],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "FORCE_COLOR": ""},
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        pattern = ".*".join(map(re.escape, expected.split("…")))
        assert re.search(f"{pattern}$", re.sub(" +\n", "\n", printed), re.DOTALL), printed
