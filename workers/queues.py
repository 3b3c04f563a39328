"""The queues that this machine can serve. It loads no Django, so that a command can refuse at once."""

from collections.abc import Sequence

from mineyard.errors import InputError, PlatformError
from mineyard.learning import require_extra
from mineyard.worlds.real.java.runtime import has_java

EMBEDDED, JAVA, EXTERNAL, TRAINING = QUEUES = ("embedded", "java", "external", "training")


def world_queues() -> list[str]:
    """The queues of the kinds of world that this machine can play in."""
    return [EMBEDDED, EXTERNAL, *([JAVA] if has_java() else [])]


def checked(queues: Sequence[str]) -> list[str]:
    """Gives the queues back if this machine can serve them all, or raises an error.

    A worker without the ability would take each such job, and fail it.
    """
    if unknown := [queue for queue in queues if queue not in QUEUES]:
        raise InputError(f"No queue is named {unknown[0]!r}. The queues are: {', '.join(QUEUES)}.")
    if JAVA in queues and not has_java():
        raise InputError("The queue java needs Java 17 or later, in JAVA_HOME or on PATH.")
    if TRAINING in queues:
        try:
            require_extra()
        except PlatformError as error:
            raise InputError(str(error)) from None
    return list(dict.fromkeys(queues))
