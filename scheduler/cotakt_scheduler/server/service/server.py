"""The life of a server: bind, warm up, serve, drain."""

import asyncio
import gc
import logging
import signal
import ssl
import sys
from collections.abc import Callable

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cotakt_models.proficiency.filtering import kalman
from cotakt_scheduler.server.board.server import open_board
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.service import ServerSettings, scheduler_service, values_service
from cotakt_scheduler.server.service.access import Access
from cotakt_scheduler.server.service.middleware import Gate
from cotakt_scheduler.server.service.monitoring import Monitor
from cotakt_scheduler.server.service.site_service import SiteService
from cotakt_scheduler.server.stores import open_store
from cotakt_scheduler.support.addresses import listening_address, refusal
from cotakt_scheduler.workers import Executor, cluster
from cotakt_scheduler.workers.local import LocalExecutor

_log = logging.getLogger("cotakt")
_HURRY_SECONDS = 5.0
_LAST_REPLIES_SECONDS = 2.0
# Sites work on threads. At Python's default of 5 ms, a query would wait that long for them several times.
_SWITCH_SECONDS = 0.0005
_SPARE_MIB = 192
_SERVICES = ("", scheduler_service.NAME, values_service.NAME)


async def serve(settings: ServerSettings, on_serving: Callable[[str, str], None] | None = None) -> None:
    """Serve until SIGTERM or SIGINT. Raises InputError for a bad address, or WorkerError.

    `on_serving` gets the addresses of gRPC and of the board.
    """
    executor = _executor(settings)  # First, since Ray sets signal handlers of its own.
    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    sys.setswitchinterval(_SWITCH_SECONDS)
    access = Access(settings.tokens)
    if settings.tokens:
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, access.reload)
    health_service = health.aio.HealthServicer()
    for name in _SERVICES:
        await health_service.set(name, health_pb2.HealthCheckResponse.NOT_SERVING)
    server, address = _bind(settings)
    monitor = Monitor()
    if settings.metrics:
        await monitor.listen(settings.metrics, _is_guarded(settings))
    host = Host(open_store(settings.data_dir, settings.redis), executor, settings.workers, settings.max_sites)
    _log.info("Sites are kept in %s", "Redis." if settings.redis else settings.data_dir.resolve())
    gate = Gate(access, settings.max_request_mib)
    sites = SiteService(host, gate, settings)
    service = scheduler_service.SchedulerService(executor, gate, sites, settings.workers)
    values = sites.unary_handlers(values_service.ValuesService(host).methods())
    server.add_generic_rpc_handlers(
        [service.handler(), grpc.method_handlers_generic_handler(values_service.NAME, values)]
    )
    health_pb2_grpc.add_HealthServicer_to_server(health_service, server)
    reflection.enable_server_reflection(
        [scheduler_service.NAME, values_service.NAME, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    board, url = await open_board(settings, _is_guarded(settings), access, host, sites)
    await server.start()
    _log.info("Listening on %s. Warming up the workers.", address)
    following_tokens = asyncio.create_task(access.follow())
    try:
        signalled = asyncio.create_task(signals.get())
        warm = asyncio.create_task(_warm_up(executor, host))
        await asyncio.wait([signalled, warm], return_when=asyncio.FIRST_COMPLETED)
        if warm.done():
            warm.result()
            for name in _SERVICES:
                await health_service.set(name, health_pb2.HealthCheckResponse.SERVING)
            monitor.ready = True
            _log.info("Serving on %s.", address)
            if on_serving:
                on_serving(address, url)
        await signalled
        monitor.ready = False
        await health_service.enter_graceful_shutdown()
        await host.stop()
        await _drain(executor, settings.drain_seconds, signals)
    finally:
        following_tokens.cancel()
        await asyncio.gather(server.stop(_LAST_REPLIES_SECONDS), board.cleanup())
        await host.stop()
        await executor.close()
        await monitor.close()
    _log.info("Stopped.")


def _executor(settings: ServerSettings) -> Executor:
    if not settings.ray:
        return LocalExecutor(settings.workers, settings.max_queued, cores=settings.cores)
    cluster.connect(settings.ray)
    from cotakt_scheduler.workers.cluster.workers import RayExecutor

    return RayExecutor(settings.workers, settings.max_queued, settings.cores or 1)


async def _warm_up(executor: Executor, host: Host) -> None:
    # The filters' library would otherwise hold up the report of the first finished task.
    await asyncio.gather(executor.start(), host.load(), asyncio.to_thread(kalman))
    gc.freeze()  # A full collection over the loaded libraries would delay a reply.
    host.start()


def _is_guarded(settings: ServerSettings) -> bool:
    return bool(settings.tls_cert and settings.tls_key and settings.tokens)


def _credentials(settings: ServerSettings) -> grpc.ServerCredentials | None:
    if not settings.tls_cert and not settings.tls_key:
        return None
    if not settings.tls_cert or not settings.tls_key:
        raise refusal("--tls-cert and --tls-key go together; give both", "--tls-cert")
    pair = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
    try:  # gRPC would only say that it cannot bind.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, "")
    except ssl.SSLError:
        raise refusal("must be a PEM certificate, and --tls-key its unencrypted key", "--tls-cert") from None
    return grpc.ssl_server_credentials([pair])


def _bind(settings: ServerSettings) -> tuple[grpc.aio.Server, str]:
    host, port = listening_address(settings.listen, guarded=_is_guarded(settings))
    credentials = _credentials(settings)
    server = grpc.aio.server(
        options=[
            # By default a second server would quietly share the port, and take half of the calls.
            ("grpc.so_reuseport", 0),
            # Only a backstop for the gate's limit, since gRPC refuses with the status of a busy server.
            ("grpc.max_receive_message_length", min(settings.max_request_mib + _SPARE_MIB, 2047) * 2**20),
            # Watchers ping to notice a dead server, and so does the server to notice dead watchers.
            ("grpc.keepalive_time_ms", 60_000),
            ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
        ]
    )
    try:
        if credentials:
            return server, f"{host}:{server.add_secure_port(f'{host}:{port}', credentials)}"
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
