"""Simulates a site that lives in this process."""

from cotakt.v1 import SimulateSiteRequest, SimulateSiteResponse
from cotakt_scheduler.simulation.live.findings import response_to
from cotakt_scheduler.simulation.live.what_ifs import prepared, present_of
from cotakt_scheduler.simulation.replications import Runner, one_by_one
from cotakt_scheduler.simulation.studies import run_study
from cotakt_scheduler.simulation.trials import ProgressListener
from cotakt_scheduler.sites.local import LocalSite


def simulate_site(
    site: LocalSite,
    request: SimulateSiteRequest,
    clock: float,
    on_progress: ProgressListener = lambda share: None,
    runner: Runner = one_by_one,
) -> SimulateSiteResponse:
    """As `SimulateSite`, at the time `clock`. The site stays as it is. Raises InputError."""
    ready = prepared(present_of(site.state, request, clock), request, site.replanner)
    variants = {name: each.scenario for name, each in ready.snapshots.items()}
    return response_to(request, ready, run_study(ready.study, on_progress, runner, variants=variants))
