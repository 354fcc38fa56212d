"""Shared resources and materials as banks, each of which has one profile over time.

Resources that are used together share a bank. Their levels are bit fields of one word, each with a guard
bit above it, so that one subtraction tests or books them all.
"""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import ALWAYS, NONE, Instance, Table
from cotakt_models.instance.tables import FLAG, INDEX, REAL, TIME, record
from cotakt_scheduler.solving.search.money import resource_rates
from cotakt_scheduler.solving.search.ranges import among, component_labels, expand
from cotakt_scheduler.solving.search.timetable.model.floor import part_room
from cotakt_scheduler.solving.search.timetable.model.transitions import visited_resources

WORD_BITS = 63
BANK = record(guards=TIME, full=TIME, steps_from=INDEX)
# `overfill` is how far started work may exceed the capacity. It is added to the level, and to every need.
PACKED = record(unit=TIME, overfill=TIME, bank=INDEX, in_lane=FLAG, is_batched=FLAG)
DEMAND = record(amount=TIME, need=TIME, bank=INDEX)
DRAW = record(taken=TIME, given=TIME, material=INDEX, bank=INDEX)  # No bank if only the total matters.
MODE_NEEDS = record(
    burden=REAL,  # The shares of shared resources that it takes, each at its price.
    rate=REAL,  # The money for a second of work with its resources.
    demands_from=INDEX,
    demands_to=INDEX,
    draws_from=INDEX,
    draws_to=INDEX,
    lists_claims=FLAG,  # It needs a resource that has a lane, downtime or opening hours.
    is_batched=FLAG,
    has_one_need=FLAG,  # Just one profile has a say in when it runs.
    impossible=FLAG,  # It needs more of a resource than there is.
)
LEAST_PRICE = 0.05


class Supplies(NamedTuple):
    banks: Table  # With a last row that only marks the end of the steps.
    resources: Table  # One of capacity 1 has a lane and no bank. One that works in batches has both.
    material_banks: Table
    modes: Table
    demands: Table
    draws: Table


def pack_supplies(instance: Instance) -> Supplies:
    tasks, modes, materials = instance.tasks, instance.modes, instance.materials
    owner, _ = expand(tasks["modes_from"], tasks["modes_to"])
    mode, claim = expand(modes["claims_from"], modes["claims_to"])
    resource, amount = instance.claims["resource"][claim], instance.claims["amount"][claim].astype(TIME)
    started = tasks["started"][owner[mode]]
    packed, banks = _pack(instance, mode, resource, amount * started)

    needs, facts, fields = (
        np.zeros(len(modes), MODE_NEEDS),
        instance.resources.take(resource),
        packed.take(resource),
    )
    too_much = (amount > facts["capacity"]) & ~started
    needs["impossible"][mode[too_much]] = True
    is_timed = (facts["calendar"] != ALWAYS) | (facts["hours"] != ALWAYS)
    needs["lists_claims"][mode[fields["in_lane"] | is_timed]] = True
    needs["is_batched"][mode[fields["is_batched"]]], needs["rate"] = True, resource_rates(instance)
    shared = (fields["bank"] != NONE) & ~too_much
    mode, resource, amount, fields = mode[shared], resource[shared], amount[shared], fields.compress(shared)
    share = amount / np.maximum(facts["capacity"][shared], 1)
    mode_counts = (tasks["modes_to"] - tasks["modes_from"])[owner[mode]]
    loads = np.bincount(resource, share * modes["standard"][mode] / mode_counts, len(packed))
    prices = np.maximum(loads / (loads.max(initial=0) or 1), LEAST_PRICE) ** 2
    needs["burden"] = np.bincount(mode, share * prices[resource], len(modes))
    need = (amount + fields["overfill"]) * fields["unit"]
    demands = _summed(
        needs, "demands", DEMAND, mode, "bank", fields["bank"], amount=amount * fields["unit"], need=need
    )

    mode, flow = expand(modes["flows_from"], modes["flows_to"])
    material, amount = instance.flows["material"][flow], instance.flows["amount"][flow]
    taken, given = np.maximum(-amount, 0), np.maximum(amount, 0)
    draws = _summed(needs, "draws", DRAW, mode, "material", material, taken=taken, given=given)
    deliveries = materials["deliveries_to"] - materials["deliveries_from"]
    is_timed = (deliveries > 0) | (np.bincount(material, amount > 0, len(materials)) > 0)
    material_banks = np.where(is_timed, len(banks) + np.cumsum(is_timed) - 1, NONE).astype(INDEX)
    draws["bank"] = material_banks[draws["material"]]
    needs["has_one_need"] = needs["demands_to"] - needs["demands_from"] == 1
    needs["has_one_need"][mode[is_timed[material]]] = False
    banks += [(1 << WORD_BITS - 1, stock, 0) for stock in materials["stock"][is_timed].tolist()]

    table = np.array([*banks, (0, 0, 0)], BANK)
    held = packed["bank"][instance.holds["resource"][instance.holds["resource"] != NONE]]
    parts = np.repeat(part_room(tasks)[owner].clip(1), needs["demands_to"] - needs["demands_from"])
    users = np.concatenate(
        [np.repeat(demands["bank"], parts), draws["bank"], held, np.repeat(material_banks, deliveries)]
    )
    counts = np.bincount(users[users != NONE], None, len(banks))
    counts[packed["bank"][visited_resources(instance)]] += (tasks["activities_to"] - tasks["parts_to"]).sum()
    table["steps_from"][1:] = np.cumsum(2 * counts + 4)
    return Supplies(table, packed, material_banks, needs, demands, draws)


def _pack(
    instance: Instance, mode: Table, resource: Table, taken: Table
) -> tuple[Table, list[tuple[int, int, int]]]:
    """Gives each shared resource a field in a bank. `taken` is what each claim has of it already."""
    capacity, holds = instance.resources["capacity"], instance.holds
    under_way = holds.compress((holds["resource"] != NONE) & instance.tasks["started"][holds["first"]])
    load = np.bincount(
        np.append(resource, under_way["resource"]), np.append(taken, under_way["amount"]), len(capacity)
    )
    packed = np.zeros(len(capacity), PACKED)
    packed["bank"], packed["overfill"] = NONE, np.maximum(load - capacity, 0)
    # In a lane, even a hold of no amount would keep other work out.
    is_shared = (capacity != 1) | among(np.arange(len(capacity)), holds["resource"][holds["amount"] == 0])
    is_shared[visited_resources(instance)] = True
    packed["is_batched"] = instance.resources["batch"] & is_shared
    packed["in_lane"] = packed["is_batched"] | ~is_shared
    shared, banks = np.flatnonzero(is_shared), []
    if not len(shared):
        return packed, []
    mode, resource = mode[is_shared[resource]], resource[is_shared[resource]]
    together = mode[1:] == mode[:-1]
    company = component_labels(len(capacity), [(resource[1:][together], resource[:-1][together])])
    used, last = WORD_BITS, NONE
    for number in shared[np.argsort(company[shared], kind="stable")].tolist():
        full = int(capacity[number]) + int(packed["overfill"][number])
        width = full.bit_length() + 1
        if used + width > WORD_BITS or company[number] != last:
            banks.append((0, 0, 0))
            used, last = 0, company[number]
        packed["unit"][number], packed["bank"][number] = 1 << used, len(banks) - 1
        banks[-1] = banks[-1][0] | 1 << used + width - 1, banks[-1][1] | full << used, 0
        used += width
    return packed, banks


def _summed(
    needs: Table, name: str, row: np.dtype, mode: Table, key: str, keys: Table, **columns: Table
) -> Table:
    """One row for each mode and key, with the columns summed. Fills in the modes' ranges."""
    span = int(keys.max(initial=0)) + 1
    distinct, place = np.unique(mode * span + keys, return_inverse=True)
    table, bounds = np.zeros(len(distinct), row), np.searchsorted(distinct // span, np.arange(len(needs) + 1))
    table[key], needs[f"{name}_from"], needs[f"{name}_to"] = distinct % span, bounds[:-1], bounds[1:]
    for column, values in columns.items():
        np.add.at(table[column], place, values)
    return table
