"""Where the bot's source is, and installing the npm packages that it needs."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from mineyard._util import folders
from mineyard._util.programs import find_node, npm_command
from mineyard.errors import PlatformError

_PACKAGE = Path(__file__).parents[2]
BOT_SOURCE = _PACKAGE / "_bot" if (_PACKAGE / "_bot").is_dir() else _PACKAGE.parent / "bot"
_MANIFESTS = ("package.json", "package-lock.json")


def packages_folder() -> Path:
    """The folder that holds the `node_modules` of this release's lock file."""
    lock_digest = hashlib.sha256((BOT_SOURCE / "package-lock.json").read_bytes()).hexdigest()[:16]
    return folders.cache() / "bot" / lock_digest


def install_bot_packages() -> Path:
    """Fills `packages_folder` on first use, and returns it."""
    folder = packages_folder()
    finished = folder / ".installed"
    if finished.exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not finished.exists():
            _run_npm(folder)
            finished.touch()
    return folder


def _run_npm(folder: Path) -> None:
    print(f"Installing the bot's npm packages into {folder}", file=sys.stderr)
    for name in _MANIFESTS:
        shutil.copyfile(BOT_SOURCE / name, folder / name)
    arguments = ["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
    inherited = dict(os.environ)  # noqa: TID251 (for a child process)
    path = f"{find_node().parent}{os.pathsep}{inherited.get('PATH', '')}"
    done = subprocess.run(
        [*npm_command(), *arguments],
        cwd=folder,
        env=inherited | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise PlatformError(
            "The bot's npm packages did not install. "
            f"To try by hand: cd {folder} && npm {' '.join(arguments)}\n{done.stderr[-2000:]}"
        )
