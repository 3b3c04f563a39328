"""Stores an episode's recording as rows, and reads it back."""

import struct
from collections.abc import Sequence

from django.db.models import QuerySet

from apps.replay.models import Part
from apps.runs.models import Episode
from mineyard.core import transcripts
from mineyard.episodes import recording

BYTES_PER_REPLY = 1024 * 1024


def store(episode: Episode, parts: Sequence[recording.Part]) -> None:
    """Stores parts of a recording for the episode's present attempt, and deletes earlier attempts'."""
    if episode.attempt > 1:
        Part.objects.filter(episode=episode, attempt__lt=episode.attempt).delete()
    Part.objects.bulk_create(Part(episode=episode, attempt=episode.attempt, **vars(part)) for part in parts)


def of(episode: Episode) -> QuerySet[Part]:
    """The stored parts of an episode's present attempt."""
    return Part.objects.filter(episode=episode, attempt=episode.attempt)


def kinds_of(episode: Episode) -> set[str]:
    """Which kinds of part, such as `clip`, an episode has stored."""
    return set(of(episode).order_by().values_list("kind", flat=True).distinct())


def clips_from(episode: Episode, step: int) -> bytes:
    """The clips from this step on, as many as fit in about one reply.

    Each comes after its length, since a browser unpacks only one gzip member at a time.
    """
    framed = bytearray()
    clips = of(episode).filter(kind="clip", step__gte=step).values_list("content", flat=True)
    for content in clips.iterator(chunk_size=50):
        framed += struct.pack(">I", len(content)) + content
        if len(framed) >= BYTES_PER_REPLY:
            break
    return bytes(framed)


def steps_with_transcript(episode: Episode) -> list[int]:
    """The numbers of the steps whose model request and reply are stored."""
    return list(of(episode).filter(kind="transcript").values_list("step", flat=True))


def transcript(episode: Episode, step: int) -> transcripts.Transcript | None:
    """The model's request and reply at one step, or None."""
    so_far = of(episode).filter(kind="transcript", step__lte=step)
    if not so_far.filter(step=step).exists():
        return None
    contents = so_far.values_list("content", flat=True)
    return transcripts.unpack(recording.read_line(bytes(content)) for content in contents)


def export(episode: Episode, digest: str) -> bytes | None:
    """An episode's recording as a file, or None if it has none. `digest` is its trace's."""
    contents = of(episode).order_by("step", "-kind").values_list("content", flat=True)
    return recording.file_content(digest, [bytes(content) for content in contents]) if contents else None
