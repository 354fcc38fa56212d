"""Who may do what: tokens, each scoped by site and role. Only their hashes are kept."""

import contextlib
import enum
import hashlib
import json
import logging
import os
import secrets
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cotakt_models.errors import InputError
from cotakt_scheduler.formats.files import read_text, refusal, write_bytes

_log = logging.getLogger("cotakt")
EVERY_SITE = "*"
_FOLLOW_SECONDS, _REPEAT_SECONDS = 1.0, 60.0


class AccessRole(enum.StrEnum):
    """What a token allows. No role includes another."""

    READ = "read"
    REPORT = "report"
    MANAGE = "manage"
    PACE = "pace"
    SOLVE = "solve"
    SIMULATE = "simulate"
    WORK = "work"  # On the board, the page of the agent whose id is the token's name.


class UnknownCallerError(Exception):
    """The call has no token that the server knows."""


class ForbiddenError(Exception):
    """The token does not allow the call."""


class Caller(NamedTuple):
    name: str
    roles: frozenset[AccessRole]
    sites: frozenset[str]

    def may(self, role: AccessRole, site: str | None = None) -> bool:
        return role in self.roles and (site is None or site in self.sites or EVERY_SITE in self.sites)

    def require(self, role: AccessRole, site: str | None = None) -> None:
        if not self.may(role, site):
            where = "" if site is None else f" for the site {site!r}"
            raise ForbiddenError(f'The token {self.name!r} lacks the role "{role}"{where}.')

    def log_use(self, method: str, site: str | None) -> None:
        who = {"method": method, "site": site, "caller": self.name}
        _log.info("%(method)s on %(site)r by %(caller)r.", who, extra=who)


ANYONE = Caller("", frozenset(AccessRole), frozenset([EVERY_SITE]))


class Access:
    """Identifies callers by the tokens in a file. With no file, anyone may do anything."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._callers = _callers(path) if path else {}
        self._failed_at: float | None = None  # When it was last logged that the file cannot be read.

    async def follow(self) -> None:
        """Reread the file each second, so that a revoked token ends with no signal."""
        import asyncio

        while self._path:
            await asyncio.sleep(_FOLLOW_SECONDS)
            self.reload(quietly=True)

    def reload(self, *, quietly: bool = False) -> None:
        """With `quietly`, it logs only what has changed, and a failure once a minute."""
        from cotakt_scheduler.server import metrics

        try:
            callers = _callers(self._path) if self._path else {}
        except InputError as error:
            metrics.TOKENS_STALE.set(1)
            if not quietly or self._failed_at is None or time.monotonic() > self._failed_at + _REPEAT_SECONDS:
                self._failed_at = time.monotonic()
                _log.error("The old tokens still stand, and any revoked since still work: %s", error)
            return
        if not quietly or callers != self._callers or self._failed_at is not None:
            _log.info("Read %d tokens.", len(callers))
        self._callers, self._failed_at = callers, None
        metrics.TOKENS_STALE.set(0)

    def identify(self, authorization: str) -> Caller:
        if self._path is None:
            return ANYONE
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and (caller := self._callers.get(_digest(token))):
            return caller
        raise UnknownCallerError('The call needs "authorization: Bearer TOKEN", with a token that is valid.')


def issue(path: Path, name: str, roles: Iterable[AccessRole], sites: Iterable[str]) -> str:
    """Add a token called `name`, with `roles` at `sites`, to the file at `path`, and return it."""
    token = f"cotakt_{secrets.token_urlsafe(32)}"
    with _locked(path):
        entries = _entries(path) if path.exists() else {}
        if name in entries:
            raise refusal(f"{path} already has a token {name!r}; revoke it first, or choose another name")
        entries[name] = {"sha256": _digest(token), "roles": sorted(set(roles)), "sites": sorted(set(sites))}
        _write(path, entries)
    return token


def revoke(path: Path, name: str) -> None:
    """Remove the token called `name` from the file at `path`."""
    with _locked(path):
        entries = _entries(path)
        if entries.pop(name, None) is None:
            raise refusal(f"{path} has no token {name!r}")
        _write(path, entries)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Lock the folder, so that a token issued at the same moment cannot undo a revocation."""
    import fcntl  # Here, so that the commands that plan from files do not need it.

    (folder := path.resolve().parent).mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _write(path: Path, entries: dict[str, Any]) -> None:
    write_bytes(path, json.dumps(entries, indent=2).encode() + b"\n")


def _entries(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        raise refusal("is not a file of tokens; make one with `cotakt token`", str(path)) from None


def _callers(path: Path) -> dict[str, Caller]:
    callers = {}
    for name, entry in _entries(path).items():
        match entry:
            case {"sha256": str(digest), "roles": [*roles], "sites": [*sites]} if all(
                role in list(AccessRole) for role in roles
            ):
                callers[digest] = Caller(name, frozenset(map(AccessRole, roles)), frozenset(map(str, sites)))
            case _:
                cause = (
                    f'{name!r} needs "sha256", a list of "sites", and "roles" among {", ".join(AccessRole)}'
                )
                raise refusal(cause, str(path))
    return callers
