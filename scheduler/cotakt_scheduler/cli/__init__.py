"""The `cotakt` command. Each command imports its heavy libraries only when it runs."""

import gc
import sys
from typing import Annotated

import typer

from cotakt_models.errors import InputError
from cotakt_scheduler.cli import (
    agent,
    b2mml,
    check,
    convert,
    demo,
    explain,
    init,
    proficiency,
    serve,
    simulate,
    site,
    solve,
    storage,
    terminal,
    token,
    train,
    values,
)

app = typer.Typer(name="cotakt", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (solve.solve, check.check, convert.convert, init.init, simulate.simulate, serve.serve):
    app.command()(command)
for operation in (storage.backup, storage.restore, token.token, agent.agent):
    app.command()(operation)
app.add_typer(b2mml.app)
app.command()(explain.explain)
app.command()(demo.demo)
site.app.command("explain")(explain.explain_site)
app.add_typer(proficiency.app)
app.add_typer(site.app)
app.add_typer(train.app)
app.add_typer(values.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say(f"cotakt {version('cotakt')}")
        raise typer.Exit


@app.callback()
def _cotakt(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Plan the work of mixed teams of people and robots.

    Exit status: 0 for success, 1 where a problem got no valid plan or a check failed, 2 for bad input.
    """


def main() -> None:
    try:
        app(prog_name="cotakt")
    except (InputError, OSError) as error:
        terminal.refuse(error)
        sys.exit(terminal.BAD_INPUT)
    finally:
        # Otherwise the interpreter spends a good part of a second tracing numba's objects as it exits.
        gc.freeze()
