"""Prints evaluations of planners."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from mineyard.cli.output import emit, say, table

if TYPE_CHECKING:
    from mineyard.planning.metrics import Evaluation, Grouping, Metrics
    from mineyard.scoring.statistics import Difference

_TESTED = ("score", "works", "f1", "coverage")


def condition_of(settings: Mapping[str, Any]) -> str:
    """What a planner was told and how it answered, such as `without_context_text`."""
    if "free_text" in settings and "context" in settings:
        return f"{'with' if settings['context'] else 'without'}_context{'_text' * settings['free_text']}"
    return str(settings.get("condition", ""))


def label_of(name: str, settings: Mapping[str, Any]) -> str:
    """A planner's name with its condition, for tables."""
    marks = ", ".join(filter(None, [condition_of(settings), "recorded" if settings.get("recorded") else ""]))
    return f"{name} ({marks})" if marks else name


def report(evaluations: Sequence["Evaluation"], by: "Grouping | None", as_json: bool) -> None:
    """Each is compared with every other."""
    labels = [label_of(scored.planner, scored.settings) for scored in evaluations]
    if as_json:
        for scored in evaluations:
            emit(_record(scored, [other for other in evaluations if other is not scored]))
        return
    ranked = sorted(zip(labels, evaluations, strict=True), key=lambda entry: -entry[1].summary.score)
    _table("planner", [(label, scored.summary) for label, scored in ranked])
    for label, scored in ranked:
        spans = [
            f"{name} {low:.1%} to {high:.1%}"
            for name, (low, high) in scored.intervals.items()
            if name in _TESTED
        ]
        say((f"{label}, at 95%: {', '.join(spans)}.", "dim"))
    _show_tests(ranked)
    for label, scored in ranked if by else ():
        say("")
        say((label, "bold"))
        _table(str(by), scored.by(by or "task").items())


def _record(scored: "Evaluation", others: Sequence["Evaluation"]) -> dict[str, object]:
    from mineyard.planning.metrics import GROUPINGS, compare

    return {
        "planner": scored.planner,
        "condition": condition_of(scored.settings),
        **scored.summary.model_dump(),
        "intervals": scored.intervals,
        "seen": scored.seen,
        "unmatched": sum(result.unmatched for result in scored.results),
        **scored.usage.model_dump(),
        "settings": scored.settings,
        **{
            f"by_{name}": {key: row.model_dump() for key, row in scored.by(name).items()}
            for name in GROUPINGS
        },
        "against": [
            {
                "planner": other.planner,
                "condition": condition_of(other.settings),
                **{name: asdict(difference) for name, difference in compare(scored, other).items()},
            }
            for other in others
        ],
    }


def _table(heading: str, rows: Iterable[tuple[str, "Metrics"]]) -> None:
    from mineyard.planning.metrics import METRICS

    def cells(row: "Metrics") -> list[str]:
        shortcut = (
            "-"
            if row.shortcut is None
            else f"{row.shortcut * 100:.0f} ({(row.reference_shortcut or 0) * 100:.0f})"
        )
        return [*(f"{getattr(row, name) * 100:.1f}" for name in METRICS[:-1]), shortcut]

    headings = [
        heading,
        "n",
        *(name[:5] + "." if len(name) > 5 else name for name in METRICS[:-1]),
        "shortcut (ref.)",
    ]
    table(headings, [(name, row.n, *cells(row)) for name, row in rows])


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def _show_tests(ranked: Sequence[tuple[str, "Evaluation"]]) -> None:
    from itertools import combinations

    from mineyard.planning.metrics import compare

    for (label, first), (other, second) in combinations(ranked, 2):
        tests = [(name, found) for name, found in compare(first, second).items() if name in _TESTED]
        if not tests:
            say(f"{label} against {other}: no sample in common.")
            continue
        gaps = ", ".join(f"{name} {_gap(found)}" for name, found in tests)
        say(f"{label} against {other}: {gaps}. Samples in common: {tests[0][1].pairs}.")


def _gap(difference: "Difference") -> str:
    from mineyard.scoring.statistics import signed

    mean, low, high = (signed(100 * share, 1) for share in (difference.mean, *difference.interval))
    return f"{mean} ({low} to {high}, {_p(difference.p_value)})"
