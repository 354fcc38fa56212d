"""Runs the compiled constructor on a batch of lessons, and gives torch the decisions that it made."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from scipy.stats import rankdata
from torch import Tensor
from torch_geometric.utils import scatter

from cotakt_models.instance import Table
from cotakt_models.planning.architecture import CHOICE_FEATURES, JUDGED, WIDTH
from cotakt_models.planning.network import Network, arrays_of
from cotakt_scheduler.engine.learned.pilot import Head, Log, Pilot
from cotakt_scheduler.engine.threads import Threads
from cotakt_scheduler.training.lessons import Lesson

LOG_ROWS = 200_000
UNLIKELY = 6.0  # A choice whose key is this many temperatures above the best is too rare to matter.


class Decisions(NamedTuple):
    """A row for each choice."""

    features: Table
    start: Table  # In typical tasks' lengths, from the decision's first.
    mode: Table  # Its row among the batch's offers.
    agent: Table
    decision: Table  # Counted from 0.
    credit: Table  # For a choice that was made: how much more likely it should become. Else 0.


class Rollouts:
    def __init__(self, network: Network, lessons: list[Lesson], threads: Threads) -> None:
        self._network, self._lessons, self._threads = network, lessons, threads
        self._device = network.head.first.weight.device
        offers = network([lesson.graph for lesson in lessons])
        # One table: the modes, the people, the robots, and a last row for no agent.
        self._offers = torch.cat([*(offers[kind] for kind in JUDGED), offers["mode"].new_zeros(1, WIDTH)])
        counts = [len(lesson.graph.inputs[kind]) for kind in JUDGED for lesson in lessons]
        rows = np.split(np.arange(len(self._offers) - 1), np.cumsum(counts)[:-1])
        self._rows = [
            dict(zip(JUDGED, rows[slot :: len(lessons)], strict=True)) for slot in range(len(lessons))
        ]
        self._table = self._offers.detach().cpu().numpy()
        self._head = Head.of(arrays_of(network.head, "head."))

    def imitation_loss(self, temperature: float) -> Tensor:
        """How unlikely the choices are that repeat each lesson's answer."""

        def follow(slot: int) -> Decisions:
            lesson, pilot = self._lessons[slot], self._pilot(slot)
            pilot = pilot._replace(brief=pilot.brief._replace(guide=lesson.answer))
            pilot.course.taught = True
            next(lesson.passes(pilot, np.random.default_rng(0)))
            return self._decisions(slot, pilot, np.ones(pilot.course.decisions + 1), np.inf)

        return self._loss(list(map(follow, range(len(self._lessons)))), temperature)

    def policy_loss(self, temperature: float, samples: int, seeds: list[int]) -> Tensor:
        """Draws passes, and credits each one's choices with its rank among those of the same lesson."""

        def sample(slot: int) -> Decisions:
            pilot, generator = self._pilot(slot), np.random.default_rng([*seeds, slot])
            pilot.course.temperature, ranks, ends = temperature, [], []
            for _, rank in islice(self._lessons[slot].passes(pilot, generator), samples):
                ranks.append(rank)
                ends.append(pilot.course.decisions)
            in_order = sorted(ranks)
            merit = 1 - 2 * (rankdata([in_order.index(rank) for rank in ranks]) - 1) / (samples - 1)
            credit = np.repeat(merit / samples, np.diff(ends, prepend=-1))
            return self._decisions(slot, pilot, credit, UNLIKELY * temperature)

        return self._loss(self._threads.map(sample, range(len(self._lessons))), temperature)

    def _pilot(self, slot: int) -> Pilot:
        offers = {kind: self._table[rows] for kind, rows in self._rows[slot].items()}
        return self._lessons[slot].pilot(self._head, offers, Log.with_room(LOG_ROWS))

    def _decisions(self, slot: int, pilot: Pilot, credit: Table, reach: float) -> Decisions:
        """Only those with a real choice to make, and only the choices within reach of the best."""
        lesson, rows, choices = (
            self._lessons[slot],
            self._rows[slot],
            pilot.log.choices[: pilot.course.logged],
        )
        decision, key, made = (choices[field].copy() for field in ("decision", "key", "made"))
        best = np.full(len(credit), np.inf)
        np.minimum.at(best, decision, key)
        near = (made | (key <= best[decision] + reach)) & ~choices["lost"]
        telling = (np.bincount(decision, near, len(credit)) > 1) & (credit != 0)
        telling &= np.bincount(decision, near & made, len(credit)) > 0
        kept = np.flatnonzero(near & telling[decision])
        decision, start = decision[kept], choices["start"][kept] / lesson.outlook.typical
        agents = np.append(
            np.concatenate([rows["human"], rows["robot"]])[lesson.graph.agent_rows], len(self._table) - 1
        )
        return Decisions(
            pilot.log.features.reshape(-1, CHOICE_FEATURES)[kept],
            (start - best[decision]).astype(np.float32),
            rows["mode"][choices["mode"][kept]],
            agents[choices["lead"][kept]],
            (np.cumsum(telling) - 1)[decision],
            (credit[decision] * made[kept]).astype(np.float32),
        )

    def _loss(self, parts: list[Decisions], temperature: float) -> Tensor:
        firsts = np.cumsum([0, *(part.decision.max(initial=-1) + 1 for part in parts)])
        parts = [
            part._replace(decision=part.decision + first) for part, first in zip(parts, firsts, strict=False)
        ]
        features, start, mode, agent, decision, credit = (
            torch.from_numpy(np.concatenate(column)).to(self._device) for column in zip(*parts, strict=True)
        )
        offers = self._offers.index_select(0, mode) + self._offers.index_select(0, agent)
        logits = -(start + self._network.head(features, offers)) / temperature
        logits = logits - scatter(logits.detach(), decision, reduce="max")[decision]
        likelihood = logits - scatter(logits.exp(), decision).log().index_select(0, decision)
        loss: Tensor = -(credit * likelihood).sum() / len(parts)
        return loss
