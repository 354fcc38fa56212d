"""A site in this process, with no store and no server: for simulations and tests."""

from collections.abc import Sequence

from cotakt.v1 import (
    CommitOfferResponse,
    Event,
    EventResult,
    NewOrder,
    Offer,
    PlanProposal,
    PreviewChangeResponse,
    Problem,
    Quote,
    Schedule,
    Site,
    SyncOrdersResponse,
)
from cotakt.v1.storage_pb2 import StoredEntry, StoredOffer
from cotakt_models.replans import Replanner
from cotakt_scheduler.sites import definitions, first_plans
from cotakt_scheduler.sites.events.validation import validate_events
from cotakt_scheduler.sites.leases import lapses
from cotakt_scheduler.sites.orders.sync import synchronised
from cotakt_scheduler.sites.orders.upkeep import next_repeats
from cotakt_scheduler.sites.planning import previews, proposals
from cotakt_scheduler.sites.planning.commits import Commit, OfferRefusedError
from cotakt_scheduler.sites.planning.large_repairs import repaired
from cotakt_scheduler.sites.planning.offered_changes import as_offered
from cotakt_scheduler.sites.planning.offers import offering, shown
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem, build_problem
from cotakt_scheduler.sites.planning.publication import publication, replan_time
from cotakt_scheduler.sites.planning.suggestions import suggestion
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.quoting import quotes
from cotakt_scheduler.sites.state import MEMORY
from cotakt_scheduler.solving.resident import ResidentSolver


class LocalSite:
    """A site that takes events and plans as a served one does.

    Each `clock` is the time now, in seconds since 1970.
    With `SiteSettings.iteration_limit`, the same calls give the same plans on any machine.

    `site` has the definition and settings. `replanner` replaces the resident solver, and `memory` is the
    number of events of closed work that are remembered. An approved `plan` becomes version 1.
    """

    def __init__(
        self,
        site: Site,
        clock: float,
        replanner: Replanner | None = None,
        memory: int = MEMORY,
        *,
        plan: Schedule | None = None,
    ) -> None:
        self.state = definitions.create_state(site, clock, memory=memory)
        self.replanner = replanner or ResidentSolver()
        self._basis: SiteProblem | None = None
        if first_plans.has_first_plan(site.definition, plan):
            first_plans.publish_first_plan(self.state, site.definition, plan, clock, self.replanner)

    def report(self, events: Sequence[Event], clock: float) -> list[EventResult]:
        """Apply the `events` that are valid, and return a result for each."""
        results, taken = validate_events(self.state, events, clock)
        if taken:
            self.state.apply(as_offered(self.state, StoredEntry(events=taken), clock))
        return results

    def update(self, site: Site, clock: float) -> None:
        """Replace the definition and the settings that `site` gives. Raises InputError."""
        self.state.apply(as_offered(self.state, definitions.update(self.state, site, clock), clock))

    def sync(
        self, export: Problem, clock: float, *, dry_run: bool = False, keep_missing: bool = False
    ) -> SyncOrdersResponse:
        """Bring the orders, routings and stock to what `export` says. Raises InputError."""
        found = synchronised(self.state, export, clock, keep_missing=keep_missing)
        response = found.response(self.state, dry_run=dry_run)
        if found.entry and not dry_run:
            self.state.apply(as_offered(self.state, found.entry, clock))
        return response

    def preview(
        self, events: Sequence[Event], clock: float, definition: Problem | None = None
    ) -> PreviewChangeResponse:
        """What `events` or a new `definition` would do to the plan, with an offer. Raises InputError."""
        entry = previews.assumed(self.state, events, definition, clock)
        found = previews.preview(
            previews.site_problems(self.state, entry, clock, self._basis), self.replanner
        )
        return found._replace(stored=self.offer([found.offer], clock)[0] if found.offer else None).response()

    def quote(self, order: NewOrder, clock: float) -> Quote:
        """When `order` can be done, with an offer for each option. Raises InputError."""
        found = quotes.quoted(quotes.inquiry(self.state, order, clock, self._basis), self.replanner)
        return found.with_offers(self.offer(found.offers, clock))

    def offer(self, offers: Sequence[StoredOffer], clock: float) -> list[Offer]:
        """Keep `offers` that were made from this site, so that they can be committed."""
        entry = offering(self.state, offers, clock)
        if not entry or not offers:
            return []
        self.state.apply(entry)
        return [shown(each) for each in reversed(entry.offers)]

    def commit(self, offer_id: str, clock: float, events: Sequence[Event] = ()) -> CommitOfferResponse:
        """Make an offer's change and publish its plan. Raises OfferRefusedError if news bears on it.

        `events` are stored in place of the offer's, and may have other ids, times and reasons.
        """
        commit = Commit(offer_id, events)
        while not (decision := commit.decide(self.state, clock, self._basis)).response:
            commit.check(self.replanner)
        if decision.entry:
            self.state.apply(decision.entry)
        return decision.response

    def proposal(self, clock: float) -> PlanProposal | None:
        """The plan that `improve` found and that waits for approval, if one does."""
        return proposals.shown_proposal(self.state, clock)

    def approve(self, proposal_id: str, clock: float) -> int:
        """Publish a proposal, and return its version. Raises ProposalGoneError if it no longer waits."""
        proposals.require_approvable(self.state, proposal_id, clock)
        try:
            return self.commit(proposal_id, clock).version
        except OfferRefusedError as error:
            self.state.apply(proposals.withdrawal([proposal_id]))
            raise proposals.lapsed(error.objections[0].description) from None

    def reject(self, proposal_id: str, clock: float) -> None:
        """Drop a proposal. Raises ProposalGoneError if it was approved or replaced."""
        if entry := proposals.rejection(self.state, proposal_id, clock):
            self.state.apply(entry)

    def plan(self, clock: float) -> PublishedPlan:
        """The current plan, repaired first if events have come or work is overdue with no report."""
        self._keep_up(clock)
        return self.state.plan if replan_time(self.state) > self.state.now(clock) else self.replan(clock)

    def replan(self, clock: float) -> PublishedPlan:
        """Repair the plan, even if nothing has changed."""
        self._keep_up(clock)
        site_problem = self._problem(clock)
        return self._publish(site_problem, repaired(site_problem, self.replanner))

    def improve(self, clock: float, seconds: float | None = None, moves: int | None = None) -> PublishedPlan:
        """Search for a better plan, and publish or propose it if it is worth the change.

        It takes `seconds` or `moves`, by default the site's `iteration_limit` or else its `improve_time`.
        """
        self.plan(clock)
        site_problem, config = self._problem(clock), self.state.config
        moves = moves or (0 if seconds else config.settings.iteration_limit)
        seconds = seconds or config.setting("improve_time")
        plan = suggestion(site_problem, self.replanner, seconds, self.state.plan.version, moves=moves).plan
        if not plan:
            return self.state.plan
        may_publish, entry = proposals.screened(self.state, site_problem, plan, clock)
        if entry:
            self.state.apply(entry)
        return self._publish(site_problem, plan) if may_publish else self.state.plan

    def _keep_up(self, clock: float) -> None:
        if entry := lapses(self.state, clock):
            self.state.apply(entry)
        if self.state.orders.recurring and (entry := next_repeats(self.state, clock)):
            self.state.apply(entry)

    def _problem(self, clock: float) -> SiteProblem:
        return build_problem(self.state, self.state.now(clock), self._basis)

    def _publish(self, site_problem: SiteProblem, plan: PublishedPlan) -> PublishedPlan:
        if entry := publication(self.state, site_problem, plan):
            self.state.apply(entry)
            self._basis = site_problem
        return self.state.plan
