"""One shift as a PettingZoo parallel environment, with a step for each call for bids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cotakt import v1
from cotakt_models.extras import missing_learning
from cotakt_models.fleet.auction import Auction
from cotakt_models.fleet.features import FEATURES, Demand, Description, described
from cotakt_models.fleet.jobs import Job
from cotakt_sim.fleet.contract import radio_of, site_for_seed
from cotakt_sim.fleet.market import Market, Robot, Shift
from cotakt_sim.fleet.scenarios import Scenario
from cotakt_sim.fleet.sites import generated_site

if _cause := missing_learning("The PettingZoo environment", "gymnasium", "pettingzoo"):
    raise ModuleNotFoundError(_cause)

from gymnasium import spaces
from pettingzoo import ParallelEnv

Array = NDArray[Any]
Observation = dict[str, Array]
Infos = dict[str, dict[str, Any]]
_MOST_MARKUP = 5.0


class FleetEnvironment(ParallelEnv[str, Observation, Array]):
    """A robot observes whether it `can_bid`, and the job's `features`, as `FEATURES` names them.

    Its action is a markup on its insertion cost, in usual jobs, and the lowest bid wins. All robots get one
    reward: minus what the award adds to the site's objective. Over a shift that is minus the whole cost.
    Robots are named by their place in the site's list. No planner takes part, so outages play no role.
    """

    render_mode = None

    def __init__(self, scenario: Scenario | v1.Scenario | None = None) -> None:
        """`scenario` makes up a site for each seed, or is a valid one of your own."""
        self.scenario, self._rng = Scenario() if scenario is None else scenario, np.random.default_rng(0)
        self.possible_agents = [f"robot_{number}" for number in range(len(self._shift(0).routers))]
        self.metadata = {"name": "cotakt_fleet_v1", "render_modes": []}
        self.agents: list[str] = []
        features = spaces.Box(-np.inf, np.inf, (len(FEATURES),))
        observed: spaces.Space[Any] = spaces.Dict(can_bid=spaces.MultiBinary(1), features=features)
        self.observation_spaces = dict.fromkeys(self.possible_agents, observed)
        self.action_spaces = {
            name: spaces.Box(-_MOST_MARKUP, _MOST_MARKUP, (1,)) for name in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[dict[str, Observation], Infos]:
        seed = int(self._rng.integers(2**31)) if seed is None else seed
        self._rng = np.random.default_rng(seed)
        self.market = Market(self._shift(seed), lambda _: Auction(), offers=False)
        self._robots = dict(zip(self.possible_agents, self.market.robots.values(), strict=True))
        self._demands = {name: Demand(robot.router) for name, robot in self._robots.items()}
        self._auctions, self._charged = self.market.auctions(), 0.0
        self._next_call()
        self.agents = list(self.possible_agents)
        return self._observe(), {name: {} for name in self.agents}

    def step(
        self, actions: dict[str, Array]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        def price(name: str) -> float:
            cost, *_, usual_job = self._bidders[name].terms
            return cost + usual_job * float(np.ravel(actions[name])[0])

        if self._call:
            self.market.give(*self._call, self._robots[min(self._bidders, key=price)])
            self._next_call()
        names, before, self._charged = self.possible_agents, self._charged, self.market.cost
        self.agents = self.agents if self._call else []
        ended, infos = (
            dict.fromkeys(names, not self._call),
            dict[str, dict[str, Any]]({name: {} for name in names}),
        )
        return (
            self._observe(),
            dict.fromkeys(names, before - self._charged),
            ended,
            dict.fromkeys(names, False),
            infos,
        )

    def _shift(self, seed: int) -> Shift:
        if isinstance(given := self.scenario, v1.Scenario):
            return Shift(site_for_seed(given, seed), seed, radio_of(given.fleet))
        return Shift(
            generated_site(given.layout, given.agents, given.seconds, given.load, seed), seed, given.radio
        )

    def _next_call(self) -> None:
        """Goes on to the next for which some robot can bid."""
        self._call: tuple[Robot, Job] | None = None
        self._bidders: dict[str, Description] = {}
        for owner, job in self._auctions:
            listeners = {owner, *self.market.broadcast(owner)}
            for name, robot in self._robots.items():
                if robot in listeners:
                    view = self.market.view(robot)
                    self._demands[name].note(job, view.now)
                    if found := robot.router.insertion(view.start, view.stops, job, view.now):
                        self._bidders[name] = described(view, job, found, self._demands[name])
            if self._bidders:
                self._call = owner, job
                return

    def _observe(self) -> dict[str, Observation]:
        def observation(own: Description | None) -> Observation:
            features = np.array(own.features if own else [0] * len(FEATURES), np.float32)
            return {"can_bid": np.array([bool(own)], np.int8), "features": features}

        return {name: observation(self._bidders.get(name)) for name in self.possible_agents}
