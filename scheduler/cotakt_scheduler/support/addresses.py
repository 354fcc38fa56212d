"""Where the server may listen."""

import ipaddress
import re

from cotakt_models.errors import Fault, InputError

_ADDRESS = re.compile(r"(?:\[(?P<bracketed>[^\]]*)\]|(?P<host>[^:]*)):(?P<port>[0-9]{1,5})")
_HIGHEST_PORT = 65535


def listening_address(listen: str, *, guarded: bool = False, option: str = "--listen") -> tuple[str, int]:
    """Splits HOST:PORT. Raises InputError, naming `option`, for a non-loopback host unless `guarded`."""
    match = _ADDRESS.fullmatch(listen)
    if not match or int(match["port"]) > _HIGHEST_PORT:
        raise refusal(f"{listen!r} is not HOST:PORT, such as 127.0.0.1:50051 or [::1]:50051", option)
    host = match["bracketed"] or match["host"] or ""
    # gRPC would bind both of localhost's addresses, and carry on if another server had one of them.
    host = "127.0.0.1" if host.lower() == "localhost" else host
    if not guarded and not is_loopback(host):
        raise refusal(
            f"{listen!r} is not a loopback address. With no TLS or no tokens, the server listens only on "
            "addresses such as 127.0.0.1 or [::1]. Give --tls-cert, --tls-key and --tokens",
            option,
        )
    host = host or "::"
    return f"[{host}]" if ":" in host else host, int(match["port"])


def refusal(cause: str, option: str = "--listen") -> InputError:
    return InputError([Fault(option, cause)])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
