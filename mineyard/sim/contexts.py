"""The biomes and structures that episodes are spread over. A seed decides its own, in every world."""

import random
from itertools import cycle, islice

from mineyard import rules
from mineyard.core.task import Task
from mineyard.rules.files import read_rules

Context = tuple[str | None, tuple[str, ...]]

_PER_BIOME, _WITH_STRUCTURE = 12, 8
_UNFORCED = 64


def _contexts() -> list[Context]:
    contexts: list[Context] = [(None, ())] * _UNFORCED
    for index, biome in enumerate(rules.BIOMES):
        fitting = [name for name, row in read_rules("structures").items() if biome in row["biomes"]]
        # Those that belong to few biomes come first, so that none is left out.
        fitting.sort(key=lambda name: len(read_rules("structures")[name]["biomes"]))
        buried = [name for name, structure in rules.STRUCTURES.items() if structure.underground]
        chosen = islice(cycle(fitting or buried[index % len(buried) :] + buried), _WITH_STRUCTURE)
        contexts += [(biome, (name,)) for name in chosen] + [(biome, ())] * (_PER_BIOME - _WITH_STRUCTURE)
    # Any run of seeds is then a fair sample.
    order = random.Random(0)
    return sorted(contexts, key=lambda _: order.random())


CONTEXTS = _contexts()


def in_context(task: Task, seed: int) -> Task:
    """The task in the seed's context. What its own setup names stays."""
    biome, structures = CONTEXTS[seed % len(CONTEXTS)]
    named = {"biome": task.setup.biome or biome, "structures": task.setup.structures or list(structures)}
    return task.model_copy(update={"setup": task.setup.model_copy(update=named)})
