"""Compares an ERP's export with a site, and gives the event that would settle each difference."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cotakt.v1 import Difference, Event, Material, Problem, StepReport
from cotakt_models.materials import units_given
from cotakt_models.orders.tables import MASTER_TABLES, lot_id
from cotakt_models.timing.durations import seconds_up
from cotakt_models.timing.levels import as_amount
from cotakt_scheduler.sites.orders.book import merged
from cotakt_scheduler.sites.site_parts import key_of
from cotakt_scheduler.sites.state import SiteState


class Settled(NamedTuple):
    difference: Difference
    event: Event  # It has no id or time.


def in_master_data(definition: Problem, export: Problem) -> Iterator[Difference]:
    """A table that the export lacks stays as it is."""
    for table in MASTER_TABLES:
        if not (rows := getattr(export, table)) or rows == getattr(definition, table):
            continue
        old, new = (_grouped(each, key_of(table)) for each in (getattr(definition, table), rows))
        for name in dict.fromkeys([*new, *old]):
            before, after = old.get(name, []), new.get(name, [])
            if table == "bill_lines":  # Their order means nothing.
                before, after = (
                    sorted(own, key=lambda row: row.SerializeToString()) for own in (before, after)
                )
            if before != after:
                kind = (
                    Difference.CHANGED
                    if before and after
                    else Difference.ADDED
                    if after
                    else Difference.REMOVED
                )
                pairs = zip(before, after, strict=True) if len(before) == len(after) else ()
                fields = dict.fromkeys(name for pair in pairs for name in differing_fields(*pair))
                yield Difference(kind=kind, table=table, id=name, fields=fields)


def in_orders(state: SiteState, export: Problem, keep_missing: bool) -> Iterator[Settled]:
    book = state.orders
    for row, order in enumerate(export.orders):
        difference = Difference(table="orders", id=order.id, path=f"orders[{row}]")
        if not (entry := book.entries.get(order.id)) or entry.is_cancelled:
            difference.kind = Difference.ADDED
            yield Settled(difference, Event(order_added=order))
            continue
        if not (given := order).HasField("held"):
            (given := copy.deepcopy(order)).held = entry.order.held
        if given != entry.order and not book.is_finished(order.id, state.open):
            difference.kind, difference.fields[:] = Difference.CHANGED, differing_fields(entry.order, given)
            yield Settled(difference, Event(order_changed=order))
    listed = {order.id for order in export.orders}
    for name in book.unfinished(state.open) if listed and not keep_missing else ():
        if name not in listed:
            difference = Difference(kind=Difference.REMOVED, table="orders", id=name)
            yield Settled(difference, Event(order_cancelled={"order": name}))
    yield from _in_reports(state, export)
    yield from _in_lots(state, export)


def _in_reports(state: SiteState, export: Problem) -> Iterator[Settled]:
    for row, report in enumerate(export.step_reports):
        entry = state.orders.entries.get(report.order)
        old = entry.record.reports.get(report.step) if entry else None
        if _is_long_over(state, report.order) or (old and _counts(old) == _counts(merged(old, report))):
            continue
        difference = _difference(
            "step_reports", row, f"{report.order}/{report.step}", old, merged(old, report)
        )
        yield Settled(difference, Event(step_reported=report))


def _counts(report: StepReport) -> StepReport:
    """Without who did a finished step and when, so that what was erased does not come back."""
    if not report.finished:
        return report
    counts = copy.deepcopy(report)
    for field in "agents", "start_time", "end_time":
        counts.ClearField(field)
    return counts


def _in_lots(state: SiteState, export: Problem) -> Iterator[Settled]:
    for table, kind in ("reworks", "rework_reported"), ("splits", "order_split"):
        for row, lot in enumerate(getattr(export, table)):
            entry, name = state.orders.entries.get(lot.order), lot_id(lot)
            old = (
                next((e for e in getattr(entry.record, table) if lot_id(e) == name), None) if entry else None
            )
            if old != lot and (old or lot.quantity) and not _is_long_over(state, lot.order):
                yield Settled(_difference(table, row, f"{lot.order}/{name}", old, lot), Event(**{kind: lot}))


def _is_long_over(state: SiteState, order: str) -> bool:
    return not state.orders.tasks(order) and state.orders.is_finished(order, state.open)


def in_stock(state: SiteState, export: Problem) -> Iterator[Settled]:
    """Of the items that orders take from stock. An export that has stock also has all the receipts."""
    if not (export.stock or export.receipts):
        return
    levels, receipts = Counter[str](), _grouped(export.receipts, "item")
    for row in export.stock:
        levels[row.item] += units_given(row.quantity)
    named = {*levels, *receipts} & state.ledger.names()
    for name in sorted(state.config.catalogue.stocked | named):
        account, level = state.ledger.account(name), state.ledger.level(name)
        if is_counted := bool(export.stock) and (level != levels[name] or account.removed):
            difference = Difference(kind=Difference.CHANGED, table="stock", id=name)
            difference.description = f"{as_amount(level):g} -> {as_amount(levels[name]):g}"
            yield Settled(
                difference, Event(material_counted={"material": name, "amount": as_amount(levels[name])})
            )
        rows = [each for each in receipts.get(name, ()) if each.quantity]
        coming = sorted((seconds_up(each.time), units_given(each.quantity)) for each in rows)
        differs = coming != [(each.time, each.units) for each in account.expected if not each.lapsed]
        # A count ends the wait for what was due by then, and the export still has it.
        if differs or (is_counted and coming):
            deliveries = [Material.Delivery(time=each.time, amount=each.quantity) for each in rows]
            difference = Difference(kind=Difference.CHANGED if differs else None, table="receipts", id=name)
            yield Settled(difference, Event(material_expected={"material": name, "deliveries": deliveries}))


def _difference(table: str, row: int, name: str, old: Any, new: Any) -> Difference:
    kind, fields = (Difference.ADDED, []) if old is None else (Difference.CHANGED, differing_fields(old, new))
    return Difference(kind=kind, table=table, id=name, fields=fields, path=f"{table}[{row}]")


def _grouped(rows: Iterable[Any], key: str) -> dict[str, list[Any]]:
    groups = defaultdict[str, list[Any]](list)
    for row in rows:
        groups[getattr(row, key)].append(row)
    return groups


def differing_fields(old: Any, new: Any) -> Sequence[str]:
    before, after = dict(old.ListFields()), dict(new.ListFields())
    return [field.name for field in old.DESCRIPTOR.fields if before.get(field) != after.get(field)]
