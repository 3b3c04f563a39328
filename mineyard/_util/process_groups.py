"""Ends a parent's process groups and removes its scratch folder, also if the parent is killed.

Each line of standard input lists the process groups now alive. The input closes when the parent is gone.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

GRACE_SECONDS = 6
_PIPED: dict[str, Any] = {"stdin": subprocess.PIPE, "bufsize": 0, "start_new_session": True}


class ManagedProcess:
    """A private folder and one process group at a time. A cleaner clears both away, even if we are killed."""

    def __init__(self, prefix: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=prefix))
        self._cleaner = subprocess.Popen(
            python_module("mineyard._util.process_groups", str(self.folder)), **_PIPED
        )
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
        """Kills the group before it. `options` are those of `Popen`."""
        self.stop()
        self._child = subprocess.Popen(command, **_PIPED, **options)
        self._tell_cleaner(str(self._child.pid))
        return self._child

    def close(self) -> None:
        with self._cleaner:
            self.stop()

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with child:
                signal_group(child.pid, signal.SIGKILL)
            self._tell_cleaner("")

    def _tell_cleaner(self, groups: str) -> None:
        assert self._cleaner.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self._cleaner.stdin.write(f"{groups}\n".encode())


def python_module(name: str, *arguments: str) -> list[str]:
    """The command that runs a module with this Python, without the current folder on its path."""
    # -P keeps the working folder off the path, where another project's `apps` could hide ours.
    return [sys.executable, "-P", "-m", name, *arguments]


def signal_group(group: int, number: int) -> bool:
    """Sends a signal to a process group, and tells whether the group still had a process."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
        return True
    return False


def end_groups(groups: Sequence[int], running: Callable[[], bool]) -> None:
    """Asks each group's leader to stop, so that it can end its own children, and then kills what is left."""
    for group in groups:
        with contextlib.suppress(ProcessLookupError):
            os.kill(group, signal.SIGTERM)
        signal_group(group, signal.SIGCONT)
    deadline = time.monotonic() + GRACE_SECONDS
    while running() and time.monotonic() < deadline:
        time.sleep(0.05)
    for group in groups:
        signal_group(group, signal.SIGKILL)


def main(scratch_folder: str) -> None:
    """Runs the clean-up process: once standard input closes, it ends groups and removes the folder.

    Each line of input lists the groups that are running.
    """
    groups: list[int] = []
    for line in sys.stdin:
        groups = [int(word) for word in line.split()]
    end_groups(groups, lambda: any(signal_group(group, 0) for group in groups))
    shutil.rmtree(scratch_folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
