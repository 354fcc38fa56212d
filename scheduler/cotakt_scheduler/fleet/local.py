"""Connects a controller to a site in the same process, for simulations and tests."""

from cotakt.v1 import ReportEventsResponse
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.sites.briefs import brief_for
from cotakt_scheduler.sites.local import LocalSite


def report(controller: Controller, site: LocalSite, now: float, skew: float = 0.0) -> bool:
    """Returns whether the robot had anything to send. Its own clock is `skew` seconds ahead."""
    if events := controller.reports(now + skew):
        answer = ReportEventsResponse(results=site.report(events, now), revision=site.state.revision)
        controller.on_answer(events, answer, now + skew)
    return bool(events)


def brief(controller: Controller, site: LocalSite, now: float, skew: float = 0.0) -> None:
    """With the plan as it is, which may not account for the last reports."""
    asked = controller.link.outbox.unconfirmed
    controller.on_brief(brief_for(site.state, controller.ledger.me, now, asked), now + skew)


def sync(controller: Controller, site: LocalSite, now: float) -> None:
    """Reports, has the site plan, and briefs the robot, and then again for what that plan has it reserve.

    For a fleet it is cheaper to `report` for all, plan once, `brief` all, and do all that again.
    """
    for is_first in True, False, False:
        if report(controller, site, now) or is_first:
            site.plan(now)
            brief(controller, site, now)
