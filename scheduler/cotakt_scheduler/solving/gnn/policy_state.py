"""The policy's state during one rollout."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cotakt_models.instance import Table
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_models.planning.architecture import CHOICE_FEATURES, WIDTH
from cotakt_scheduler.solving.gnn.load_forecast import LoadForecast
from cotakt_scheduler.solving.search.general.dispatch_rule import RuleContext
from cotakt_scheduler.solving.search.general.state import Record

LEADS = 3  # The agents tried for a mode's first open seat.
RIVALS = 10  # The tasks tracked for each lane.
CHOICE = record(
    key=REAL,  # Its start, corrected by the head, in typical tasks' lengths.
    start=TIME,
    end=TIME,
    task=INDEX,
    mode=INDEX,
    lead=INDEX,  # The agent that its crew is built around, or NONE.
    decision=INDEX,
    lost=FLAG,
    made=FLAG,
)
LEAD = record(score=REAL, agent=INDEX)
RIVAL = record(probability=REAL, task=INDEX)  # That it comes to the lane; 0 in an empty slot.
STATUS = record(
    temperature=REAL,  # Above 0, choices are drawn by a softmax of their keys.
    makespan=REAL,  # The horizon, or more if the choices made need more.
    best_key=REAL,  # In the current decision,
    best_draw=REAL,
    best_row=INDEX,  # with its place in the log, or NONE,
    best_task=INDEX,
    best_mode=INDEX,
    best_lead=INDEX,
    scored=INDEX,  # and the choices looked at.
    decisions=INDEX,
    logged=INDEX,  # The choices that are kept, to learn from.
    log_room=INDEX,
    imitating=FLAG,  # The context's guide makes the choices.
)


class HeadWeights(NamedTuple):
    """The head's weights as flat arrays, with a row for each input."""

    first: Table
    first_bias: Table
    second: Table
    second_bias: Table
    last: Table

    @classmethod
    def of(cls, tensors: Mapping[str, Table]) -> "HeadWeights":
        names = "first.weight", "first.bias", "second.weight", "second.bias", "last.weight"
        return cls(*(tensors[f"head.{name}"].T.flatten() for name in names))


class Log(NamedTuple):
    """Scored choices and their features: those kept for training, then those of the current task."""

    choices: Table
    features: Table

    @classmethod
    def with_room(cls, rows: int) -> "Log":
        return cls(np.empty(rows, CHOICE), np.empty(rows * CHOICE_FEATURES, np.float32))


class PolicyState(NamedTuple):
    context: RuleContext  # The rule still fills a crew's other seats.
    forecast: LoadForecast  # Its demand follows the plan.
    head: HeadWeights
    mode_embeddings: Table
    agent_embeddings: Table  # With a row of zeros first, for no agent.
    log: Log
    status: Record
    arrivals: Table  # When each node should be ready, or -1 while that is far off.
    rivals: Table
    leads: Table
    hidden: Table


def new_policy_state(
    context: RuleContext, forecast: LoadForecast, head: HeadWeights, modes: Table, agents: Table, log: Log
) -> PolicyState:
    status = np.zeros(1, STATUS)[0]
    return PolicyState(
        context,
        forecast._replace(demand=forecast.demand.copy()),
        head,
        modes.ravel(),
        np.concatenate([np.zeros(WIDTH, np.float32), agents.ravel()]),
        log,
        status,
        np.empty(len(forecast.estimates)),
        np.empty(RIVALS * len(forecast.demand), RIVAL),
        np.zeros(LEADS, LEAD),
        np.zeros(2 * WIDTH, np.float32),
    )
