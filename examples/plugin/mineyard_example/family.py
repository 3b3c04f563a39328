"""The task family `logs`."""

import random

from mineyard import TaskFamily

LOG_OF_BIOME = {"forest": "oak_log", "taiga": "spruce_log"}


def make(level: int, seed: int) -> dict[str, object]:
    """The level is the number of logs, and the seed picks the biome."""
    biome, log = random.Random(seed).choice(list(LOG_OF_BIOME.items()))
    return {
        "goal": f"Collect {level} {log}.",
        "max_steps": 10 * level,
        "setup": {"biome": biome, "gamerules": {"doMobSpawning": False}},
        "success": {"inventory": {log: level}},
    }


LOGS = TaskFamily(make, levels=range(1, 6), description="Collect LEVEL logs of the local tree.")
