"""What tasks take from pools and return to them: capacities of resources and held agents, and materials.

In a replay, a task waits until enough has been returned by the tasks before it in the order. How much they
may still have out is known beforehand, and is its `spare`.
"""

import numpy as np

from cotakt_models.instance import NONE, Instance, Plan, Table
from cotakt_models.instance.plan import calls
from cotakt_models.instance.tables import FLAG, INDEX, TIME, record
from cotakt_scheduler.solving.risk.batches import leaders
from cotakt_scheduler.solving.risk.placed_holds import PlacedHolds, Seats
from cotakt_scheduler.solving.search.ranges import among, expand, joined

# An amount that the `taker` takes when it starts, and the `giver` returns when it starts or ends. A material
# has only one of them, and a delivery has neither but a `time`.
LOAN = record(amount=TIME, time=TIME, pool=INDEX, taker=INDEX, giver=INDEX, at_start=FLAG)
# `returns` are the loans whose times become known between the pool's previous need and this one.
NEED = record(spare=TIME, pool=INDEX, task=INDEX, returns_from=INDEX, returns_to=INDEX)


class Pools:
    """Pools that could never run short are left out."""

    def __init__(self, instance: Instance, plan: Plan, seats: Seats, holds: PlacedHolds) -> None:
        self._instance, self._plan = instance, plan
        self._placed = np.flatnonzero(plan.mode != NONE)
        self._modes = instance.modes.take((instance.tasks["modes_from"] + plan.mode)[self._placed])
        parts = [
            self._resources(holds),
            self._capacities(holds),
            self._agents(seats, holds),
            self._materials(),
        ]
        self.sizes = np.concatenate([sizes.astype(TIME) for sizes, _ in parts])
        first = 0
        for sizes, own in parts:
            own["pool"] += first
            first += len(sizes)
        loans, demand = joined(*(own for _, own in parts)), np.zeros(len(self.sizes), TIME)
        np.add.at(demand, loans["pool"], loans["amount"] * (loans["taker"] != NONE))
        self._loans = loans[(demand > self.sizes)[loans["pool"]] & (loans["amount"] > 0)]

    def handovers(self, first_node: int) -> tuple[Table, Table]:
        """Edges from tasks that return something as they start to tasks that take from its pool just then.

        They pass through a further node for each pool and second, numbered from `first_node`.
        """
        loans, plan = self._loans, self._plan
        given, taken = loans[self._is_prompt(loans)], loans[loans["taker"] != NONE]
        tasks = np.concatenate([given["giver"], taken["taker"]])
        moments = np.column_stack([np.concatenate([given["pool"], taken["pool"]]), plan.start[tasks]])
        nodes = (
            first_node + np.unique(moments, axis=0, return_inverse=True)[1].ravel() if len(given) else tasks
        )
        gives = np.arange(len(tasks)) < len(given)
        kept = among(nodes, nodes[gives]) & ~self._instance.tasks["started"][tasks]
        return np.where(gives, tasks, nodes)[kept], np.where(gives, nodes, tasks)[kept]

    def needs(self, order: Table, ranks: Table) -> tuple[Table, Table]:
        """The needs in order of pool and rank, and the loans that they refer to.

        Args:
            ranks: For each task, the place in the `order` of the first task that starts together with it.
        """
        loans, ranks, width = self._loans, np.append(ranks, -1), len(order) + 2  # NONE has the rank -1.
        taken, given = ranks[loans["taker"]], ranks[loans["giver"]]
        known = np.maximum(taken, given) + 1
        delivered = (loans["taker"] == NONE) & (loans["giver"] == NONE)
        known[delivered] = np.searchsorted(self._plan.start[order], loans["time"][delivered])
        # Tasks that start together can use what one of them returns just then.
        usable = known - (self._is_prompt(loans) & (given > taken))
        base = loans["pool"].astype(np.int64) * width
        takes, returns = loans["taker"] != NONE, (loans["giver"] != NONE) | delivered

        places = np.zeros(len(ranks), np.int64)
        places[order] = np.arange(len(order))
        waiting = np.flatnonzero(takes & ~self._instance.tasks["started"][loans["taker"]])
        waiting = waiting[np.argsort((base + places[loans["taker"]])[waiting], kind="stable")]
        first, keys = base[waiting], (base + taken)[waiting]
        needs = np.zeros(len(waiting), NEED)
        needs["pool"], needs["task"] = loans["pool"][waiting], loans["taker"][waiting]
        needs["spare"] = self.sizes[needs["pool"]]
        needs["spare"] -= _sums((base + taken)[takes], loans["amount"][takes], first, keys)
        needs["spare"] += _sums((base + usable)[returns], loans["amount"][returns], first, keys)

        rows = np.flatnonzero(returns)[np.argsort((base + known)[returns], kind="stable")]
        needs["returns_to"] = np.searchsorted((base + known)[rows], keys, side="right")
        after_previous = np.append(0, needs["returns_to"])[:-1]
        needs["returns_from"] = np.maximum(after_previous, np.searchsorted((base + known)[rows], first))
        return needs, loans[rows]

    def _is_prompt(self, loans: Table) -> Table:
        """Whether each is returned in the second in which its giver starts."""
        plan, giver = self._plan, loans["giver"]
        prompt: Table = (giver != NONE) & (loans["at_start"] | (plan.start[giver] == plan.end[giver]))
        return prompt

    def _resources(self, holds: PlacedHolds) -> tuple[Table, Table]:
        owners, rows = expand(self._modes["claims_from"], self._modes["claims_to"])
        tasks, claims = self._placed[owners], self._instance.claims[rows]
        lasts = self._plan.start[tasks] < self._plan.end[tasks]
        resources = self._instance.resources
        if (in_batch := lasts & resources["batch"][claims["resource"]]).any():
            # One task of a batch takes the whole resource for all.
            used, users = claims["resource"][in_batch], tasks[in_batch]
            claims["amount"][in_batch] = resources["capacity"][used] * (
                leaders(used, users, self._plan) == users
            )
        held = holds.rows[holds.rows["resource"] != NONE]
        loans = [
            _loans(claims["resource"], claims["amount"], tasks, tasks)[lasts],
            _of_holds(held["resource"], held["amount"], held),
        ]
        return self._instance.resources["capacity"], joined(*loans)

    def _capacities(self, holds: PlacedHolds) -> tuple[Table, Table]:
        loans = _of_holds(holds.agents, holds.rows["amount"], holds.rows)[holds.agents != NONE]
        return self._instance.agents["capacity"], loans

    def _agents(self, seats: Seats, holds: PlacedHolds) -> tuple[Table, Table]:
        """Keeps other work out of an agent's holds: each hold takes one share, and that work takes all."""
        plan, on_agent = self._plan, holds.agents != NONE
        shares = np.bincount(holds.agents[on_agent], minlength=len(self._instance.agents))
        visits = (plan.start < plan.end) | calls(plan, self._instance)
        loans = [
            _of_holds(holds.agents, 1, holds.rows)[on_agent],
            _loans(seats.agent, shares[seats.agent], seats.task, seats.task)[
                (seats.hold == NONE) & visits[seats.task]
            ],
        ]
        return shares, joined(*loans)

    def _materials(self) -> tuple[Table, Table]:
        materials = self._instance.materials
        owners, rows = expand(self._modes["flows_from"], self._modes["flows_to"])
        tasks, flows = self._placed[owners], self._instance.flows[rows]
        takers, givers = (np.where(sign * flows["amount"] > 0, tasks, NONE) for sign in (-1, 1))
        pools, rows = expand(materials["deliveries_from"], materials["deliveries_to"])
        deliveries = _loans(pools, self._instance.deliveries["amount"][rows], NONE, NONE)
        deliveries["time"] = self._instance.deliveries["time"][rows]
        by_tasks = _loans(flows["material"], np.abs(flows["amount"]), takers, givers)
        return materials["stock"], joined(by_tasks, deliveries)


def _loans(pools: Table, amounts: Table | int, takers: Table | int, givers: Table | int) -> Table:
    loans = np.zeros(len(pools), LOAN)
    loans["pool"], loans["amount"], loans["taker"], loans["giver"] = pools, amounts, takers, givers
    return loans


def _of_holds(pools: Table, amounts: Table | int, holds: Table) -> Table:
    loans = _loans(pools, amounts, holds["first"], holds["last"])
    loans["at_start"] = holds["until_start"]
    return loans


def _sums(keys: Table, amounts: Table, firsts: Table, lasts: Table) -> Table:
    """The sum of the amounts whose keys are from each of `firsts` to each of `lasts`."""
    order = np.argsort(keys)
    totals = np.append(0, np.cumsum(amounts[order]))
    sums: Table = (
        totals[np.searchsorted(keys[order], lasts, "right")] - totals[np.searchsorted(keys[order], firsts)]
    )
    return sums
