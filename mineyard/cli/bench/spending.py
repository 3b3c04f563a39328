"""The caps on a whole run of `mineyard bench`."""

from collections.abc import Sequence

from mineyard.agents.llm.caps import reached
from mineyard.agents.specs import model_of
from mineyard.cli.bench.lineup import Player
from mineyard.cli.bench.results import Result
from mineyard.core.trace import usage_of
from mineyard.errors import InputError, PlatformError
from mineyard.providers.prices import can_be_priced


class Spending:
    """Adds up a run's tokens, cost and stalled episodes, and says when a cap is reached."""

    def __init__(
        self, players: Sequence[Player], token_cap: int | None, cost_cap: float | None, stall_cap: int | None
    ) -> None:
        models = [player.settings for player in players if player.settings]
        if cost_cap is not None and not 0 < cost_cap < float("inf"):
            raise InputError("--run-cost-cap must be a number above 0.")
        priced = (can_be_priced(model_of(p.spec), p.settings) for p in players if p.settings)
        if cost_cap and not (models and all(priced)):
            raise InputError(
                "--run-cost-cap needs a model with a list price, or its --input-price and --output-price."
            )
        if stall_cap and not any(model.stall_cap for model in models):
            raise InputError(
                "--run-stall-cap counts the episodes that --stall-cap ends, so it needs that too."
            )
        self._caps = {"token": token_cap, "cost": cost_cap, "stall": stall_cap}
        self._used = dict.fromkeys(self._caps, 0.0)
        self._uncounted: str | None = None

    def add(self, result: Result) -> None:
        usage = usage_of(result.trace)
        lacking = usage.tokens is None or (self._caps["cost"] and usage.cost is None)
        if result.player.settings and result.trace.steps and lacking:
            self._uncounted = result.player.agent.name
        self._used["token"] += usage.tokens or 0
        self._used["cost"] += usage.cost or 0
        self._used["stall"] += result.trace.ended_reason == "stalled"

    def spent_cap(self) -> str | None:
        if self._uncounted and (self._caps["token"] or self._caps["cost"]):
            raise PlatformError(
                f"{self._uncounted} reports no token counts or prices, so the run's cap cannot be kept."
            )
        spent = (kind for kind, cap in self._caps.items() if reached(self._used[kind], cap))
        return next((f"--run-{kind}-cap" for kind in spent), None)
