"""Undoes the steps of the history that are no events."""

import time
from dataclasses import replace

from cotakt.v1 import PlannedTask, Site
from cotakt.v1.storage_pb2 import StoredDecision, StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_models.indexed import Placement
from cotakt_models.replans import Replanner
from cotakt_scheduler.server.board.history.decisions import can_be_undone, name_of, step_of
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.sites import approvals, definitions, privacy
from cotakt_scheduler.sites.decision_log import parts_in
from cotakt_scheduler.sites.displacements import Guide
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.sites.planning.offers import offered
from cotakt_scheduler.sites.planning.replanning import replan
from cotakt_scheduler.sites.site_parts import parts_of, site_of
from cotakt_scheduler.sites.state import SiteState


def undoing_entry(state: SiteState, step: str, caller: Caller) -> StoredEntry:
    """Leaves what later updates did to other parts. Raises InputError or LaterApprovalError."""
    decision = next((each for each in state.decisions.kept if step_of(each.number) == step), None)
    if not decision or not can_be_undone(decision):
        raise _refusal("The site no longer remembers how things were before that step.")
    if undoing := state.decisions.undoing(decision):
        raise _refusal(f"That has already been undone{f' by {undoing.author}' * bool(undoing.author)}.")
    if decision.displaced_tasks:
        kind, places = StoredDecision.PLAN_RESTORED, decision.displaced_tasks
        return StoredEntry(decision=StoredDecision(kind=kind, undoes=decision.number, displaced_tasks=places))
    if decision.approval:
        if not (entry := approvals.undo(state, decision.approval)):
            raise _refusal("The site no longer remembers that approval.")
        return entry
    entry = definitions.update(state, _reverted(state.config.site, decision), time.time())
    if not caller.may(AccessRole.PACE, state.config.site.id):
        privacy.keep_paces(entry.site.definition.agents[:], state)
        if parts_of(entry.site) == parts_of(state.config.site):
            caller.require(AccessRole.PACE, state.config.site.id)
    entry.decision.undoes = decision.number
    return entry


def previewed(change: previews.Change, replanner: Replanner) -> previews.Preview:
    """For an `undoing_entry`. Only old places come with an offer, since one carries no settings."""
    if not (displaced := change.entry.decision.displaced_tasks):
        return previews.preview(change, replanner)._replace(offer=None)
    waiting = (each for each in displaced if each.state == PlannedTask.PLANNED)
    guide = Guide({each.assignment.task: Placement.of(each.assignment, each.turn) for each in waiting})
    before, site_problem = change.baseline(replanner)
    after = replan(replace(site_problem, guide=guide), replanner)
    change.entry.decision.ClearField("displaced_tasks")
    offer = offered(change.without, after, entry=change.entry, before=before)
    return previews.Preview(change, before, after, offer)


def _reverted(site: Site, decision: StoredDecision) -> Site:
    """The update that gives the decision's parts their earlier values."""
    current, before, after = map(parts_of, (site, decision.before, decision.after))
    changed = parts_in(decision)
    if since := next((part for part in changed if current.get(part) != after.get(part)), None):
        raise _refusal(f"The {name_of(since)} has been changed again since. Undo that first.")
    added = set(changed) - before.keys()
    given = site_of({part: value for part, value in (current | before).items() if part not in added})
    given.etag = site.etag
    given.reset_settings.extend(part.field for part in changed if part.section == "settings")
    return given


def _refusal(cause: str) -> InputError:
    return InputError([Fault("", cause)])
