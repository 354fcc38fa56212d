"""`cotakt train`: makes the weights that Cotakt ships."""

import typer

from cotakt_scheduler.cli import train_fleet

app = typer.Typer(name="train", no_args_is_help=True, help="Train a model.")
app.command()(train_fleet.fleet)
