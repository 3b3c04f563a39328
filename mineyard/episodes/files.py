"""Traces as files. See `docs/reference/traces.md`."""

import json
from collections.abc import Iterator
from pathlib import Path

from mineyard._util.jsonfiles import MIB, FileError, at, parse_json, read_json
from mineyard._util.saving import write_bytes, write_text
from mineyard._util.validation import refuse_newer, validate
from mineyard.core.task.definition import MAX_STEPS
from mineyard.core.trace import Trace
from mineyard.episodes.recording import SUFFIX, Recording

MAX_TRACE_BYTES = 64 * MIB
MAX_UPLOAD_BYTES = 16 * MIB
"""For a trace that is submitted to a platform."""


def trace_json(trace: Trace) -> str:
    """The content of a trace's file, with its digest."""
    content = {"format_version": trace.format_version, "digest": trace.digest} | trace.model_dump(mode="json")
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"


def write_trace(trace: Trace, path: Path) -> None:
    """Writes `trace` to the JSON file at `path`. A crash leaves the old file or the new one, whole."""
    write_text([trace_json(trace)], path)


def write_recording(recording: Recording, trace: Trace, trace_path: Path) -> None:
    """Beside the trace. An episode with neither a world nor a model has none."""
    if recording.parts:
        write_bytes([recording.content(trace.digest)], trace_path.with_suffix(SUFFIX))


def read_trace(path: Path) -> Trace:
    """Reads and checks the trace file at `path`. Raises `InputError` if it is none."""
    return trace_from(read_json(path, max_bytes=MAX_TRACE_BYTES), str(path))


def parse_trace(content: bytes | str, source: str) -> Trace:
    """Reads and checks a trace file's `content`. `source` names it in messages."""
    return trace_from(parse_json(content, source, max_bytes=MAX_TRACE_BYTES), source)


def trace_from(data: object, source: str) -> Trace:
    """From parsed JSON. The file's `digest` is a claim like any other, so it is worked out again."""
    refuse_newer(data, source, supported=1)
    if not isinstance(data, dict) or "format_version" not in data:
        hint = (
            " Only `mineyard score` reads MineBench results."
            if isinstance(data, dict) and "trace" in data
            else ""
        )
        raise FileError(source, [f"This is not a Mineyard trace: it has no format_version.{hint}"])
    if isinstance(data.get("steps"), list) and len(data["steps"]) > MAX_STEPS:
        raise FileError(source, [f"steps: A trace holds at most {MAX_STEPS} steps."])
    trace = validate(Trace, {key: value for key, value in data.items() if key != "digest"}, source)
    if problem := next(_inconsistencies(trace), None):
        raise FileError(source, [problem])
    return trace


def _inconsistencies(trace: Trace) -> Iterator[str]:
    for index, step in enumerate(trace.steps):
        if step.number != index + 1:
            yield at(["steps", index, "number"], f"Expected {index + 1}, not {step.number}.")
    fired = sum(event.kind == "disturbance" for step in trace.steps for event in step.events)
    if fired > len(trace.task.disturbances):
        yield f"steps: {fired} disturbances fire, and the task has {len(trace.task.disturbances)}."
