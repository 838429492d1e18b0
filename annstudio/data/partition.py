"""Which rows train, validate and test, by the user's choices and the task's plan."""

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.plan import Plan
from annstudio.data.representative import input_clusters
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.data.split import (
    DEFAULT_SHARE,
    FEWEST_TO_SPLIT,
    distinct,
    fingerprints,
    hold_out,
    mixed,
    row_mask,
    stated_parts,
)


def stated_masks(table: Table, setup: Setup) -> dict[str, Array]:
    """The held-out rows that the user has named, by a column or by masks."""
    masks = (stated_parts(table, table.require(setup.split_by)) if setup.split_by else None) or {}
    for part, given in (("validation", setup.validation_rows), ("test", setup.test_rows)):
        if isinstance(given, np.ndarray):
            masks[part] = row_mask(given, table)
    if len(masks) == 2 and np.any(masks["test"] & masks["validation"]):
        raise DataError(msg("A row cannot be for both validation and test. Make the two masks disjoint."))
    return masks


def grouping_column(table: Table, setup: Setup) -> str | None:
    """The column whose equal values must stay in one part. One that spells out the parts is no such column."""
    column = table.require(setup.split_by) if setup.split_by else None
    return column if column and stated_parts(table, column) is None else None


def open_rows(table: Table, setup: Setup) -> Indices:
    """The rows that choices may be based on: all but those that the user has held out."""
    if not table.rows:
        raise DataError(msg("The table has no rows."))
    held = np.zeros(table.rows, bool)
    for mask in stated_masks(table, setup).values():
        held |= mask
    if held.all():
        raise DataError(msg("No rows are left for training. Hold fewer out."))
    return np.flatnonzero(~held)


def part_masks(table: Table, setup: Setup, roles: Roles, plan: Plan, usable: Array) -> dict[str, Array]:
    """Which of the usable rows go to each part."""
    masks = stated_masks(table, setup)
    held = np.logical_or.reduce([*masks.values(), np.zeros(table.rows, bool)])
    if "validation" in masks and not masks["validation"].any() and plan.validates and setup.validation_rows is None:
        del masks["validation"]
    masks, free = {part: mask & usable for part, mask in masks.items()}, usable & ~held
    wishes = {
        "test": (setup.test, setup.test_rows, plan.tests),
        "validation": (setup.validation, setup.validation_rows, plan.validates),
    }
    shares = {
        part: share
        for part, (share, given, wanted) in wishes.items()
        if given is None and part not in masks and (share or (share is None and wanted))
    }
    if (spare := 1 - sum(share or 0 for share in shares.values())) <= 0:
        raise DataError(msg("The test and validation shares leave no rows for training. Lower them."))
    rows = np.flatnonzero(free)
    if shares and rows.size:
        column = grouping_column(table, setup)
        groups = fingerprints(table, [column], rows) if column else copy_groups(table, roles, plan, rows)
        enough = (len(rows) if column else distinct(groups)) >= FEWEST_TO_SPLIT
        total = len(rows) + held.sum()
        usual = min(DEFAULT_SHARE, spare * len(rows) / total / 3) * enough
        counts = [max(int((share or usual) * total + 0.5), int(bool(share))) for share in shares.values()]
        shuffled = setup.split != "order"
        strata = _strata(table, setup, roles, plan, rows) if shuffled and not column else np.zeros_like(rows)
        order = np.random.default_rng(setup.seed).permutation(len(rows)) if shuffled else np.arange(len(rows))[::-1]
        for part, chosen in zip(shares, hold_out(groups, strata, order, counts), strict=True):
            masks[part] = np.zeros(table.rows, bool)
            masks[part][rows[chosen]] = True
            free = free & ~masks[part]
    return {"train": free, **masks}


def _strata(table: Table, setup: Setup, roles: Roles, plan: Plan, rows: Indices) -> Indices:
    """A number for each row. Rows with the same number give the same share to each part."""
    if setup.split == "representative":
        return input_clusters(table, roles.inputs, rows, setup.seed)
    return table.labels(next(iter(plan.classes)))[0][rows] if plan.classes else np.zeros_like(rows)


def copy_groups(table: Table, roles: Roles, plan: Plan, rows: Indices) -> Array:
    """A number for each row, equal where rows must stay in one part."""
    by_inputs = fingerprints(table, roles.inputs, rows)
    # Held out alone, all the rows of one class would leave the same inputs teaching only the other classes.
    if len(plan.classes) == len(roles.targets) and distinct(by_inputs) >= FEWEST_TO_SPLIT:
        return by_inputs
    return mixed([by_inputs, fingerprints(table, roles.targets, rows)], np.arange(len(rows)))
