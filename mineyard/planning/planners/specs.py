"""Turns a spec such as `nearest` into a planner."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from mineyard._util.jsonfiles import quote
from mineyard._util.suggestions import did_you_mean
from mineyard.agents.specs import KINDS, check_spec, is_model
from mineyard.datasets.samples import Sample
from mineyard.errors import InputError
from mineyard.planning.planners.base import Planner
from mineyard.providers.settings import ModelSettings

BASELINES = ("expert", "frequent", "nearest", "random")
FITTED_BASELINES = ("frequent", "nearest")
_LOCAL = ("checkpoint:", "plan:", "script:", "python:")


def check_planner_spec(spec: str, *, allow_local: bool) -> None:
    """Raises `InputError` unless a planner's spec is well formed. It reads no file and needs no key.

    Args:
        allow_local: Whether specs that name a file or a class on this machine are allowed.
    """
    if is_model(spec) or spec.startswith(_LOCAL):
        check_spec(spec, allow_local=allow_local)
    elif spec not in BASELINES:
        kinds = (kind for kind in KINDS if kind.model or (allow_local and kind.prefix in _LOCAL))
        usable = [*BASELINES, *(kind.usage for kind in kinds)]
        raise InputError(
            f"Unknown planner {quote(spec)}.{did_you_mean(spec, usable)} "
            f"The planners are: {', '.join(usable)}."
        )


def make_planner(
    spec: str,
    *,
    train: Sequence[Sample] = (),
    allow_local: bool = True,
    settings: ModelSettings | None = None,
    context: bool = True,
    free_text: bool = False,
    seed: int = 0,
) -> Planner:
    """Makes the planner that a spec names.

    Args:
        train: The samples that the fitted baselines learn from.
        allow_local: Whether specs that name a file or a class on this machine are allowed.
        settings: For a language model.
        context: Whether a language model is told the biome, the structures and the height.
        free_text: Whether a language model answers in prose.
        seed: For the `random` baseline.
    """
    check_planner_spec(spec, allow_local=allow_local)
    kind, _, argument = spec.partition(":")
    if is_model(spec):
        from mineyard.planning.planners.llm import ModelPlanner

        return ModelPlanner(spec, settings or ModelSettings(), context=context, free_text=free_text)
    if kind == "checkpoint":
        planner: Planner = importlib.import_module("mineyard.learning.planners").load_planner(Path(argument))
        return planner
    from mineyard.planning.planners import baselines, own

    match kind:
        case "expert":
            return baselines.Expert()
        case "frequent":
            return baselines.Frequent(train)
        case "nearest":
            return baselines.Nearest(train)
        case "random":
            return baselines.Random(seed)
        case "python":
            return own.Custom(spec)
    return own.Fixed(spec)
