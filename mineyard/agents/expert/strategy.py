"""Which job of the plan comes next, with the foresight that recipes lack: spare wood and spare pickaxes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mineyard.agents.expert.costs import Allowed, Costs, costs_for, level_of
from mineyard.agents.expert.planner import Job, NoWayError, plan
from mineyard.core.observation import Observation
from mineyard.rules.crafting import Ingredient
from mineyard.rules.resources import count_resources, resource_of

_CHEAP_PICKAXES = ("wooden_pickaxe", "stone_pickaxe")
_USES_PER_TUNNEL_BLOCK = 2.5
_MAX_USES_NEEDED = 150
_ORES_PER_SPARE_LOG = 8


class Strategy:
    """What the expert knows beyond the recipes, such as to cut spare wood."""

    def __init__(self, allowed: Allowed) -> None:
        self._allowed = allowed
        self._logs_wanted = 0
        self._last_log_job: Job | None = None

    def costs(self, items: Iterable[str], seen: Observation) -> Costs:
        return costs_for(frozenset(items), seen, self._allowed)

    def jobs(self, wanted: Sequence[Ingredient], seen: Observation) -> list[Job]:
        """The plan, with the job to do now first. Raises `NoWayError`."""
        costs = self.costs((option for part in wanted for option in part.options), seen)
        jobs = plan(wanted, seen, costs, self._allowed)
        if not jobs:
            return jobs
        first = self._wood(jobs, seen) or _next(jobs, seen)
        return [*self._spare_pickaxe(first, seen, costs), first, *jobs]

    def _wood(self, jobs: list[Job], seen: Observation) -> Job | None:
        """All the wood is cut in one go, and some over, since there is none underground."""
        held = count_resources(seen.inventory)["wood_log"]
        felling = [
            job for job in jobs if job.method.kind == "mine" and resource_of(job.method.item) == "wood_log"
        ]
        if felling:
            ores = sum(job.times for job in jobs if str(job.method.source).endswith("_ore"))
            spare = 2 + ores // _ORES_PER_SPARE_LOG if ores else 0
            self._logs_wanted = held + sum(job.times for job in felling) + spare
            self._last_log_job = felling[0]
        elif (
            held >= self._logs_wanted
            or not self._last_log_job
            or not seen.nearest(self._last_log_job.method.item)
        ):
            self._logs_wanted = 0
            return None
        return self._last_log_job

    def _spare_pickaxe(self, job: Job, seen: Observation, costs: Costs) -> list[Job]:
        """A cheap pickaxe for the way, made before the last one breaks in a tunnel."""
        tools, source = job.method.tools, job.method.source
        if not tools or "wooden_pickaxe" in tools or source is None:
            return []
        found, level = seen.nearest(source), level_of(source)
        way = found.distance * _USES_PER_TUNNEL_BLOCK if found else abs(seen.position.y - (level or 0))
        if sum(seen.durability.get(name, 0) for name in _CHEAP_PICKAXES) >= min(way + 4, _MAX_USES_NEEDED):
            return []
        one_more = Ingredient(("stone_pickaxe",), seen.inventory.get("stone_pickaxe", 0) + 1)
        try:
            jobs = plan([one_more], seen, costs, self._allowed)
        except NoWayError:
            return []
        at_hand = all(
            step.method.kind == "craft" or resource_of(step.method.item) == "stone" for step in jobs
        )
        return [replace(step, purpose=step.purpose or "the tunnel ahead") for step in jobs] if at_hand else []


def _next(jobs: list[Job], seen: Observation) -> Job:
    """Surface work comes before digging, and gathering before a station is set up, unless for a pickaxe."""
    gathering = [
        job
        for job in jobs
        if job.method.source
        and not job.method.takes
        and (not job.method.tools or not seen.inventory.keys().isdisjoint(job.method.tools))
    ]
    if by_hand := [job for job in gathering if not job.method.tools]:
        return by_hand[0]
    first = jobs[0]
    for_pickaxe = any(name.endswith("_pickaxe") for name in (first.method.item, first.purpose))
    if gathering and first.method.station and (first.method.kind == "smelt" or not for_pickaxe):
        return gathering[0]
    times = sum(job.times for job in jobs if job.method == first.method)
    # Planks of a kind are sawn at once; other jobs might spend what another recipe counts on.
    return (
        replace(first, times=times)
        if first.method.kind == "smelt" or first.method.item.endswith("_planks")
        else first
    )
