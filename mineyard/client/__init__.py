"""Lets an agent on this machine play a platform's episodes. See `docs/how-to/remote-agent.md`."""

from mineyard.client.playing import Player, play
from mineyard.client.protocol import Result

__all__ = ["Player", "Result", "play"]
