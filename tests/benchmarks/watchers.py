"""Watchers of a site, in a process of their own: one in twenty follows all of it, and the rest one agent."""

import asyncio
import contextlib
import subprocess
import sys

import grpc

from cotakt.v1 import WatchScheduleRequest


@contextlib.contextmanager
def watching(address, agents, count):
    command = [sys.executable, "-m", __name__, address, str(count), *agents]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield
            assert process.poll() is None, "a watcher was cut off"
        finally:
            process.kill()


async def _watch(address, count, agents):
    async def drain(call):
        while await call.read():
            pass

    async with grpc.aio.insecure_channel(address) as channel:
        method = channel.unary_stream("/cotakt.v1.SchedulerService/WatchSchedule")
        wanted = [agents[n % len(agents)] if n % 20 else "" for n in range(count)]
        requests = [WatchScheduleRequest(site_id="plant", filter={"agent": agent}) for agent in wanted]
        calls = [method(request.SerializeToString()) for request in requests]
        await asyncio.gather(*(call.read() for call in calls))
        print("ready", flush=True)
        await asyncio.gather(*map(drain, calls))


if __name__ == "__main__":
    asyncio.run(_watch(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
