"""Makes a site from a file that is sent from the browser."""

import asyncio
import base64
import re
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path, PurePath

from cotakt.v1 import Problem, Site
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.settings import zone_fault
from cotakt_scheduler import formats
from cotakt_scheduler.formats.literals.zones import UnknownZone, zone_named
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.plan_page import Json
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.sites import definitions

_SUFFIXES = (".xlsx", ".xlsm", ".json", ".yaml", ".yml")
_MOST_FAULTS = 500
_LARGEST_MB = 64
LARGEST_CALL = _LARGEST_MB * 2**20 * 4 // 3 + 2**16  # The file is in base64.
_PLACE = re.compile(
    r"sheet (?P<sheet>.+?)(?:, row (?P<row>\d+)(?:, column (?P<column>[A-Z]+))?(?P<rest>.*))?"
)
_COUNTED = ("orders", "tasks", "items", "work_centres", "agents", "resources")
_reading = asyncio.Lock()  # A small file may hold a large problem.


async def check(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """What a file holds, or else its faults."""
    caller.require(AccessRole.MANAGE)
    return (await _read(arguments))[1]


async def create(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """As `check`. If there are no faults, the `site` is made."""
    caller.require(AccessRole.MANAGE, name := arguments.text("site"))
    site, answer = await _read(arguments)
    if site:
        site.id = name
        await host.create(site, arguments.call_id)
        caller.log_use("CreateSite", name)
    return answer


async def template(host: Host, caller: Caller, arguments: Arguments) -> Json:
    """The workbook that `cotakt init` writes."""
    caller.require(AccessRole.MANAGE)

    def written() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            formats.write_template(arguments.text("kind"), path := Path(folder, "template.xlsx"))
            return path.read_bytes()

    return {"data": base64.b64encode(await asyncio.to_thread(written)).decode()}


async def _read(arguments: Arguments) -> tuple[Site | None, Json]:
    async with _reading:
        try:
            site, warnings = await asyncio.to_thread(_site_in, arguments)
        except InputError as error:
            return None, {"faults": _by_place(error.faults), "faultCount": len(error.faults)}
    problem = site.definition
    counts = {name: count for name in _COUNTED if (count := len(getattr(problem, name)))}
    about = {"name": problem.name, "zone": problem.time_zone, "start": problem.start_time.seconds}
    return site, about | {"counts": counts, "warnings": _by_place(warnings)}


def _site_in(arguments: Arguments) -> tuple[Site, list[Fault]]:
    """The name of the `file` only says its format. `zone` is for a file that names none."""
    name, zone = arguments.text("file"), arguments.text("zone")
    if (suffix := PurePath(name).suffix.lower()) not in _SUFFIXES:
        raise InputError([Fault("", f"{name} is not a workbook; save it as an Excel Workbook (.xlsx) first")])
    if cause := zone_fault(zone):
        raise InputError([Fault("Time zone", cause)])
    try:
        data = base64.b64decode(arguments.text("data"), validate=True)
    except ValueError:
        raise InputError([Fault("data", "is not base64")]) from None
    local = zone_named(zone, UnknownZone.of_live_site("choose a time zone"))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"uploaded{suffix}")).write_bytes(data)

        def renamed(faults: Iterable[Fault]) -> list[Fault]:
            ours = re.compile(f"({re.escape(f'{folder}/')})?{re.escape(path.name)}")
            return [Fault(*(ours.sub(lambda _: name, text) for text in fault)) for fault in faults]

        try:
            problem, reading = formats.read_with_result(path, local)
        except InputError as error:
            raise InputError(renamed(error.faults)) from None
    try:
        return _as_site(problem, zone, arguments.text("clock") == "own"), renamed(reading.warnings)
    except InputError as error:
        within = (each._replace(field=each.field.removeprefix("site.definition.")) for each in error.faults)
        raise InputError(renamed(map(reading.locate, within))) from None


def _as_site(problem: Problem, zone: str, has_own_clock: bool) -> Site:
    """A live site has a few rules that a problem has not."""
    site = Site(id="new", definition=problem, settings={"event_clock": has_own_clock})
    site.definition.time_zone = problem.time_zone or zone
    definitions.create_state(site, time.time())
    return site


def _by_place(faults: list[Fault]) -> list[Json]:
    return [_placed(each) for each in list(dict.fromkeys(faults))[:_MOST_FAULTS]]


def _placed(fault: Fault) -> Json:
    if not (place := _PLACE.fullmatch(fault.field)):
        return {"sheet": "", "cell": "", "about": fault.field, "cause": fault.cause}
    row, column = place["row"], place["column"]
    cell = f"{column}{row}" if column else f"row {row}" if row else ""
    about = (place["rest"] or "").strip(" ,").removeprefix("(").removesuffix(")")
    return {"sheet": place["sheet"], "cell": cell, "about": about, "cause": fault.cause}
