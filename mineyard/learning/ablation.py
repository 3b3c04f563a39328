"""Runs an ablation's trainings one after another, and writes its report."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from html import escape
from pathlib import Path

from mineyard._util.saving import write_text
from mineyard.errors import CancelledError, InputError
from mineyard.learning.job import run_job
from mineyard.learning.report import AblationReport, ablation_report
from mineyard.learning.results import RESULT_FILE, Progress, Saved, read_result
from mineyard.learning.settings import AblationGrid, TrainingSettings, condition_name

Reporter = Callable[[TrainingSettings], AbstractContextManager[Callable[[Progress | Saved], None]]]

_WIDTH, _HEIGHT, _MARGIN, _LEGEND = 560, 320, 44, 240


def run_ablation(
    grid: AblationGrid,
    out: Path,
    reporter: Reporter = lambda _: nullcontext(lambda _: None),
    cancelled: Callable[[], bool] = lambda: False,
) -> AblationReport:
    """Trains each condition and seed of a grid into a folder under `out`, and writes the report.

    Trainings that have finished in `out` are kept, and one that was cut short goes on.
    """
    results = []
    for settings in grid.expand():
        folder = out / f"{condition_name(settings)}-seed-{settings.seed}"
        if not (folder / RESULT_FILE).exists():
            with reporter(settings) as report:
                try:
                    run_job(settings, folder, report, cancelled)
                except CancelledError:
                    raise CancelledError("Stopped, and saved. The same command goes on from here.") from None
        results.append(read_result(folder))
        if results[-1].settings.model_copy(update={"device": settings.device}) != settings:
            raise InputError(f"{folder} holds a training with other settings. Choose another --out.")
    compared = ablation_report(results)
    write_text([compared.model_dump_json()], out / "report.json")
    write_text([draw_curves(compared)], out / "curves.svg")
    return compared


def draw_curves(report: AblationReport) -> str:
    """An SVG chart of each condition's mean success, in a band that is its interval."""
    last = report.conditions[0].curve[-1].timesteps
    right, bottom = _MARGIN + _WIDTH, _MARGIN + _HEIGHT

    def place(timesteps: int, success: float | None) -> str:
        return f"{_MARGIN + _WIDTH * timesteps / last:.0f},{bottom - _HEIGHT * (success or 0):.0f}"

    def label(x: float, y: float, text: str, anchor: str = "start", colour: str = "#333") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'

    parts = [label(_MARGIN, _MARGIN - 16, "Success of the greedy policy, by timesteps, with 95% intervals")]
    for quarter in range(5):
        y = bottom - _HEIGHT * quarter / 4
        parts += [
            f'<path d="M{_MARGIN},{y}H{right}" stroke="#ddd"/>',
            label(_MARGIN - 6, y + 4, f"{quarter * 25}%", "end"),
            label(_MARGIN + _WIDTH * quarter / 4, bottom + 18, f"{last * quarter // 4:,}", "middle"),
        ]
    for index, condition in enumerate(report.conditions):
        colour, curve = f"hsl({360 * index // len(report.conditions)},70%,38%)", condition.curve
        edges = [(p.timesteps, p.success.low) for p in curve] + [
            (p.timesteps, p.success.high) for p in curve[::-1]
        ]
        line = " ".join(place(point.timesteps, point.success.mean) for point in curve)
        parts += [
            f'<polygon points="{" ".join(place(*edge) for edge in edges)}" fill="{colour}" opacity=".1"/>',
            f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>',
            label(right + 16, _MARGIN + 4 + 20 * index, condition.name, colour=colour),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {right + _LEGEND} {bottom + _MARGIN}" '
        f'font-family="sans-serif" font-size="13" style="background:#fff">\n{chr(10).join(parts)}\n</svg>\n'
    )
