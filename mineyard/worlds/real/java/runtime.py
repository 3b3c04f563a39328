"""Finds a Java that is new enough."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from mineyard._util.settings import current_settings
from mineyard.errors import PlatformError

OLDEST = 17
# Nothing else of ours reaches a server: the environment holds the providers' keys.
_PASSED_ON = ("PATH", "HOME", "LANG", "TZ", "TMPDIR", "JAVA_HOME", "JAVA_TOOL_OPTIONS")


class NoJavaError(PlatformError):
    """This machine has no Java that is new enough."""


def find_java(oldest: int) -> tuple[Path, int]:
    """The path and major version of Java: JAVA_HOME's if that is set, else PATH's.

    Raises `NoJavaError` if there is none, or it is older than `oldest`.
    """
    home = current_settings().java_home
    found = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    major = _major_version(found) if found else None
    if found and major and major >= oldest:
        return Path(found).absolute(), major
    if found:
        cause = f"{found} is Java {major}" if major else f"{found} does not tell its version"
    else:
        cause = f"JAVA_HOME ({home}) has no bin/java" if home else "there is none on PATH"
    raise NoJavaError(
        f"This server needs Java {oldest} or later, and {cause}. Install one, and set JAVA_HOME if it is not "
        f"on PATH: `apt install openjdk-{oldest}-jre-headless`, or `brew install openjdk@{oldest}`."
    )


def has_java() -> bool:
    """Whether this machine has a Java that can run the oldest supported server."""
    try:
        find_java(OLDEST)
    except PlatformError:
        return False
    return True


def environment() -> dict[str, str]:
    """The few environment variables that a server's process gets."""
    return {name: value for name, value in os.environ.items() if name in _PASSED_ON}  # noqa: TID251


def heap_flag() -> str:
    """Java's `-Xmx` option, from MINEYARD_JAVA_MEMORY."""
    return f"-Xmx{current_settings().java_memory}"


def _major_version(java: str) -> int | None:
    try:
        reply = subprocess.run(
            [java, "-version"],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
            env=environment(),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    # Java 8 calls itself 1.8.
    found = re.search(r'version "(?:1\.)?(\d+)', reply.stderr + reply.stdout)
    return int(found[1]) if found else None
