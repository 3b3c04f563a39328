import asyncio
import json

import pytest
from channels.db import database_sync_to_async
from channels.layers import get_channel_layer

from apps.runs.jobs import lifecycle, notify
from apps.runs.live import subscriptions, viewer
from apps.runs.results.traces import store_progress
from tests.platform.results import scored
from tests.platform.running import PATIENCE_SECONDS
from tests.support.traces import Story

STEPS, VIEWERS = 5, 40


class Line:
    """One viewer's connection. With `room` for one message, the server's second send blocks."""

    def __init__(self, episode, room=0):
        self.incoming, self.outgoing, self.numbers = asyncio.Queue(), asyncio.Queue(room), []
        self.incoming.put_nowait({"type": "websocket.connect"})
        scope = {"type": "websocket", "query_string": b"", "url_route": {"kwargs": {"pk": episode.pk}}}
        self.task = asyncio.create_task(
            viewer.EpisodeViewer.as_asgi()(scope, self.incoming.get, self.outgoing.put)
        )

    async def read_up_to(self, number):
        while number not in self.numbers:
            update = json.loads((await self.outgoing.get()).get("text", "{}"))
            self.numbers += [step["number"] for step in update.get("steps", [])]

    async def leave(self):
        self.incoming.put_nowait({"type": "websocket.disconnect", "code": 1000})
        await self.task


@pytest.mark.django_db(transaction=True)
def test_viewers_share_their_reads_and_a_stalled_one_holds_up_nobody_and_misses_nothing(queue, monkeypatch):
    episode, lease = queue(["stone_pickaxe"]).episodes.get(), lifecycle.claim("a")
    story, reads, encoded = Story(), [], viewer._encoded
    monkeypatch.setattr(viewer, "_encoded", lambda *asked: reads.append(asked) or encoded(*asked))

    async def play():
        stalled, lines = Line(episode, room=1), [Line(episode) for _ in range(VIEWERS)]
        for number in range(1, STEPS + 1):
            await database_sync_to_async(store_progress)(lease, episode, story.do("jump").trace("running"))
            await get_channel_layer().group_send(notify.viewer_group(lease.job.pk), {"type": "job.changed"})
            await asyncio.gather(*(line.read_up_to(number) for line in lines))
        await stalled.read_up_to(STEPS)
        await asyncio.gather(*(line.leave() for line in (stalled, *lines)))
        return [line.numbers for line in (stalled, *lines)]

    assert asyncio.run(asyncio.wait_for(play(), PATIENCE_SECONDS)) == [[1, 2, 3, 4, 5]] * (VIEWERS + 1)
    assert (len(reads) < STEPS * VIEWERS / 4, subscriptions._watches) == (True, {})


def test_the_feed_of_a_result_with_no_trace_ends_at_once(user):
    update = viewer.update_after(scored("imported", "gather_wood", 0, True, step_count=9), viewer.Cursor())
    assert (update["steps"], update["done"]) == ([], True)
