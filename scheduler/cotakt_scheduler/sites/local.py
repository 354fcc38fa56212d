"""A site in this process, with no store and no server: for simulations and tests."""

from collections.abc import Sequence

import cotakt_scheduler
from cotakt.v1 import Event, EventResult, Problem, Schedule, Site
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_scheduler.sites import definitions
from cotakt_scheduler.sites.events.validation import validate_events
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem, build_problem
from cotakt_scheduler.sites.planning.publication import publication, replan_time
from cotakt_scheduler.sites.planning.replanning import Solver, replan
from cotakt_scheduler.sites.planning.suggestions import suggestion
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.state import MEMORY


class LocalSite:
    """A site that takes events and plans as a served one does.

    Each `clock` is the time now, in seconds since 1970.
    With `SiteSettings.iteration_limit`, the same calls give the same plans on any machine.

    `site` has the definition and settings. `solver` replaces the default search, and `memory` is the number
    of events of closed work that are remembered.
    """

    def __init__(self, site: Site, clock: float, solver: Solver | None = None, memory: int = MEMORY) -> None:
        self.state = definitions.create_state(site, clock, memory=memory)
        self._solver = solver or self.solve
        self._basis: SiteProblem | None = None

    def report(self, events: Sequence[Event], clock: float) -> list[EventResult]:
        """Apply the `events` that are valid, and return a result for each."""
        results, taken = validate_events(self.state, events, clock)
        if taken:
            self.state.apply(StoredEntry(events=taken))
        return results

    def plan(self, clock: float) -> PublishedPlan:
        """The current plan, repaired first if events have come or work is overdue with no report."""
        if replan_time(self.state) > (now := self.state.now(clock)):
            return self.state.plan
        return self._publish(build_problem(self.state, now, self._basis))

    def replan(self, clock: float) -> PublishedPlan:
        """Plan the whole site anew, even if nothing has changed."""
        return self._publish(build_problem(self.state, self.state.now(clock)))

    def improve(self, clock: float, solver: Solver | None = None) -> PublishedPlan:
        """Search for a better plan, with `solver` if given, and publish it if it is worth the change."""
        site_problem = build_problem(self.state, self.state.now(clock))
        plan = suggestion(site_problem, solver or self._solver)
        return self._publish(site_problem, plan) if plan else self.state.plan

    def _publish(self, site_problem: SiteProblem, plan: PublishedPlan | None = None) -> PublishedPlan:
        if entry := publication(self.state, site_problem, plan or replan(site_problem, self._solver)):
            self.state.apply(entry)
            self._basis = site_problem
        return self.state.plan

    def solve(self, problem: Problem) -> Schedule:
        """The default solver: a search within the site's `iteration_limit` or `repair_time`."""
        config = self.state.config
        moves = config.settings.iteration_limit or None
        seconds = None if moves else config.setting("repair_time")
        return cotakt_scheduler.solve(problem, solver="search", time_limit=seconds, iteration_limit=moves)
