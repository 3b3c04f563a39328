"""Adds the recording that `mineyard bench` wrote to an episode that was submitted."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from apps.common.errors import RefusedError
from apps.replay import parts
from apps.runs.kinds import owns
from apps.runs.models import Episode
from apps.runs.results.traces import export_trace
from mineyard.episodes.recording_files import parse_recording
from mineyard.errors import InputError


def may_attach(user: User, episode: Episode) -> bool:
    """Whether the episode was submitted with a trace, and the user owns it or is an admin."""
    submitted = episode.origin != Episode.Origin.HERE and episode.envelope is not None
    return submitted and owns(user, episode.run)


def attach(user: User, episode: Episode, content: bytes, name: str) -> None:
    """Stores an uploaded recording with a submitted episode.

    What is stored stays, so a verified episode keeps the world of its replay here.
    """
    trace = may_attach(user, episode) and export_trace(episode)
    if not trace:
        raise PermissionDenied("Only whoever submitted an episode, or an admin, can add its recording.")
    try:
        found = parse_recording(content, name, trace)
    except InputError as error:
        raise RefusedError("file", str(error)) from None
    with transaction.atomic():
        stored = parts.kinds_of(Episode.objects.select_for_update().get(pk=episode.pk))
        new = [part for part in found if part.kind not in stored]
        if not new:
            raise RefusedError("file", f"The episode already has all that {name} holds.")
        parts.store(episode, new)
