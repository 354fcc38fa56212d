"""What the server does for `SimulateSite`, before and after a worker makes the runs."""

import time
from functools import partial

from cotakt.v1 import RunScenarioRequest, RunScenarioResponse, SimulateSiteRequest, WhatIf
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.server.service.site_service import authored_events
from cotakt_scheduler.simulation.live import findings, what_ifs
from cotakt_scheduler.sites import privacy


class SiteSimulation:
    def __init__(self, host: Host, request: SimulateSiteRequest, caller: Caller) -> None:
        """Raises ForbiddenError."""
        self._host, self._request, self._caller = host, request, caller
        caller.require(AccessRole.READ, request.site_id)
        # Whoever may add work for one person can see how long it takes them, as in a preview.
        if request.what_ifs or request.study.scenario.jobs:
            caller.require(AccessRole.REPORT, request.site_id)
        if request.with_scenarios:
            caller.require(AccessRole.PACE, request.site_id)
            caller.log_use("SimulateSite", request.site_id)

    async def study(self) -> bytes:
        """A serialised `RunScenarioRequest`. Raises InputError."""
        site = await self._host.site(self._request.site_id)
        present = await site.run(self._present)
        self._ready = await self._host.planner.run_trial(
            site, partial(what_ifs.prepared, present, self._request)
        )
        variants = findings.variants_of(self._ready)
        return RunScenarioRequest(study=self._ready.study, variants=variants).SerializeToString()

    def response(self, answer: bytes) -> bytes:
        """From the worker's last `RunScenarioResponse` to the study."""
        found = RunScenarioResponse.FromString(answer).findings
        return findings.response_to(self._request, self._ready, found).SerializeToString()

    def _present(self, replica: Replica) -> what_ifs.Present:
        replica.catch_up()
        state, clock = replica.state, time.time()

        def entry_for(given: WhatIf) -> StoredEntry:
            what_if = WhatIf(events=authored_events(given, self._caller))
            if given.HasField("definition"):
                what_if.definition.CopyFrom(given.definition)
                if not self._caller.may(AccessRole.PACE, self._request.site_id):
                    privacy.keep_paces(what_if.definition.agents[:], state)
            return what_ifs.entry_of(state, what_if, clock)

        return what_ifs.present_of(state, self._request, clock, replica.basis, entry_for)
