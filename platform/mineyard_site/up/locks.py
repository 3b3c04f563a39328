"""What only one platform can hold at a time: a home and a port."""

import contextlib
import errno
import fcntl
import socket
from collections.abc import Iterator

from mineyard._util import folders
from mineyard.errors import InputError
from mineyard_site import home


@contextlib.contextmanager
def claim_home() -> Iterator[int]:
    """Locks the home against a second platform, for the length of its block.

    It yields a second lock for the clean-up process, so that a new start waits for a killed one's children to
    end.
    """
    home.create()
    with home.file("up.lock").open("w") as own, home.file("children.lock").open("w") as children:
        try:
            fcntl.flock(own, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Mineyard is already running on {folders.home()}, at {home.address()}. "
                "Stop it first, or set MINEYARD_HOME to another folder."
            ) from None
        fcntl.flock(children, fcntl.LOCK_EX)
        yield children.fileno()


@contextlib.contextmanager
def share_home() -> Iterator[None]:
    """Marks the home as in use by a worker or a reaper, of which it may have many.

    It waits for a restore to end.
    """
    home.create()
    with home.file("roles.lock").open("w") as roles:
        fcntl.flock(roles, fcntl.LOCK_SH)
        yield


@contextlib.contextmanager
def claim_idle_home() -> Iterator[None]:
    """Locks the home against every role, workers and reapers too."""
    with claim_home(), home.file("roles.lock").open("w") as roles:
        try:
            fcntl.flock(roles, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"A worker or a reaper is running on {folders.home()}. Stop it first.") from None
        yield


def claim_port(host: str, port: int) -> socket.socket:
    """Opens the listening socket. It outlives the web server, so requests wait while that restarts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} on {host} is already in use. Pick another with --port.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
