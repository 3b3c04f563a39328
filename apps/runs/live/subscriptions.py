"""What the viewers of one job share in a web server: one subscription, and each read of the database."""

import asyncio
import contextlib
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer

from apps.runs.jobs import notify

# A lost nudge delays a viewer by no more than this.
LOOK_SECONDS = 2
# Nudges that come faster fold into one, so a fast job arrives in batches.
LEAST_PAUSE_SECONDS = 0.04

News = TypeVar("News")


class Subscription:
    """Shares one subscription, and each read of the database, among the viewers of a job."""

    def __init__(self, job_id: int) -> None:
        self.viewers: set[asyncio.Event] = set()
        self._group = notify.viewer_group(job_id)
        self._nudged = asyncio.Event()
        self._reads: dict[Hashable, asyncio.Future[Any]] = {}
        self._tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._announce())]

    async def read(self, key: Hashable, read: Callable[[], News]) -> News:
        """Viewers that ask for the same key get the same answer, until the job next changes."""
        if key not in self._reads:
            self._reads[key] = asyncio.ensure_future(database_sync_to_async(read)())
        news: News = await asyncio.shield(self._reads[key])
        return news

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _announce(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await self._nudged.wait()
            self._nudged.clear()
            self._reads = {}
            for changed in self.viewers:
                changed.set()
            await asyncio.sleep(LEAST_PAUSE_SECONDS)

    async def _listen(self) -> None:
        layer = get_channel_layer()
        assert layer is not None
        while True:
            with contextlib.suppress(*notify.REDIS_FAILURES):
                channel = await layer.new_channel()
                try:
                    await layer.group_add(self._group, channel)
                    while True:
                        self._nudged.set()
                        await layer.receive(channel)
                finally:
                    # Its failure must not take the place of a cancellation.
                    with contextlib.suppress(*notify.REDIS_FAILURES):
                        await layer.group_discard(self._group, channel)
            await asyncio.sleep(LOOK_SECONDS)


_watches: dict[int, Subscription] = {}


@contextlib.contextmanager
def subscribed(job_id: int, changed: asyncio.Event) -> Iterator[Subscription]:
    """Joins the viewers of a job for the length of its block.

    Sets the event whenever the job may have changed. Nothing waits for a viewer that is slow.
    """
    watch = _watches[job_id] = _watches.get(job_id) or Subscription(job_id)
    watch.viewers.add(changed)
    try:
        yield watch
    finally:
        watch.viewers.remove(changed)
        if not watch.viewers:
            _watches.pop(job_id).close()
