"""The options of `cotakt simulate` for outages of the service, and for giving a site the best fallback."""

from pathlib import Path
from typing import Annotated

import typer

from cotakt.v1 import Findings, Scenario, Site, Study
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.cli import remote
from cotakt_scheduler.formats.files import refusal

_PANEL = "Without the service"
OutageOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LENGTH[@AFTER]",
        help="Stop the service for so long, so long after the start, as in 30min@2h. May be repeated.",
        rich_help_panel=_PANEL,
    ),
]
WeightsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="From `cotakt train fleet`.", rich_help_panel=_PANEL)
]
ApplyOption = Annotated[
    str,
    typer.Option(
        metavar="SITE",
        help="Give the fallback that measures best to this live site on --server.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]


def add_to(scenario: Scenario, outages: list[str], weights: Path | None) -> None:
    """The outages replace the scenario's own."""
    from cotakt_models.fleet import weights as stored
    from cotakt_scheduler.cli.study_options import nanoseconds

    if outages:
        del scenario.fleet.outages[:]
    for given in outages:
        length, _, after = given.partition("@")
        outage = scenario.fleet.outages.add()
        outage.length.FromNanoseconds(nanoseconds(length, "--outage"))
        outage.after.FromNanoseconds(nanoseconds(after, "--outage") if after else 0)
    if weights and not scenario.HasField("fleet"):
        raise refusal("is for the robots in an outage; give --outage too", "--weights")
    if weights:
        scenario.fleet.weights = stored.dump(stored.load(weights), {})


def check_site(study: Study, connection: remote.ServerOptions, site: str) -> None:
    """Fails before the runs, and not after them."""
    if not (connection.server and study.scenario.HasField("fleet")) or study.HasField("variation"):
        raise refusal("needs --server and an outage, and takes no --vary", "--apply-to")
    with remote.connected_to(connection, retry_seconds=remote.RETRY_SECONDS) as client:
        client.get_site(site)


def apply(findings: Findings, connection: remote.ServerOptions, site: str) -> None:
    """Gives the site the fallback that was found, if any, and says so among the answers."""
    if site and findings.fallback:
        with remote.connected_to(connection, retry_seconds=remote.RETRY_SECONDS) as client:
            settings = {"fallback": findings.fallback}
            client.update_site(Site(id=site, settings=settings, etag=client.get_site(site).etag))
        findings.answer.append(f"The site {quote(site)} now has that fallback.")
    elif site:
        findings.answer.append(f"The site {quote(site)} keeps its fallback, since none was found to be best.")
    elif findings.fallback:
        findings.answer.append("To give it to a live site, add --server HOST:PORT --apply-to SITE.")
