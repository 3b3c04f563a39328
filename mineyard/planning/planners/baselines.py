"""The planners that any other should be held against."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np
from pydantic import JsonValue

from mineyard.datasets.samples import Query, Sample
from mineyard.datasets.vocabulary import Plan
from mineyard.skills.table import SKILLS

RANKED = 5
_MAX_RANDOM_PLAN_LENGTH = 10
_NEIGHBOURS = 25
_LEVELS_APART = 64
"""As unlike as two biomes."""


class Expert:
    """Gives the fastest plan that the search finds to be sure to work."""

    name = "expert"

    def __init__(self) -> None:
        self.settings: dict[str, JsonValue] = {}

    def plan(self, query: Query) -> Plan:
        from mineyard.planning.search import best_plan

        return best_plan(query) or ()


class Random:
    """Gives random skills, the same ones for the same seed and query."""

    name = "random"

    def __init__(self, seed: int) -> None:
        self.settings: dict[str, JsonValue] = {"seed": seed}

    def _dice(self, *question: object) -> random.Random:
        return random.Random(repr((self.settings["seed"], *question)))

    def plan(self, query: Query) -> Plan:
        dice = self._dice(query)
        return tuple(dice.choices(list(SKILLS), k=dice.randint(1, _MAX_RANDOM_PLAN_LENGTH)))

    def rank_next(self, query: Query, prefixes: Sequence[Plan]) -> list[Plan]:
        return [tuple(self._dice(query, prefix).sample(list(SKILLS), RANKED)) for prefix in prefixes]


def _commonest(counts: Counter[str]) -> Iterator[str]:
    return iter(sorted(counts, key=lambda step: (-counts[step], step)))


def _first_few(*rankings: Iterable[str]) -> Plan:
    return tuple(dict.fromkeys(step for ranking in rankings for step in ranking))[:RANKED]


class Frequent:
    """The commonest path of the task. Its next skill is the commonest after the last one, in that task."""

    name = "frequent"

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.settings: dict[str, JsonValue] = {}
        self.seen = frozenset(sample.query.fingerprint for sample in samples)
        paths: dict[str | None, Counter[Plan]] = defaultdict(Counter)
        self._after: dict[tuple[str | None, Plan | None], Counter[str]] = defaultdict(Counter)
        for sample in samples:
            plan = sample.plan
            for task in (sample.query.task, None):
                paths[task][plan] += 1
                for index, step in enumerate(plan):
                    self._after[task, plan[:index][-1:]][step] += 1
                    self._after[task, None][step] += 1
        self._paths = {
            task: min(found, key=lambda p: (-found[p], len(p), p)) for task, found in paths.items()
        }

    def refit(self, samples: Sequence[Sample]) -> Self:
        return type(self)(samples)

    def plan(self, query: Query) -> Plan:
        return self._paths.get(query.task, self._paths.get(None, ()))

    def rank_next(self, query: Query, prefixes: Sequence[Plan]) -> list[Plan]:
        def ranking(last: Plan) -> Plan:
            keys = ((query.task, last), (None, last), (query.task, None), (None, None))
            return _first_few(*(_commonest(self._after.get(key, Counter())) for key in keys))

        return [ranking(prefix[-1:]) for prefix in prefixes]


class Nearest(Frequent):
    """The path of the most similar sample of the task. Its next skill is what such samples do next."""

    name = "nearest"

    def __init__(self, samples: Sequence[Sample]) -> None:
        super().__init__(samples)
        by_task = defaultdict(list)
        for sample in samples:
            by_task[sample.query.task].append(sample)
        self._shelves = {task: _Shelf(found) for task, found in by_task.items()}

    def _neighbours(self, query: Query) -> list[Plan]:
        return self._shelves[query.task].nearest(query) if query.task in self._shelves else []

    def plan(self, query: Query) -> Plan:
        return next(iter(self._neighbours(query)), super().plan(query))

    def rank_next(self, query: Query, prefixes: Sequence[Plan]) -> list[Plan]:
        neighbours = self._neighbours(query)

        def following(prefix: Plan) -> Iterator[str]:
            for plan in neighbours:
                yield from (step for index, step in enumerate(plan) if plan[:index][-1:] == prefix[-1:])

        usual = super().rank_next(query, prefixes)
        return [_first_few(following(prefix), rest) for prefix, rest in zip(prefixes, usual, strict=True)]


def _traits(query: Query) -> set[tuple[str, object]]:
    return {
        *(("biome", query.biome), ("health", query.health), ("time", query.time_of_day)),
        *(("structure", name) for name in query.structures or [""]),
        *(("item", item) for item, _ in query.inventory or [("", 0)]),
    }


class _Shelf:
    """The distance between two queries is the count of traits that only one has, and their gap in height."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._plans = [sample.plan for sample in samples]
        queries = [sample.query for sample in samples]
        self._levels = np.array([_level(query) for query in queries], np.float64)
        self._sizes = np.array([len(_traits(query)) for query in queries])
        holders = defaultdict(list)
        for index, query in enumerate(queries):
            for trait in _traits(query):
                holders[trait].append(index)
        self._holders = {trait: np.array(indexes) for trait, indexes in holders.items()}

    def nearest(self, query: Query) -> list[Plan]:
        distances = self._sizes + 2 * np.abs(self._levels - _level(query)) / _LEVELS_APART
        for trait in _traits(query) & self._holders.keys():
            distances[self._holders[trait]] -= 2
        order = np.argsort(distances.round(6), kind="stable")[:_NEIGHBOURS]
        return [self._plans[index] for index in order]


def _level(query: Query) -> int:
    return 64 if query.y_level is None else query.y_level
