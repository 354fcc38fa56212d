"""Serialises a site's state as a snapshot, and loads one."""

import copy
import json
from typing import TypeVar

from google.protobuf.message import DecodeError

from cotakt.v1 import ScheduleChange
from cotakt.v1.storage_pb2 import StoredBackup, StoredEntry, StoredSite
from cotakt_models.errors import Fault, InputError
from cotakt_models.proficiency import Estimator
from cotakt_scheduler.sites.decision_log import DecisionLog
from cotakt_scheduler.sites.displacements import Displacements
from cotakt_scheduler.sites.events.assumptions import Assumptions
from cotakt_scheduler.sites.events.holds import HoldIndex
from cotakt_scheduler.sites.events.index import Fact
from cotakt_scheduler.sites.events.stock import Ledger
from cotakt_scheduler.sites.offer_book import OfferBook
from cotakt_scheduler.sites.planner_records import PlannerRecords
from cotakt_scheduler.sites.planning.calibration import Calibration
from cotakt_scheduler.sites.state import MEMORY, SiteState

FORMAT = 5
_FIRST_WITH_RESOURCES = 4
Stored = TypeVar("Stored", StoredBackup, StoredEntry, StoredSite)


def parse(kind: type[Stored], data: bytes) -> Stored:
    """Raises InputError for data that is damaged, or that another release wrote in another format."""
    try:
        stored = kind.FromString(data)
    except DecodeError:
        raise InputError([Fault("", "the stored data is damaged; restore a backup")]) from None
    if not 1 <= stored.format <= FORMAT:
        cause = f"the data has format {stored.format}, and this release reads up to {FORMAT}; upgrade Cotakt"
        raise InputError([Fault("", cause)])
    return stored


def stored_site(state: SiteState) -> StoredSite:
    stored = StoredSite(
        format=FORMAT,
        site=state.describe(),
        events=[fact.data for fact in state.event_index.by_id.values()],
        scrubbed_events=sorted(state.event_index.scrubbed),
        changes=state.versions.changes(),
        proficiency=json.dumps(state.estimator.to_state()),
        promises=state.calibration.stored(),
        values=state.planners.stored(),
        format_1_event_count=sum(not fact.may_rerun for fact in state.event_index.by_id.values()),
        planned_holders=state.holds.planned,
        materials=state.ledger.stored(),
        paces=[state.paces[kind] for kind in sorted(state.paces)],
        offers=state.offers.stored(),
        displacements=state.displacements.stored(),
        decisions=state.decisions.kept,
    )
    state.assumptions.write(stored)
    return stored


def dump(state: SiteState) -> bytes:
    return stored_site(state).SerializeToString()


def load(data: bytes, memory: int = MEMORY) -> SiteState:
    stored = parse(StoredSite, data)
    state = SiteState(stored.site, memory)
    state.holds, state.ledger = HoldIndex(stored.planned_holders), Ledger(stored.materials)
    state.revision, state.event_count = stored.site.revision, stored.site.event_count
    state.news["definition"] = state.revision  # What has come since the plan is no longer known.
    older = len(stored.events) if stored.format == 1 else stored.format_1_event_count
    state.take((Fact.of(data, index >= older) for index, data in enumerate(stored.events)), learn=False)
    state.event_index.scrubbed = set(stored.scrubbed_events)
    state.event_index.horizon = stored.site.horizon_time.ToNanoseconds()
    state.event_index.newest = max(state.event_index.newest, state.event_index.horizon)
    state.estimator = Estimator.from_state(json.loads(stored.proficiency))
    state.calibration, state.planners = Calibration(stored.promises), PlannerRecords(stored.values)
    state.paces = {each.type: copy.deepcopy(each) for each in stored.paces}
    state.offers, state.displacements = OfferBook.of(stored.offers), Displacements.of(stored.displacements)
    state.assumptions, state.decisions = Assumptions.of(stored), DecisionLog.of(stored.decisions)
    for change in stored.changes:
        upgrade(change, stored.format, state)
        state.versions = state.versions.after(change)
    state.note_planned()
    return state


def upgrade(change: ScheduleChange, data_format: int, state: SiteState) -> None:
    """Gives the tasks of a change that was stored without them the resources of their modes."""
    for entry in change.tasks if data_format < _FIRST_WITH_RESOURCES else ():
        work, known = entry.assignment, state.task(entry.assignment.task)
        if known and work.HasField("start_time") and work.mode < len(known.task.modes):
            entry.resources[:] = sorted(known.task.modes[work.mode].resources)
