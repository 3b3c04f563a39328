"""What `mineyard up` and `mineyard web` both do before they serve."""

import os
import socket

from mineyard._util.settings import current_settings
from mineyard.worlds.bot.node_packages import install_bot_packages
from mineyard_site import home
from mineyard_site.setup import prepare_database

REDIS_VARIABLE = "MINEYARD_REDIS_URL"
LOOPBACK_BY_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def publish_address(host: str, listener: socket.socket) -> tuple[str, int]:
    """Records where the platform is served.

    Call it before the settings are read. Returns where this machine reaches the listener.
    """
    bound_host, port = listener.getsockname()[:2]
    local_host = LOOPBACK_BY_WILDCARD.get(bound_host, host)
    name = f"[{local_host}]" if ":" in local_host else local_host
    anyone = bound_host in LOOPBACK_BY_WILDCARD and not current_settings().public_url
    allowed = current_settings().allowed_hosts or ("*" if anyone else "")
    os.environ["MINEYARD_ALLOWED_HOSTS"] = f"{allowed} {name}"  # noqa: TID251 (for the children too)
    home.file("address").write_text(f"http://{name}:{port}")
    return local_host, port


def redis_problem() -> str | None:
    """Why the configured Redis cannot be used, or None."""
    from apps.runs.jobs import notify

    try:
        notify.redis().ping()
    except (*notify.REDIS_FAILURES, ValueError) as error:
        # A ValueError may quote a part of the password.
        cause = "It is not a valid address." if isinstance(error, ValueError) else error
        return f"Cannot use the Redis in {REDIS_VARIABLE}. {cause}"
    return None


def prepare_web() -> None:
    """Installs the bot's packages, migrates the database, and records this build for the workers."""
    install_bot_packages()
    prepare_database()
    from apps.runs.jobs import installation

    installation.declare()
