"""What the fault script holds the platform to. Triggers in the database see every write, whoever dies."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import psutil

from benchmarks.cluster import Cluster, alive, family, wait_for
from mineyard.episodes.files import trace_from

HOLDER = (
    "SELECT 1 FROM runs_job job JOIN runs_episode episode ON episode.job_id = job.id "
    "WHERE episode.id = NEW.episode_id AND job.status = 'running' AND job.attempt = NEW.attempt"
)
TRIGGERS = {
    "note_ending": (
        "UPDATE OF status ON runs_job",
        "INSERT INTO audit_endings SELECT NEW.id WHERE NEW.status NOT IN ('queued', 'running')",
    ),
    "note_step": (
        "INSERT ON runs_step",
        "INSERT INTO audit_steps "
        f"SELECT NEW.episode_id, NEW.attempt, NEW.number, NEW.record, EXISTS({HOLDER})",
    ),
    "note_relearning": (
        "INSERT ON training_point",
        "INSERT INTO audit_relearnt SELECT NEW.timesteps "
        "WHERE NEW.timesteps < (SELECT MAX(timesteps) FROM training_checkpoint)",
    ),
}
COMPARED = ("digest", "success", "score", "capabilities", "steps", "ended_reason")


class Audit:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.processes: set[psutil.Process] = set()
        cluster.sql("CREATE TABLE audit_endings (job bigint)")
        cluster.sql("CREATE TABLE audit_relearnt (timesteps bigint)")
        cluster.sql(
            "CREATE TABLE audit_steps (episode bigint, attempt int, number int, record text, held bool)"
        )
        for name, (event, action) in TRIGGERS.items():
            body = f"BEGIN {action}; END"
            if cluster.database_url:
                code = f"$$ BEGIN {action}; RETURN NULL; END $$"
                cluster.sql(f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS {code}")
                body = f"EXECUTE FUNCTION {name}()"
            cluster.sql(f"CREATE TRIGGER {name} AFTER {event} FOR EACH ROW {body}")

    def note_processes(self) -> None:
        """Call it before a kill, while each process can still be found through its parent."""
        self.processes.update(member for role in self.cluster.roles.values() for member in family(role))

    def orphans(self) -> list[str]:
        """The processes that were seen, and now live on outside every running role."""

        def strays() -> list[psutil.Process]:
            kept = {member for role in self.cluster.roles.values() for member in family(role)}
            return [process for process in self.processes - kept if alive(process)]

        with contextlib.suppress(TimeoutError):
            wait_for("the last processes to end", lambda: not strays(), 30)
        return [f"Process {process.pid} is an orphan: {process.cmdline()}" for process in strays()]

    def endings(self) -> Iterator[str]:
        counted = (
            "SELECT id, status, (SELECT COUNT(*) FROM audit_endings WHERE job = id), error FROM runs_job"
        )
        for job, status, endings, error in self.cluster.sql(counted):
            if (status, endings) != ("finished", 1):
                yield f"Job {job} is {status}, and ended {endings} times. {error}"

    def steps(self) -> Iterator[str]:
        written = self.cluster.sql("SELECT episode, attempt, number, record, held FROM audit_steps")
        stored = set(self.cluster.sql("SELECT episode_id, attempt, number, record FROM runs_step"))
        numbers = defaultdict(list)
        for episode, attempt, number, record, held in written:
            numbers[episode].append(number)
            if (episode, attempt, number, record) not in stored:
                yield f"Step {number} of episode {episode}, attempt {attempt}, was lost or changed."
            if not held:
                yield f"Step {number} of episode {episode} was written without the lease."
        # A resumed episode goes on counting, so no step is ever written twice.
        for episode, own in numbers.items():
            if sorted(own) != list(range(1, len(own) + 1)):
                yield f"Episode {episode} has the steps {own}."

    def results(self, episodes: Sequence[dict[str, Any]], headless: Sequence[str]) -> Iterator[str]:
        """`headless` holds the lines of `mineyard bench --json`, which no fault has touched."""
        expected = {(each["task"], each["agent"], each["seed"]): each for each in map(json.loads, headless)}
        for episode in episodes:
            clean = expected[episode["task"], episode["agent"], episode["seed"]]
            if differing := [name for name in COMPARED if episode[name] != clean[name]]:
                yield f"Episode {episode['id']} differs from the headless one in {', '.join(differing)}."
            elif (
                trace_from(self.cluster.api(f"episodes/{episode['id']}/trace/"), "").digest != clean["digest"]
            ):
                yield f"The stored steps of episode {episode['id']} do not give its digest."
        rows = self.cluster.api("leaderboard/")["results"]
        if (ranked := sum(row["episodes"] for row in rows)) != len(episodes):
            yield f"The leaderboard counts {ranked} episodes, not {len(episodes)}."

    def training(self, planned: int) -> Iterator[str]:
        [(reached, success)] = self.cluster.sql("SELECT timesteps, success FROM training_training")
        saved = [row[0] for row in self.cluster.sql("SELECT id FROM training_checkpoint")]
        if reached < planned or success is None:
            yield f"The training stands at {reached} of {planned} steps, with the success rate {success}."
        for (timesteps,) in self.cluster.sql("SELECT timesteps FROM audit_relearnt"):
            yield f"The training went back to step {timesteps}, which is before its last checkpoint."
        for checkpoint in saved:
            if self.cluster.client.get(f"/api/v1/checkpoints/{checkpoint}/file/").is_error:
                yield f"Checkpoint {checkpoint} cannot be downloaded."
