"""The life of a server: bind, warm up, serve, drain."""

import asyncio
import logging
import signal

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cotakt_scheduler.executor import Executor
from cotakt_scheduler.executor.local import LocalExecutor
from cotakt_scheduler.service import Settings, scheduler_service
from cotakt_scheduler.service.address import loopback_address, refusal

_log = logging.getLogger("cotakt")
_HURRY_SECONDS = 5.0
_LAST_REPLIES_SECONDS = 2.0
_SERVICES = ("", scheduler_service.NAME)


async def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT. Raises InputError for a bad address, or WorkerError."""
    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    executor = LocalExecutor(settings.workers, settings.max_queued)
    health_service = health.aio.HealthServicer()
    for name in _SERVICES:
        await health_service.set(name, health_pb2.HealthCheckResponse.NOT_SERVING)
    server, address = _bind(settings)
    server.add_generic_rpc_handlers([scheduler_service.SchedulerService(executor).handler()])
    health_pb2_grpc.add_HealthServicer_to_server(health_service, server)
    reflection.enable_server_reflection(
        [scheduler_service.NAME, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    await server.start()
    _log.info("Listening on %s. Warming up the workers.", address)
    try:
        signalled = asyncio.create_task(signals.get())
        warm = asyncio.create_task(executor.start())
        await asyncio.wait([signalled, warm], return_when=asyncio.FIRST_COMPLETED)
        if warm.done():
            warm.result()
            for name in _SERVICES:
                await health_service.set(name, health_pb2.HealthCheckResponse.SERVING)
            _log.info("Serving on %s.", address)
        await signalled
        await health_service.enter_graceful_shutdown()
        await _drain(executor, settings.drain_seconds, signals)
    finally:
        await server.stop(_LAST_REPLIES_SECONDS)
        await executor.close()
    _log.info("Stopped.")


def _bind(settings: Settings) -> tuple[grpc.aio.Server, str]:
    host, port = loopback_address(settings.listen)
    server = grpc.aio.server(
        options=[
            # By default a second server would quietly share the port, and take half of the calls.
            ("grpc.so_reuseport", 0),
            ("grpc.max_receive_message_length", settings.max_request_mib * 2**20),
        ]
    )
    try:
        return server, f"{host}:{server.add_insecure_port(f'{host}:{port}')}"
    except RuntimeError:
        raise refusal(
            f"cannot listen on {host}:{port}: it is in use or not allowed. Choose another"
        ) from None


async def _drain(executor: Executor, seconds: float, signals: asyncio.Queue[int]) -> None:
    """Let solves end by themselves for a while or until another signal, then take their best plans."""
    _log.info("Draining: solves in hand get up to %g s. Signal again to end them now.", seconds)
    drained = asyncio.create_task(executor.drain())
    signalled = asyncio.create_task(signals.get())
    await asyncio.wait([drained, signalled], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    executor.hurry()
    await asyncio.wait([drained], timeout=_HURRY_SECONDS)
