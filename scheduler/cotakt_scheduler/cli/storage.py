"""`cotakt backup` and `cotakt restore`"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from cotakt_scheduler.cli import terminal
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.server.stores import Store, StoreError, open_store

DataDirOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The folder of the SQLite store.", show_default=str(ServerSettings.data_dir)
    ),
]
RedisOption = Annotated[
    str | None, typer.Option(metavar="URL", envvar="COTAKT_REDIS", help="A Redis to use in place of SQLite.")
]


def folder_of(data_dir: Path | None, redis: str | None) -> Path:
    if data_dir and redis:
        raise typer.BadParameter("give it or --redis, not both.", param_hint="--data-dir")
    return data_dir or ServerSettings.data_dir


def backup(
    file: Annotated[Path, typer.Argument(help="A new file.")],
    data_dir: DataDirOption = None,
    redis: RedisOption = None,
) -> None:
    """Write every site of a store to one file. The servers may keep running."""
    from cotakt_scheduler.server.hosting import backups

    with opened_to_read(data_dir, redis) as store:
        terminal.say(f"Wrote {file}. Sites: {backups.back_up(store, file)}")


def restore(
    file: Annotated[Path, typer.Argument(help="What `cotakt backup` wrote, from either kind of store.")],
    data_dir: DataDirOption = None,
    redis: RedisOption = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite sites that the store has.")] = False,
) -> None:
    """Put the sites of a backup into a store."""
    from cotakt_scheduler.server.hosting import backups

    with _opened(folder_of(data_dir, redis), redis) as store:
        terminal.say(f"Restored {file}. Sites: {backups.restore(store, file, replace=replace)}")


def opened_to_read(data_dir: Path | None, redis: str | None) -> contextlib.AbstractContextManager[Store]:
    from cotakt_scheduler.server.stores.sqlite_file import FILE

    folder = folder_of(data_dir, redis)
    if not redis and not (folder / FILE).exists():
        raise refusal(f"{folder} holds no store; give the server's --data-dir or --redis")
    return _opened(folder, redis, to_read=True)


@contextlib.contextmanager
def _opened(folder: Path, redis: str | None, *, to_read: bool = False) -> Iterator[Store]:
    with (
        terminal.failing_on(StoreError),
        contextlib.closing(open_store(folder, redis, to_read=to_read)) as store,
    ):
        yield store
