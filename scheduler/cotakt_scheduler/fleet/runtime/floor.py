"""Numbers a site's agents and locations, as the policy's arrays need them."""

import hashlib
import json

import numpy as np

from cotakt.v1 import Agent, Problem, Site
from cotakt_models.fleet.messages import MOST_PLACES
from cotakt_models.fleet.percepts import KINDS, FleetSetup
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.sites import config
from cotakt_sim.fleet.scenarios import CARRIER, PERSON, SPEEDS, Radio, spread_posts


def kind_of(agent: Agent) -> int:
    """A robot is a carrier unless it has the skill "scout" or "arm"."""
    if agent.kind == Agent.HUMAN:
        return PERSON
    return next((KINDS.index(name) for name in ("scout", "arm") if name in agent.skills), CARRIER)


class FloorMap:
    """Agents and places are numbered in the order of their ids, so that all robots agree."""

    def __init__(self, definition: Problem, agent: str) -> None:
        self.agents = {each.id: each for each in sorted(definition.agents, key=lambda each: each.id)}
        self._locations = sorted(definition.locations, key=lambda each: each.id)
        if agent not in self.agents:
            raise refusal(f"the site has no agent {quote(agent)}; add it to the definition", "AGENT")
        if not 0 < len(self._locations) <= MOST_PLACES:
            raise refusal(f"must have 1 to {MOST_PLACES:,} locations for robots to go to", "SITE")
        self.me, self.number = self.agents[agent], list(self.agents).index(agent)
        self.places = [each.id for each in self._locations]
        self.times_off = config.SiteConfig(Site(definition=definition)).times_off
        self.kinds = {name: kind_of(each) for name, each in self.agents.items()}

    def fingerprint(self) -> bytes:
        """A hash of the numbering. Robots that number things differently must ignore one another."""
        return hashlib.sha256(json.dumps([self.kinds, self.places]).encode()).digest()

    def setup(self, time_scale: float) -> FleetSetup:
        """The policy's setup. `time_scale` is the policy's seconds for each real one."""
        places = np.array([(each.x, each.y) for each in self._locations])
        kinds = np.array(list(self.kinds.values()))
        return FleetSetup(
            places=places[None],
            roster=kinds[None],
            posts=spread_posts(places, kinds)[None],
            number=np.array([self.number]),
            speed=np.array([self.me.speed / time_scale or SPEEDS[kinds[self.number]]]),
            byte_budget=Radio.byte_budget,
        )
