"""What the browser would show of a recording."""

import json
import math
import subprocess
from pathlib import Path

from mineyard._util.programs import find_node


def watch(trace, recording, folder, moments):
    """Each of `moments` is a time in steps, and the cells to look at."""
    path = folder / "recording.gz"
    path.write_bytes(recording.content(trace.digest))
    asked = json.dumps([{"time": time, "cells": cells} for time, cells in moments])
    command = [find_node(), "--no-warnings", Path(__file__).with_name("watch.mjs"), path]
    return json.loads(
        subprocess.run(command, input=asked, stdout=subprocess.PIPE, text=True, check=True).stdout
    )


def assert_shows_what_the_agent_saw(trace, recording, folder, *, mobs_stand_still=True):
    """Backwards too, since a timeline can be scrubbed either way."""
    steps = [*trace.steps, *reversed(trace.steps)]
    moments = [(step.number - 1, [block.cell for block in step.observation.radar]) for step in steps]
    for step, shown in zip(steps, watch(trace, recording, folder, moments), strict=True):
        seen = step.observation
        # The radar reaches further down than a recording does.
        near = [index for index, block in enumerate(seen.radar) if block.y >= seen.position.y - 16]
        assert near
        assert [shown["blocks"][index] for index in near] == [seen.radar[index].name for index in near]
        bot, *others = shown["actors"]
        assert math.dist(bot["at"], dict(seen.position).values()) < 0.2
        for creature in [*seen.mobs, *seen.players] if mobs_stand_still else ():
            places = [other["at"] for other in others if other["name"] == creature.name]
            assert min(math.dist(place, (creature.x, creature.y, creature.z)) for place in places) < 0.2
