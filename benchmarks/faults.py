"""Plays episodes and a training while it kills the platform's processes, each by its id.

python -m benchmarks.faults [--episodes 200] [--rounds 3] [--short]

Each round kills a bot, a worker's process, a whole worker, Redis, the web server and the reaper, and pauses
a worker until its job is taken from it. The training loses its learner, and later its whole worker. At last
`mineyard up` takes over the queue, and is killed and started again. It exits 1 unless every episode ended
once, as it does headless, no stored step was lost and no process was orphaned. `scripts/with-postgres` runs
it on PostgreSQL.
"""

import argparse
import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import psutil

from benchmarks.cluster import MINEYARD, Cluster, family, running, wait_for
from benchmarks.fault_audit import Audit

TASKS = ("stone_pickaxe", "obtain_wooden_pickaxe")
# They repeat, so that the headless play to compare with is soon done.
SEEDS = 10
WORKERS = ("worker1", "worker2")
OUTAGE_SECONDS = 3
# On SQLite, a worker that is paused in a write holds up the reaper too. It is then let go, and paused again.
MAX_PAUSE_SECONDS = 35
# No job is hit twice, since a third fault would rightly end it as an error.
IN_PLAY = (
    "SELECT job.id, job.worker FROM runs_job job JOIN runs_episode episode ON episode.job_id = job.id WHERE "
    "job.status = 'running' AND job.attempt = 1 AND episode.attempt = 1 AND step_count BETWEEN 1 AND 10"
)
FRESH = (
    "SELECT 1 FROM runs_job WHERE queue = 'embedded' "
    "AND (attempt = 0 OR attempt = 1 AND status = 'running' AND id NOT IN ({}))"
)
IN_TRAINING = (
    "SELECT job.id, job.worker FROM runs_job job WHERE job.status = 'running' AND job.queue = 'training' "
    "AND job.failures = 0 AND EXISTS (SELECT 1 FROM training_checkpoint)"
)


class Saboteur:
    def __init__(self, cluster: Cluster, audit: Audit, tasks: Sequence[str]) -> None:
        self.cluster, self.audit, self.tasks = cluster, audit, tasks
        self.runs: list[int] = []
        self.queued = 0
        self.done: Counter[str] = Counter()
        self.hit: set[int] = set()

    def queue_up_to(self, count: int) -> None:
        """Episodes of each task."""
        while self.queued < count:
            seeds = [1 + number % SEEDS for number in range(self.queued, count)][:SEEDS]
            self.runs.append(self.cluster.benchmark(self.tasks, ["expert"], seeds))
            self.queued += len(seeds)

    @contextlib.contextmanager
    def caught(self, query: str = IN_PLAY) -> Iterator[tuple[int, psutil.Process]]:
        """A job in mid-play, and its worker's process, paused so that the job cannot slip to its end."""

        def catch() -> tuple[int, psutil.Process] | None:
            for job, name in self.cluster.sql(query):
                ours = (member for role in self.cluster.roles.values() for member in family(role))
                worker = next((each for each in ours if name.endswith(f":{each.pid}")), None)
                if worker and (job not in self.hit or query != IN_PLAY):
                    worker.suspend()
                    if (job, name) in self.cluster.sql(query):
                        return job, worker
                    worker.resume()
            if query == IN_PLAY and not self.cluster.sql(FRESH.format(",".join(map(str, self.hit | {0})))):
                self.cluster.await_web()
                self.queue_up_to(self.queued + 1)
            return None

        job, worker = wait_for("a job to break off", catch)
        self.hit.add(job)
        self.audit.note_processes()
        try:
            yield job, worker
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.resume()

    def kill_bot(self) -> None:
        with self.caught() as (_, worker):
            _child(worker, "main.ts").kill()

    def kill_learner(self) -> None:
        with self.caught(IN_TRAINING) as (_, worker):
            _child(worker, "learning.job").kill()

    def kill_worker_process(self) -> None:
        with self.caught() as (_, worker):
            worker.kill()

    def kill_whole_worker(self, query: str = IN_PLAY) -> None:
        with self.caught(query) as (_, worker):
            role = next(name for name, process in self.cluster.roles.items() if process.pid == worker.ppid())
            self.cluster.roles[role].kill()
            worker.kill()
        self._restart(role)

    def kill_whole_trainer(self) -> None:
        self.kill_whole_worker(IN_TRAINING)

    def pause_worker(self) -> None:
        while True:
            with self.caught() as (job, _), contextlib.suppress(TimeoutError):
                taken = f"SELECT 1 FROM runs_job WHERE id = {job} AND failures > 0"
                wait_for("the reaper", lambda: self.cluster.sql(taken), MAX_PAUSE_SECONDS)  # noqa: B023
                return

    def kill_redis(self) -> None:
        self._kill("redis")

    def kill_web_server(self) -> None:
        self._kill("web")

    def kill_reaper(self) -> None:
        self._kill("reaper")

    def kill_mineyard_up(self) -> None:
        self.audit.note_processes()
        for role in [*WORKERS, "trainer", "reaper", "web", "redis"]:
            self.cluster.stop(role)
        self.cluster.environment["MINEYARD_REDIS_URL"] = ""
        self.cluster.start("up", [MINEYARD, "up", "--port", str(self.cluster.port)])
        with self.caught():
            self.cluster.roles["up"].kill()
        self._restart("up")

    def _kill(self, role: str) -> None:
        self.audit.note_processes()
        self.cluster.roles[role].kill()
        time.sleep(OUTAGE_SECONDS)
        self._restart(role)

    def _restart(self, role: str) -> None:
        self.cluster.roles[role].wait()
        self.cluster.start(role)

    def strike(self, fault: Callable[[], None]) -> None:
        fault()
        self.done[fault.__name__.replace("_", " ")] += 1


def _child(parent: psutil.Process, mark: str) -> psutil.Process:
    return next(child for child in parent.children() if mark in " ".join(child.cmdline()))


def _faults(saboteur: Saboteur, rounds: int, short: bool) -> Sequence[Callable[[], None]]:
    at_jobs = [
        saboteur.kill_bot,
        saboteur.kill_worker_process,
        saboteur.kill_whole_worker,
        saboteur.pause_worker,
    ]
    at_services = [saboteur.kill_redis, saboteur.kill_web_server, saboteur.kill_reaper]
    return [*(at_jobs + at_services) * rounds, *([] if short else [saboteur.kill_mineyard_up])]


def survive(episodes: int, rounds: int, short: bool) -> list[str]:
    """Returns what went wrong."""
    tasks = TASKS[:1] if short else TASKS
    timesteps, each_task = (3000 if short else 20_000), episodes // len(tasks)
    with running() as cluster:
        audit = Audit(cluster)
        saboteur = Saboteur(cluster, audit, tasks)
        cluster.start("trainer", [MINEYARD, "worker", "--queue", "training"])
        for name in WORKERS:
            cluster.start(name, [MINEYARD, "worker", "--queue", "embedded"])
        asked = {"tasks": ["gather_wood"], "timesteps": timesteps, "save_freq": timesteps // 20}
        training = cluster.api("runs/", {"kind": "training", "eval_episodes": 8, **asked})["id"]
        saboteur.strike(saboteur.kill_learner)

        # The episodes come a few at a time, so that each fault meets some.
        faults = _faults(saboteur, rounds, short)
        for place, fault in enumerate(faults):
            saboteur.queue_up_to(each_task * (place + 1) // len(faults))
            saboteur.strike(fault)
            cluster.await_web()
            if place == 0 and not short:
                saboteur.strike(saboteur.kill_whole_trainer)
        for run in [*saboteur.runs, training]:
            cluster.await_run(run)

        played = [episode for run in saboteur.runs for episode in cluster.episodes(run)]
        bench = [
            "bench",
            "--agent",
            "expert",
            "--seed",
            f"1-{min(saboteur.queued, SEEDS)}",
            "--json",
            "--task",
        ]
        headless = [line for task in tasks for line in cluster.output(*bench, task).splitlines()]
        found = [audit.endings(), audit.steps(), audit.results(played, headless), audit.training(timesteps)]
        problems = [*itertools.chain(*found), *audit.orphans()]
        _report(cluster, saboteur, len(played))
        audit.note_processes()
    return problems + audit.orphans()


def _report(cluster: Cluster, saboteur: Saboteur, episodes: int) -> None:
    [(steps,)] = cluster.sql("SELECT COUNT(*) FROM audit_steps")
    again = dict(cluster.sql("SELECT queue, SUM(attempt - 1) FROM runs_job GROUP BY queue"))
    print(f"{cluster.database}: {episodes} episodes with {steps:,} stored steps, and a training")
    print("Faults:", ", ".join(f"{name} {count}" for name, count in saboteur.done.items()))
    print(f"Started over: episodes {again['embedded']} times, the training {again['training']}")
    print(f"Processes watched: {len(saboteur.audit.processes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--short", action="store_true", help="7 episodes, a small training and one round")
    options = parser.parse_args()
    problems = survive(7, 1, True) if options.short else survive(options.episodes, options.rounds, False)
    print("\n".join(problems) or "Nothing was lost, repeated, held against an agent or orphaned.")
    raise SystemExit(bool(problems))


if __name__ == "__main__":
    main()
