"""Asks a bot what the world around it did. `bot/src/scene/` is the other half."""

import base64
from collections.abc import Callable

from mineyard.core.world import Session
from mineyard.worlds.session import BotSession

Camera = Callable[[int], bytes]
"""Gives the clip of the step with this number: all since it was last asked. It starts with step 0."""


def camera_of(session: Session) -> Camera | None:
    """A function that fetches a step's clip from the session's bot. None in a world without blocks."""
    if not isinstance(session, BotSession):
        return None
    bridge, username = session.running.bridge, session.username
    return lambda step: base64.b64decode(bridge.request("scene", username=username, step=step))
