"""Where the server may listen."""

import ipaddress
import re

from cotakt_models.errors import Fault, InputError

_ADDRESS = re.compile(r"(?:\[(?P<bracketed>[^\]]*)\]|(?P<host>[^:]*)):(?P<port>[0-9]{1,5})")
_HIGHEST_PORT = 65535


def loopback_address(listen: str) -> tuple[str, int]:
    """Split HOST:PORT, refusing any host that other machines could reach."""
    match = _ADDRESS.fullmatch(listen)
    if not match or int(match["port"]) > _HIGHEST_PORT:
        raise refusal(f"{listen!r} is not HOST:PORT, such as 127.0.0.1:50051 or [::1]:50051")
    host = match["bracketed"] or match["host"] or ""
    # gRPC would bind both of localhost's addresses, and carry on if another server had one of them.
    host = "127.0.0.1" if host.lower() == "localhost" else host
    if not _is_loopback(host):
        raise refusal(
            f"{listen!r} is not a loopback address. The server has no TLS or authentication, so it listens "
            "only on addresses such as 127.0.0.1 or [::1]. Reach it through an SSH tunnel or a TLS proxy"
        )
    return f"[{host}]" if ":" in host else host, int(match["port"])


def refusal(cause: str) -> InputError:
    return InputError([Fault("--listen", cause)])


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
