"""Keeps child processes alive, and leaves none behind."""

import contextlib
import logging
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mineyard._util.process_groups import end_groups, python_module, signal_group

log = logging.getLogger(__name__)

MAX_SOCKET_FOLDER_LENGTH = 60
STEADY_SECONDS = 30
MAX_PAUSE_SECONDS = 30


@dataclass
class Child:
    """One supervised process: its command, and when it started and died."""

    name: str
    command: Sequence[str]
    pass_fds: Sequence[int] = ()
    ends_last: bool = False
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0
    restart_at: float = 0
    early_deaths: int = 0

    def start(self) -> None:
        # In a session of its own it misses the terminal's Ctrl-C, so the supervisor sets the order of ending.
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            pass_fds=self.pass_fds,
            start_new_session=True,
        )
        self.started_at = time.monotonic()

    def reap(self) -> None:
        """Ends what the process left in its group, and plans the restart: later, the more often it dies."""
        assert self.process is not None
        signal_group(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        now = time.monotonic()
        self.early_deaths = 0 if now - self.started_at > STEADY_SECONDS else self.early_deaths + 1
        self.restart_at = now + min(2**self.early_deaths / 8, MAX_PAUSE_SECONDS)
        self.process = None


class Supervisor:
    """Starts child processes, restarts those that die, and stops them all at the end."""

    def __init__(self, scratch: Path, locks: Sequence[int]) -> None:
        self.scratch = scratch
        self.cleaner = Child("cleaner", python_module("mineyard._util.process_groups", str(scratch)), locks)
        self.cleaner.start()
        self.children: list[Child] = []

    def start(self, child: Child) -> None:
        self.children.append(child)
        child.start()
        self._tell_cleaner()

    def watch(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._restart_the_dead()
            time.sleep(0.1)

    def _restart_the_dead(self) -> None:
        for child in [self.cleaner, *self.children]:
            if child.process and (code := child.process.poll()) is not None:
                cause = f"signal {-code}" if code < 0 else f"exit code {code}"
                log.warning("The %s ended (%s). Starting it again.", child.name, cause)
                child.reap()
                self._tell_cleaner()
            elif child.process is None and time.monotonic() >= child.restart_at:
                child.start()
                self._tell_cleaner()

    def stop(self) -> None:
        for last in (False, True):
            _end([child.process for child in self.children if child.process and child.ends_last == last])
        self.children.clear()
        self._tell_cleaner()
        if self.cleaner.process:
            self.cleaner.process.communicate()

    def _tell_cleaner(self) -> None:
        groups = " ".join(str(child.process.pid) for child in self.children if child.process)
        if self.cleaner.process and self.cleaner.process.stdin:
            with contextlib.suppress(BrokenPipeError):
                self.cleaner.process.stdin.write(f"{groups}\n".encode())


@contextlib.contextmanager
def supervising(*locks: int) -> Iterator[Supervisor]:
    """Yields a `Supervisor`, whose children are stopped when the block ends.

    The locks stay held until the children have ended, even if this process is killed.
    """
    # Only its owner can enter the folder, which guards Redis. The path of a Unix socket must be short.
    short = len(os.fsencode(tempfile.gettempdir())) <= MAX_SOCKET_FOLDER_LENGTH
    with tempfile.TemporaryDirectory(prefix="mineyard-up-", dir=None if short else "/tmp") as scratch:
        supervisor = Supervisor(Path(scratch), locks)
        try:
            yield supervisor
        finally:
            supervisor.stop()


def stop_signals() -> threading.Event:
    """An event that SIGINT, SIGTERM and SIGHUP set from now on, in place of ending the process."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: stopping.set())
    return stopping


def _end(processes: list[subprocess.Popen[bytes]]) -> None:
    end_groups([each.pid for each in processes], lambda: None in [each.poll() for each in processes])
    for process in processes:
        process.communicate()
