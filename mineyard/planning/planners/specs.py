"""Turns a spec such as `nearest` into a planner."""

from collections.abc import Sequence

from mineyard.core.registry import Entry, FactoryRegistry
from mineyard.datasets.samples import Sample
from mineyard.planning.planners.base import Planner
from mineyard.planning.planners.own import Custom, FittedCustom
from mineyard.providers.settings import ModelSettings
from mineyard.providers.specs import check_spec_or_model, is_model

PLANNERS = FactoryRegistry("mineyard.planners", "planner")


def check_planner_spec(spec: str, *, allow_local: bool) -> None:
    """Checks the form alone: it reads no file and needs no key. Raises `InputError`.

    Without `allow_local`, a spec that names a file or code is refused.
    """
    check_spec_or_model(PLANNERS, spec, allow_local=allow_local)


def is_fitted(spec: str) -> bool:
    """Whether the planner is made from training samples, as `nearest` is."""
    factory = PLANNERS.find(spec)
    return factory is not None and "train" in factory.needs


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
    """Makes the planner that `spec` names. Raises `InputError` if it cannot.

    Args:
        spec: Such as `nearest`, `openai/MODEL`, `checkpoint:PATH` or the name of a plug-in's planner.
        train: The samples that a fitted planner learns from.
        allow_local: Whether the spec may name a file or code.
        settings: For a language model.
        context: Whether a language model is told the biome, the structures and the height.
        free_text: Whether a language model answers in its own words.
        seed: For a planner that draws at random.
    """
    check_planner_spec(spec, allow_local=allow_local)
    if is_model(spec):
        from mineyard.planning.planners.llm import ModelPlanner  # slow to load

        return ModelPlanner(spec, settings or ModelSettings(), context=context, free_text=free_text)
    made: tuple[Planner, Entry] = PLANNERS.make(spec, settings=settings, train=train, seed=seed)
    planner, entry = made
    if entry.plugin is None:
        return planner
    if not is_fitted(spec):
        return Custom(planner, spec, entry)
    return FittedCustom(
        planner,
        spec,
        entry,
        train,
        lambda samples: make_planner(spec, train=samples, settings=settings, seed=seed),
    )
