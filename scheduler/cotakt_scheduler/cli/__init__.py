"""The `cotakt` command. Each command imports its heavy libraries only when it runs."""

import gc
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from cotakt_models.errors import InputError
from cotakt_scheduler.cli import (
    agent,
    b2mml,
    bridge,
    check,
    convert,
    demo,
    explain,
    fleet,
    init,
    model,
    orders,
    proficiency,
    proposals,
    quotes,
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
_PANELS: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "Plan from files": [init.init, solve.solve, check.check, explain.explain, convert.convert, b2mml.app],
    "Simulate and learn": [demo.demo, simulate.simulate, model.app, proficiency.app, train.app],
    "Run live sites": [
        serve.serve,
        bridge.bridge,
        agent.agent,
        fleet.app,
        token.token,
        storage.backup,
        storage.restore,
        site.app,
        values.app,
    ],
}
for panel, commands in _PANELS.items():
    for command in commands:
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=panel)
        else:
            app.command(rich_help_panel=panel)(command)
site.app.command("explain")(explain.explain_site)
for site_command in (
    orders.sync,
    orders.orders,
    quotes.quote,
    proposals.proposal,
    proposals.approve,
    proposals.reject,
):
    site.app.command()(site_command)

_BRIEF = ("solve", "check", "convert", "proficiency", "b2mml")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say(f"cotakt {version('cotakt')}")
        raise typer.Exit


@app.callback()
def _cotakt(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Plan the work of mixed teams of people and robots.

    Exit status: 0 for success, 1 where a problem got no valid plan or a check failed, 2 for bad input.
    """
    if context.invoked_subcommand in _BRIEF:
        # Libraries and files load as many objects and little garbage. Seeking it takes a sixth of the time.
        gc.set_threshold(200_000)


def main() -> None:
    try:
        app(prog_name="cotakt")
    except (InputError, OSError) as error:
        terminal.refuse(error)
        sys.exit(terminal.BAD_INPUT)
    finally:
        # Otherwise the interpreter spends a good part of a second tracing numba's objects as it exits.
        gc.freeze()
