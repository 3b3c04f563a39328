"""The WebSockets' addresses."""

from typing import Any

from django.urls import path

from apps.runs.live.viewer import EpisodeViewer
from apps.runs.remote.socket import remote_agent
from apps.training.viewer import TrainingViewer


def _route(address: str, application: Any) -> Any:
    """The stubs of `path` know only HTTP views."""
    return path(address, application)


# For viewers too.
watching = [
    _route("ws/v1/episodes/<int:pk>/", EpisodeViewer.as_asgi()),
    _route("ws/v1/trainings/<int:pk>/", TrainingViewer.as_asgi()),
]
acting = [_route("ws/v1/play/", remote_agent)]
