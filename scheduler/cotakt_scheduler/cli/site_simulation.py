"""`cotakt site simulate`"""

import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cotakt.v1 import Event, Outage, Scenario, SimulateSiteRequest, Site, Study, WhatIf
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.cli import site_inputs, terminal
from cotakt_scheduler.cli.findings import present, progress
from cotakt_scheduler.cli.outputs import Outputs, stem_of
from cotakt_scheduler.cli.remote import JsonOption, SiteArgument, connected
from cotakt_scheduler.formats.b2mml.options import B2mmlOptions
from cotakt_scheduler.formats.files import refusal

if TYPE_CHECKING:
    from cotakt.client import Client

PAST = "past"
_OPTIONS = {
    "horizon": "--for",
    "past_arrivals": "--arrivals",
    "study.scenario": "--arrivals",
    "study.changes": "--set",
    "study.policies": "--policy",
}


def simulate(
    context: typer.Context,
    site: SiteArgument,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="WHAT_IF", help="Events or a new definition. Each file is one change."),
    ] = None,
    down: Annotated[
        list[str] | None,
        typer.Option(metavar="ID[=TIME]", help="What if this agent or resource is down, for so long?"),
    ] = None,
    change: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=VALUE",
            help="What if the definition had this, such as agents.ann.shiftPattern=late? All are one change.",
        ),
    ] = None,
    arrivals: Annotated[
        str,
        typer.Option(
            metavar="SCENARIO",
            help=f'Further jobs come as in this scenario, or with "{PAST}" as on the site\'s earlier days.',
            show_default="none come",
        ),
    ] = "",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=VALUE", help="Change a field of that scenario."),
    ] = None,
    horizon: Annotated[
        str | None, typer.Option("--for", metavar="TIME", help="Such as 12h.", show_default="until midnight")
    ] = None,
    policies: Annotated[
        list[str] | None,
        typer.Option("--policy", metavar="NAME", help="As for `cotakt simulate`.", show_default="adaptive"),
    ] = None,
    runs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=1000, help="Of each.", show_default="10")
    ] = None,
    max_runs: Annotated[
        int | None, typer.Option(metavar="N", min=2, max=1000, help="Or until clear, up to this many.")
    ] = None,
    measure: Annotated[
        str, typer.Option(metavar="NAME", help="Compare by this, such as work_left.", show_default="cost")
    ] = "",
    seed: Annotated[int, typer.Option(metavar="N", min=-(2**31), max=2**31 - 1, help="The first run's.")] = 0,
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="For DIR/<site>.report.html.")] = Path(),
    scenarios: Annotated[
        bool, typer.Option("--scenarios", help="Also write the scenarios there. They hold people's paces.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Simulate the rest of the day from the site's present state, as it is and with each change.

    Exit status: 1 if a run broke a safety rule, or a task cannot be done at all.
    """
    from cotakt_scheduler.cli import study_options
    from cotakt_scheduler.simulation.reading import read_scenario

    study = Study(
        changes=map(study_options.change, settings or []),
        policies=[name.strip().lower() for given in policies or () for name in given.split(",")],
        runs=runs,
        max_runs=max_runs,
        measure=measure,
        seed=seed,
        report=True,
    )
    if arrivals not in ("", PAST):
        with terminal.faults_in(Path(arrivals)):
            study.scenario.CopyFrom(read_scenario(arrivals))
        if not study.scenario.jobs:
            raise refusal(f"{arrivals} has no jobs that arrive; give a scenario that has", "--arrivals")
    request = SimulateSiteRequest(
        site_id=site, study=study, past_arrivals=arrivals == PAST, with_scenarios=scenarios
    )
    if horizon is not None:
        request.horizon.FromNanoseconds(study_options.nanoseconds(horizon, "--for"))
    Outputs(out_dir, (), chart=False).prepare()
    with terminal.restating(lambda fault: _naming_option(fault, request)), connected(context) as client:
        current = client.get_site(site)
        request.what_ifs.extend(_from_file(client, current, path) for path in files or ())
        request.what_ifs.extend(_outage(client, current, each) for each in down or ())
        request.what_ifs.extend([_redefined(current, change)] if change else [])
        with progress(site) as show:
            response = client.simulate_site(request, show)
    stem = _file_name(site)
    for number, each in enumerate(response.scenarios):
        _write(each.scenario, out_dir / f"{stem}.{number}-{_file_name(each.name)}.scenario.json")
    present(response.findings, out_dir, stem, as_json)


def _from_file(client: "Client", site: Site, path: Path) -> WhatIf:
    from cotakt_scheduler.formats.documents.files import parse

    with terminal.faults_in(path):
        tree = parse(path) if path.suffix.lower() in (".json", ".yaml", ".yml") else None
    kinds = {name for each in Event.DESCRIPTOR.oneofs[0].fields for name in (each.name, each.json_name)}
    if (isinstance(tree, dict) and not kinds.isdisjoint(tree)) or site_inputs.holds_events(path):
        events = site_inputs.read_events(client, site, [path], B2mmlOptions())
        return WhatIf(name=stem_of(path), events=events)
    return WhatIf(name=stem_of(path), definition=site_inputs.read_update(path, site, ""))


def _outage(client: "Client", site: Site, given: str) -> WhatIf:
    from cotakt_scheduler.cli import study_options

    agents, resources = (
        {each.id for each in own} for own in (site.definition.agents, site.definition.resources)
    )
    name, _, length = (
        (given, "", "") if given in agents | resources or "=" not in given else given.rpartition("=")
    )
    if name not in agents | resources:
        advice = Suggester(agents | resources).advice(name, "name one of the site's agents or resources")
        raise refusal(f"unknown id {quote(name)}; {advice}", "--down")
    outage = Outage(agent=name) if name in agents else Outage(resource=name)
    if length:
        now = (
            client.get_schedule(site.id).summary.plan_time.seconds
            if site.settings.event_clock
            else time.time()
        )
        outage.expected_end_time.FromSeconds(round(now + study_options.nanoseconds(length, "--down") / 1e9))
    return WhatIf(name=f"{name} down" + f" for {length}" * bool(length), events=[Event(went_down=outage)])


def _redefined(site: Site, changes: list[str]) -> WhatIf:
    from cotakt_scheduler.simulation.reading import with_value

    scenario = Scenario(site=site.definition)
    for field, equals, value in (each.partition("=") for each in changes):
        if not equals:
            raise refusal("needs a field and a value, as in agents.ann.shiftPattern=late", "--change")
        try:
            scenario = with_value(scenario, f"site.{field.strip()}", value.strip())
        except InputError as error:
            raise InputError(Fault(f"--change {field}", cause) for _, cause in error.faults) from None
    name = " and ".join(changes)
    return WhatIf(name=name if len(name) <= 60 else "the changed definition", definition=scenario.site)


def _write(scenario: Scenario, path: Path) -> None:
    from cotakt_scheduler.formats.documents.files import write_document

    write_document(scenario, path)
    terminal.say(f"Wrote {path}.", to=terminal.stderr)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w.+]+", "-", text)[:60].strip("-.") or "site"


def _naming_option(fault: Fault, request: SimulateSiteRequest) -> Fault:
    if match := re.match(r"what_ifs\[(\d+)\]\.?(.*)", fault.field):
        return Fault(": ".join(filter(None, [request.what_ifs[int(match[1])].name, match[2]])), fault.cause)
    for field, option in _OPTIONS.items():
        if fault.field.startswith(field):
            rest = fault.field.removeprefix(field) if field == "study.scenario" else ""
            return Fault(option + rest.replace(".", ": ", 1), fault.cause)
    if fault.field.startswith("study."):
        return Fault(f"--{fault.field.removeprefix('study.').replace('_', '-')}", fault.cause)
    return fault
