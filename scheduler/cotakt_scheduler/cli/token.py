"""`cotakt token`"""

from pathlib import Path
from typing import Annotated

import typer

from cotakt_scheduler.cli import terminal
from cotakt_scheduler.server.service import access


def token(
    file: Annotated[Path, typer.Argument(help="The file for `cotakt serve --tokens`. Made if missing.")],
    name: Annotated[str, typer.Argument(help="Whose it is, for the log and for overrides.")],
    role: Annotated[
        list[access.AccessRole] | None, typer.Option(help="What it may do. Repeat for more.")
    ] = None,
    site: Annotated[list[str] | None, typer.Option(help="Where, or '*' for all. Repeat for more.")] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Remove the token of this name.")] = False,
) -> None:
    """Make a token and print it, this once. A running server rereads the file each second."""
    if revoke:
        access.revoke(file, name)
    elif not name or not role:
        raise typer.BadParameter("a token needs a name and a --role.")
    elif not site and set(role) - {access.AccessRole.SOLVE, access.AccessRole.SIMULATE}:
        raise typer.BadParameter("these roles need a --site, or --site '*' for all.")
    else:
        terminal.say(access.issue(file, name, role, site or []))
