"""The live feed of a training. Each message holds the whole curve, so none can miss or repeat a point."""

from typing import Any

from channels.db import database_sync_to_async

from apps.runs.live.viewer import NOT_FOUND, JobViewer
from apps.training import selectors
from apps.training.api.serializers import TrainingDetailSerializer
from apps.training.models import Training


def update_of(training: Training) -> dict[str, Any]:
    """The message with a training's present state and whole curve."""
    return {"training": TrainingDetailSerializer(training).data, "done": not training.active}


class TrainingViewer(JobViewer):
    """The WebSocket that sends a training's state whenever it changes."""

    sent: dict[str, Any] | None = None

    async def connect(self) -> None:
        await self.accept()
        self.rows = selectors.trainings().filter(pk=self.scope["url_route"]["kwargs"]["pk"])
        if training := await database_sync_to_async(self.rows.first)():
            await self.follow(training.job_id)
        else:
            await self.close(NOT_FOUND, "No such training.")

    async def send_news(self) -> bool:
        update = await self.watch.read("training", lambda: update_of(self.rows.get()))
        if update != self.sent:
            await self.send_json(update)
        self.sent = update
        return bool(update["done"])
