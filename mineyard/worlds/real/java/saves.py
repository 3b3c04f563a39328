"""Each seed's world as it was before anyone played in it. The least recently used make room."""

import os
import shutil
from pathlib import Path

from filelock import FileLock

from mineyard._util import folders
from mineyard._util.settings import current_settings
from mineyard.worlds.real.java.jars import Jar

LEVEL = "world"
# Raise it when a server's properties come to make another world from the same seed.
_FORMAT = 2
_UNFINISHED = ".unfinished"


class Saves:
    """A cache on disk of the worlds that one jar has generated, by seed."""

    def __init__(self, jar: Jar) -> None:
        self._limit = current_settings().world_cache_mb * 10**6
        self._folder = folders.cache() / "java" / "worlds"
        self._prefix = f"{jar.release}-{jar.digest}-v{_FORMAT}"
        self._lock = FileLock(self._folder.with_suffix(".lock"))

    def restore(self, seed: int, server_folder: Path) -> bool:
        """Whether there was a copy."""
        with self._lock:
            if not (save := self._of(seed)).is_dir():
                return False
            _copy_levels(save, server_folder)
            os.utime(save)
            return True

    def store(self, seed: int, server_folder: Path) -> None:
        with self._lock:
            if self._of(seed).is_dir():
                return
            # A copy that was broken off must never be taken for a world.
            unfinished = self._folder / _UNFINISHED
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            _copy_levels(server_folder, unfinished)
            unfinished.rename(self._of(seed))
            self._make_room()

    def forget(self, seed: int) -> None:
        with self._lock:
            self._remove(self._of(seed))

    def _of(self, seed: int) -> Path:
        return self._folder / f"{self._prefix}-seed{seed}"

    def _make_room(self) -> None:
        total = 0
        for save in sorted(self._folder.iterdir(), key=lambda save: save.stat().st_mtime_ns, reverse=True):
            total += sum(file.stat().st_size for file in save.rglob("*") if file.is_file())
            if total > self._limit:
                self._remove(save)

    def _remove(self, save: Path) -> None:
        unfinished = self._folder / _UNFINISHED
        shutil.rmtree(unfinished, ignore_errors=True)
        if save.is_dir():
            shutil.rmtree(save.rename(unfinished))


def _copy_levels(source: Path, target: Path) -> None:
    """Paper keeps the other dimensions beside the level, and vanilla inside it."""
    for level in source.glob(f"{LEVEL}*"):
        shutil.copytree(level, target / level.name, ignore=shutil.ignore_patterns("session.lock"))
