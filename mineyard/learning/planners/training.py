"""Trains a planner into a folder: by imitation, and then T5 by reinforcement."""

import math
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from mineyard._util.version import __version__
from mineyard.errors import CancelledError, InputError
from mineyard.learning.checkpoints import PlannerCheckpoint
from mineyard.learning.journal import Journal, claim, find_device
from mineyard.learning.planners import storage, validation
from mineyard.learning.planners.data import TrainingData
from mineyard.learning.planners.objectives import Imitation, Reinforcement, imitated
from mineyard.learning.planners.records import PlannerInfo, PlannerProgress, PlannerResult
from mineyard.learning.planners.settings import NETWORK, Decoding, DTSettings, PlannerSettings, T5Settings
from mineyard.learning.results import Saved
from mineyard.learning.weights import has_moments, load_moments
from mineyard.sim.calibration.file import current_calibration
from mineyard.skills.table import SKILLS

Report = Callable[[PlannerProgress | Saved], None]

_CURVE_POINTS = {"dt": 20, "t5": 10}
_CURVE_ROWS = {"dt": 256, "t5": 96}
_MAY_CHANGE_ON_RESUME = ("save_freq", "device")
_WARM_UP = 0.05


def train_planner(
    settings: PlannerSettings,
    data: TrainingData,
    out: Path,
    *,
    resume: PlannerCheckpoint | None = None,
    fine_tune: PlannerCheckpoint | None = None,
    report: Report = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> PlannerResult:
    """Trains a planner into the folder `out`.

    Once `cancelled` gives true, it saves a checkpoint and raises `CancelledError`.

    Args:
        resume: A checkpoint of this training to go on from.
        fine_tune: A checkpoint that gives only the first weights.
        report: Called with each point of the curve, and for each checkpoint.
    """
    if resume:
        keys = type(settings).model_fields
        _check_same(
            resume, settings, ["algorithm", *(key for key in keys if key not in _MAY_CHANGE_ON_RESUME)]
        )
        if resume.info.data.digest != data.summary.digest:
            raise InputError(f"{resume.source} was trained on other rows. To start from it, use --fine-tune.")
    elif fine_tune:
        _check_same(fine_tune, settings, NETWORK)
    if settings.supervised_steps and not imitated(settings, data.train):
        raise InputError("Every row has the return 0, and T5 imitates no failure. Give it some that won.")
    device = find_device(settings.device)
    torch.set_num_threads(1)
    with claim(out, resume), closing(Journal(out, PlannerProgress, resume, report)) as journal:
        return _Run(settings, data, journal, device, resume, fine_tune).finish(cancelled)


def _check_same(checkpoint: PlannerCheckpoint, settings: PlannerSettings, keys: Iterable[str]) -> None:
    for key in keys:
        if (then := getattr(checkpoint.info.settings, key, None)) != (now := getattr(settings, key, None)):
            raise InputError(
                f"{checkpoint.source} was trained with {key} {then}, and this training has {now}."
            )
    if checkpoint.info.skills != list(SKILLS):
        raise InputError(f"{checkpoint.source} has another version's skills. It can plan, but not train on.")


class _Run:
    def __init__(
        self,
        settings: PlannerSettings,
        data: TrainingData,
        journal: Journal[PlannerProgress],
        device: torch.device,
        resume: PlannerCheckpoint | None,
        fine_tune: PlannerCheckpoint | None,
    ) -> None:
        self._settings, self._data, self._journal, self._resume = settings, data, journal, resume
        self._done = journal.saved_at
        self._figures: list[float] = []
        start = resume or fine_tune
        self._seen = {sample.query.fingerprint for sample in data.train}
        self._seen.update(storage.seen_by(start) if start else ())
        self._fine_tunes = resume.info.fine_tunes if resume else fine_tune.checksum if fine_tune else None
        is_dt = isinstance(settings, DTSettings)
        self._decoding = Decoding(
            decoding="consensus" if is_dt else "greedy",
            target_return=1 if is_dt and data.has_returns else None,
        )
        torch.manual_seed(settings.seed)
        network = storage.load_network(start, settings) if start else storage.new_network(settings)
        network.learn_words(sample.query for sample in data.train)
        self._network = network.to(device)
        self._optimizer: torch.optim.Optimizer | None = None
        # Spread over the rows, which a file may hold in the order of their tasks.
        self._watched = data.val[:: math.ceil(len(data.val) / _CURVE_ROWS[settings.algorithm]) or 1]

    def finish(self, cancelled: Callable[[], bool]) -> PlannerResult:
        settings, journal = self._settings, self._journal
        if not journal.curve:
            self._note()
        self._stage(Imitation, range(settings.supervised_steps), settings.learning_rate, cancelled)
        if isinstance(settings, T5Settings):
            steps = range(settings.supervised_steps, settings.timesteps)
            self._stage(Reinforcement, steps, settings.reinforce_rate, cancelled)
        result = PlannerResult(
            settings=settings,
            data=self._data.summary,
            calibration=current_calibration().digest,
            timesteps=self._done,
            checkpoint=self._save().name,
            curve=journal.curve,
            **journal.times(),
        )
        journal.conclude(result)
        return result

    def _stage(
        self, kind: type[Imitation | Reinforcement], steps: range, rate: float, cancelled: Callable[[], bool]
    ) -> None:
        if self._done >= steps.stop:
            return
        settings, network = self._settings, self._network
        objective = kind(network, settings, self._data.train)
        sizes = network.step_sizes()
        groups = [{"params": [weights]} for weights, _ in sizes]
        optimizer = self._optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )
        cold_at = self._done
        if self._resume and has_moments(self._resume):
            load_moments(optimizer, self._resume)
            cold_at = steps.start
        for step in range(self._done, steps.stop):
            if cancelled():
                self._save()
                raise CancelledError
            warmth = min((step + 1 - cold_at) / max(_WARM_UP * len(steps), 1), 1)
            for group, (_, size) in zip(optimizer.param_groups, sizes, strict=True):
                group["lr"] = rate * size * warmth * (steps.stop - step) / len(steps)
            self._update(objective, optimizer, step)
            last = self._done == steps.stop
            if last or self._done % max(settings.timesteps // _CURVE_POINTS[settings.algorithm], 1) == 0:
                self._note()
            if (last or self._done % settings.steps_between_saves == 0) and self._done < settings.timesteps:
                self._save()

    def _update(
        self, objective: Imitation | Reinforcement, optimizer: torch.optim.Optimizer, step: int
    ) -> None:
        torch.manual_seed(int(np.random.SeedSequence([self._settings.seed, step]).generate_state(1)[0]))
        self._network.train()
        loss, figure = objective.loss(step)
        if loss is not None:
            loss.backward()  # type: ignore[no-untyped-call]
            if not torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1, foreach=True).isfinite():
                raise InputError(f"The training diverged at step {step + 1}. Lower the learning rate.")
            optimizer.step()
            optimizer.zero_grad()
        self._figures.append(figure)
        self._done = step + 1

    def _note(self) -> None:
        imitating = self._done <= self._settings.supervised_steps
        figures = validation.figures(self._network, self._watched, self._decoding.target_return)
        if self._figures:
            figures["loss" if imitating else "reward"], self._figures = fmean(self._figures), []
        self._journal.note(
            PlannerProgress(
                timesteps=self._done,
                wall_seconds=self._journal.times()["wall_seconds"],
                stage="supervised" if imitating else "reinforcement",
                **{name: round(value, 5) for name, value in figures.items()},
            )
        )

    def _save(self) -> Path:
        network = self._network
        info = PlannerInfo(
            settings=self._settings,
            timesteps=self._done,
            skills=network.skills,
            vocabulary=list(network.vocabulary),
            shape=getattr(network, "shape", None),
            data=self._data.summary,
            decoding=self._decoding,
            fine_tunes=self._fine_tunes,
            calibration=current_calibration().digest,
            mineyard_version=__version__,
            **self._journal.times(),
        )
        return self._journal.save(info, storage.stored_tensors(network, self._optimizer, self._seen))
