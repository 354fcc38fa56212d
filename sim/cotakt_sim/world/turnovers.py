"""The time for which a team's members take no work after a task or a hold."""

from collections.abc import Iterable

from cotakt.v1 import Team
from cotakt_sim.scenarios.distributions import mean_of, sampler
from cotakt_sim.world.calendar_processes import CalendarListener
from cotakt_sim.world.holding import Holding
from cotakt_sim.world.random_streams import stream
from cotakt_sim.world.things import Execution, Worker


class Turnovers:
    def __init__(
        self, host: CalendarListener, holding: Holding, teams: Iterable[Team], seed: int | str
    ) -> None:
        self._host, self._holding, self._seed = host, holding, seed
        given = {team.id: team.turnover for team in teams if team.HasField("turnover")}
        self._times = {name: (sampler(each), max(1, round(mean_of(each)))) for name, each in given.items()}

    def begin(self, crew: Iterable[Worker], attempt: Execution) -> None:
        """For those of the crew, and of the agents whose holds have just ended, who are free."""
        if not self._times or attempt.failed:
            return
        freed, self._holding.freed = dict.fromkeys([*crew, *self._holding.freed]), []
        for number, worker in enumerate(each for each in freed if each.has_turnover):
            if not (worker.attempt or self._host.floor.occupancy.is_held(worker)):
                draw, mean = self._times[worker.team]
                if seconds := round(draw(stream(self._seed, "turnover", attempt.order.work.id, number))):
                    self._host.outage(worker, seconds, mean)
