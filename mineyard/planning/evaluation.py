"""Scores a planner on samples."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

from mineyard.core.request_log import nested_log
from mineyard.core.usage import Usage
from mineyard.datasets.samples import Sample
from mineyard.datasets.splits import fold_parts
from mineyard.datasets.vocabulary import Plan, canonical_plan
from mineyard.errors import InputError
from mineyard.planning.execution import execute
from mineyard.planning.metrics import Evaluation, Result
from mineyard.planning.planners.base import Batching, Planner, Proposal, Ranking, TextPlanner, Trainable

BATCH = 64
OnResult = Callable[[Result], None] | None


def evaluate(planner: Planner, samples: Sequence[Sample], on_result: OnResult = None) -> Evaluation:
    """Scores a planner on each sample. `on_result` is called with each result as it comes."""
    if not samples:
        raise InputError("There are no samples to score.")
    results, requests = [], nested_log()
    for start in range(0, len(samples), BATCH):
        batch = samples[start : start + BATCH]
        if isinstance(planner, Batching):
            planner.prepare([sample.query for sample in batch])
        for sample in batch:
            with requests.active():
                results.append(score_sample(planner, sample))
            if on_result:
                on_result(results[-1])
    learnt = set(planner.seen) if isinstance(planner, Trainable) else set()
    seen = sum(sample.query.fingerprint in learnt for sample in samples) if learnt else 0
    return Evaluation(
        planner=planner.name,
        settings=planner.settings,
        results=results,
        seen=seen,
        usage=requests.usage or Usage(),
    )


def cross_validate(
    planner: Planner, samples: Sequence[Sample], folds: int = 5, seed: int = 0, on_result: OnResult = None
) -> Evaluation:
    """Scores a planner by cross-validation, so that each sample is scored once.

    A planner that learns is fitted anew, to the other folds, for each fold.
    """
    parts = [part for part in fold_parts(samples, folds, seed) if part]
    runs = []
    for part in parts:
        others = [sample for other in parts if other is not part for sample in other]
        runs.append(
            evaluate(planner.refit(others) if isinstance(planner, Trainable) else planner, part, on_result)
        )
    place = {id(sample): index for index, sample in enumerate(samples)}
    scored = zip(chain(*parts), chain(*(run.results for run in runs)), strict=True)
    return Evaluation(
        planner=planner.name,
        settings={**planner.settings, "folds": folds, "fold_seed": seed},
        results=[result for _, result in sorted(scored, key=lambda pair: place[id(pair[0])])],
        seen=sum(run.seen for run in runs),
        usage=Usage.total(run.usage for run in runs),
    )


def score_sample(planner: Planner, sample: Sample) -> Result:
    """Asks a planner for one sample's plan, and scores it."""
    query = sample.query
    proposal = planner.propose(query) if isinstance(planner, TextPlanner) else Proposal(planner.plan(query))
    rankings = planner.rank_next(query, _prefixes(sample.plan)) if isinstance(planner, Ranking) else None
    return score_proposal(proposal, sample, rankings)


def score_proposal(proposal: Proposal, sample: Sample, rankings: Sequence[Plan] | None = None) -> Result:
    """Scores a plan against a sample's path, and runs it in the simulator.

    Args:
        rankings: The planner's guesses at the next skill, one list for each prefix of the sample's path.
            Without them, what remains of the plan is the guess.
    """
    query, reference, plan = sample.query, sample.plan, canonical_plan(proposal.plan)
    if rankings is None:
        rankings = [remaining(plan, prefix) for prefix in _prefixes(reference)]
    guesses = [(step, canonical_plan(ranking[:3])) for step, ranking in zip(reference, rankings, strict=True)]
    outcome = execute(query, plan)
    return Result(
        id=sample.id,
        task=query.task,
        biome=query.biome,
        structures=query.structures,
        context_matters=bool(sample.context_matters),
        reference=reference,
        plan=plan,
        top1_hits=sum(step in guess[:1] for step, guess in guesses),
        top3_hits=sum(step in guess for step, guess in guesses),
        works=outcome.chance,
        failure=outcome.failure.message if outcome.failure else None,
        text=proposal.text,
        unmatched=proposal.unmatched,
        tokens=proposal.tokens,
    )


def _prefixes(plan: Plan) -> list[Plan]:
    return [plan[:length] for length in range(len(plan))]


def remaining(plan: Plan, prefix: Plan) -> Plan:
    """The steps of the plan that the prefix lacks, each once: first those after the last that it has."""
    done = Counter(prefix)
    waiting: list[str] = []
    passed_over: list[str] = []
    for step in plan:
        if done[step]:
            done[step] -= 1
            passed_over += waiting
            waiting = []
        else:
            waiting.append(step)
    return tuple(dict.fromkeys([*waiting, *passed_over]))
