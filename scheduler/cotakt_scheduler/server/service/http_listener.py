"""Starts an HTTP listener."""

import ssl
from collections.abc import Sequence

from aiohttp import web

from cotakt_scheduler.support.addresses import refusal


async def listen(
    runner: web.AppRunner, host: str, ports: Sequence[int], option: str, tls: ssl.SSLContext | None = None
) -> str:
    """On the first of the ports that is free, and gives the URL. Raises InputError, naming the option."""
    # asyncio takes "::" for IPv6 alone, where gRPC takes it for every address.
    interface = None if host == "[::]" else host.strip("[]")
    for port in ports:
        try:
            await web.TCPSite(runner, interface, port, ssl_context=tls).start()
            return f"{'https' if tls else 'http'}://{host}:{runner.addresses[0][1]}/"
        except OSError as error:
            cause = error.strerror
    raise refusal(f"cannot listen on {host}:{port}: {cause}", option)
