"""One shift as a PettingZoo parallel environment."""

from typing import Any

import numpy as np

from cotakt_models.extras import missing_learning
from cotakt_models.fleet.percepts import KINDS, SIGHTING_COLUMNS, Array, FleetAction
from cotakt_sim.fleet.scenarios import Scenario
from cotakt_sim.fleet.world import FleetWorld

if _cause := missing_learning("The PettingZoo environment", "gymnasium", "pettingzoo"):
    raise ModuleNotFoundError(_cause)

from gymnasium import spaces
from pettingzoo import ParallelEnv

Observation = dict[str, Array]
Infos = dict[str, dict[str, Any]]


class FleetEnvironment(ParallelEnv[str, Observation, dict[str, Any]]):
    """An action is a `target` (a place, or -1 to stand still) and the first `length` bytes of a `message`.

    All agents get one reward: minus the seconds that open jobs waited during the step. Over a shift that is
    minus the sum of the completion times. No planner takes part, so the scenario's outages play no role.
    """

    render_mode = None

    def __init__(self, scenario: Scenario | None = None) -> None:
        self.scenario, self._rng = scenario or Scenario(), np.random.default_rng(0)
        self.world = FleetWorld.generate(self.scenario, [0])
        self.possible_agents = [
            f"{KINDS[kind]}_{number}" for number, kind in enumerate(self.world.setup.kind)
        ]
        self.metadata = {"name": "cotakt_fleet_v0", "render_modes": []}
        self.agents: list[str] = []
        self.observation_spaces = {name: self._observation_space() for name in self.possible_agents}
        self.action_spaces = {name: self._action_space() for name in self.possible_agents}
        self.state_space = spaces.Box(0, np.inf, self.state().shape)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[dict[str, Observation], Infos]:
        if seed is None:
            seed = int(self._rng.integers(2**31))
        self._rng, self.world = np.random.default_rng(seed), FleetWorld.generate(self.scenario, [seed])
        self.agents = list(self.possible_agents)
        return self._observe(), {name: {} for name in self.agents}

    def step(
        self, actions: dict[str, dict[str, Any]]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        names, world = self.possible_agents, self.world
        fields = ([actions[name][field] for name in names] for field in ("target", "message", "length"))
        target, message, length = map(np.array, fields)
        before = world.seconds_waited()[0]
        world.step(FleetAction(target, message.astype(np.uint8), length))
        self.agents = [] if world.is_over else self.agents
        return (
            self._observe(),
            dict.fromkeys(names, float(before - world.seconds_waited()[0])),
            dict.fromkeys(names, world.is_finished),
            dict.fromkeys(names, world.is_over and not world.is_finished),
            {name: {} for name in names},
        )

    def state(self) -> Array:
        """What sensors with no limit would show of each place."""
        return np.asarray(self.world.view()[0])

    def _observe(self) -> dict[str, Observation]:
        percept, setup, count = self.world.perceive(), self.world.setup, self.world.agents
        messages = np.zeros((count, count, setup.byte_budget), np.uint8)
        lengths = np.zeros((count, count), np.int64)
        link = percept.inbox.listener, percept.inbox.sender
        messages[link], lengths[link] = percept.inbox.data, percept.inbox.length
        everything = {
            "places": setup.places.copy(),
            "position": percept.position,
            "busy": percept.busy[:, None],
            "seen": percept.seen.astype(np.int8),
            "sightings": percept.sightings,
            "messages": messages,
            "lengths": lengths,
        }
        return {
            name: {key: values[number] for key, values in everything.items()}
            for number, name in enumerate(self.possible_agents)
        }

    def _observation_space(self) -> spaces.Space[Any]:
        setup = self.world.setup
        (count, places), budget = setup.places.shape[:2], setup.byte_budget
        return spaces.Dict(
            places=spaces.Box(0, np.inf, (places, 2)),
            position=spaces.Box(0, np.inf, (2,)),
            busy=spaces.Box(0, np.inf, (1,)),
            seen=spaces.MultiBinary(places),
            sightings=spaces.Box(0, np.inf, (places, SIGHTING_COLUMNS)),
            messages=spaces.Box(0, 255, (count, budget), np.uint8),
            lengths=spaces.Box(0, budget, (count,), np.int64),
        )

    def _action_space(self) -> spaces.Space[Any]:
        setup = self.world.setup
        return spaces.Dict(
            target=spaces.Discrete(setup.places.shape[1] + 1, start=-1),
            message=spaces.Box(0, 255, (setup.byte_budget,), np.uint8),
            length=spaces.Discrete(setup.byte_budget + 1),
        )
