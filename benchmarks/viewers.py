"""How late the viewers of one episode get its steps, while one more viewer reads nothing.

python -m benchmarks.viewers [--viewers 200] [--rate 5] [--steps 300]

A remote agent sets the pace. A delay runs from the moment that the agent sends its move to the moment that
a viewer has the step, so it holds the relay to the worker, the tool and the storing too. It exits 1 if any
viewer misses or repeats a step, if the 95th percentile is 250 ms or more, or under 95% of the rate.
"""

import argparse
import asyncio
import contextlib
import json
import socket
import statistics
import time

from websockets.asyncio.client import ClientConnection, connect

from benchmarks.cluster import MINEYARD, Cluster, cpu_seconds, running
from mineyard.client.protocol import PATH, ActionMessage, Play

THOUGHT = "A language model's thought is about this long. " * 8
MAX_DELAY_MS_LENGTH = 250
LEAST_SHARE_OF_RATE = 0.95


def line_to(cluster: Cluster, path: str, own_socket: socket.socket | None = None) -> connect:
    address = cluster.address.replace("http", "ws", 1) + path
    headers = {"Authorization": cluster.client.headers["Authorization"]}
    if own_socket:
        return connect(
            address, additional_headers=headers, sock=own_socket, compression=None, ping_interval=None
        )
    return connect(address, additional_headers=headers, proxy=None, open_timeout=120)


async def stall(cluster: Cluster, path: str) -> ClientConnection:
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    narrow.connect(("127.0.0.1", cluster.port))
    line = await line_to(cluster, path, narrow)
    line.transport.pause_reading()
    return line


async def watch(line: ClientConnection, ended: asyncio.Barrier) -> list[tuple[int, float]]:
    """Each step's number, and when it came."""
    # They are read afterwards, since all viewers share this process and would wait for each other.
    came = [(message, time.monotonic()) async for message in line]
    await ended.wait()
    return [(step["number"], at) for message, at in came for step in json.loads(message)["steps"]]


async def hear(agent: ClientConnection, kind: str) -> dict[str, int]:
    while (message := json.loads(await agent.recv()))["type"] != kind:
        if message["type"] == "error":
            raise SystemExit(message["message"])
    return dict(message)


async def measure(cluster: Cluster, viewers: int, rate: float, steps: int) -> None:
    async with contextlib.AsyncExitStack() as stack:
        agent = await stack.enter_async_context(line_to(cluster, PATH))
        await agent.send(Play(agent="pacer", tasks=["paced"], seeds=[1], step_seconds=300).model_dump_json())
        path = f"/ws/v1/episodes/{(await hear(agent, 'start'))['episode']}/"
        lines = [await stack.enter_async_context(line_to(cluster, path)) for _ in range(viewers)]
        stack.callback((await stall(cluster, path)).transport.abort)
        ended = asyncio.Barrier(viewers)
        watching = asyncio.gather(*(watch(line, ended) for line in lines))
        sent, began, cpu_before = {}, time.monotonic(), cpu_seconds([cluster.roles["web"]])
        for number in range(1, steps + 1):
            turn = (await hear(agent, "turn"))["turn"]
            await asyncio.sleep(began + number / rate - time.monotonic())
            sent[number] = time.monotonic()
            await agent.send(ActionMessage(turn=turn, tool="jump", thought=THOUGHT).model_dump_json())
        seen = await watching
        cpu = (cpu_seconds([cluster.roles["web"]]) - cpu_before) / steps

    whole = sum([number for number, _ in came] == list(sent) for came in seen)
    delays = sorted(1000 * (at - sent[number]) for came in seen for number, at in came)
    reached, p95 = (steps - 1) / (sent[steps] - sent[1]), delays[int(0.95 * len(delays))]
    print(f"{cluster.database}; {steps} steps at {reached:.2f} a second")
    print(f"Viewers that got every step once, in order: {whole} of {viewers}, beside a stalled one")
    print(
        f"Delay: median {statistics.median(delays):.0f} ms, "
        f"95th percentile {p95:.0f} ms, longest {delays[-1]:.0f} ms"
    )
    print(f"The web server used {1000 * cpu:.0f} ms of CPU time a step")
    if whole < viewers:
        raise SystemExit("A viewer missed or repeated a step.")
    if p95 >= MAX_DELAY_MS_LENGTH or reached < LEAST_SHARE_OF_RATE * rate:
        raise SystemExit(f"The target is {rate:g} steps a second, with 95% under {MAX_DELAY_MS_LENGTH} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--viewers", type=int, default=200)
    parser.add_argument("--rate", type=float, default=5)
    parser.add_argument("--steps", type=int, default=300)
    options = parser.parse_args()
    with running() as cluster:
        cluster.start("worker", [MINEYARD, "worker", "--queue", "embedded"])
        task = cluster.api("tasks/iron_pickaxe/")["definition"]
        cluster.api("tasks/", task | {"id": "paced", "aliases": [], "max_steps": options.steps})
        asyncio.run(measure(cluster, options.viewers, options.rate, options.steps))


if __name__ == "__main__":
    main()
