"""Turns gathered columns into a table's arrays, and says what became of each cell that did not fit."""

import re
from collections.abc import Mapping
from functools import partial

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.progress import checkpoint
from annstudio.core.text import counted, msg
from annstudio.data.reading.cells import Kind, any_number, number
from annstudio.data.reading.columns import Column
from annstudio.data.reading.conventions import fitting_orders, settle_order
from annstudio.data.reading.dates import date_from_number, in_seconds_if_whole, written_dates
from annstudio.data.reading.footer import TOTAL
from annstudio.data.reading.notes import Notes, shortened
from annstudio.data.reading.pieces import by_piece, each

_SENTINELS = frozenset({-99.0, -200.0, -999.0, -9999.0, -99999.0, -99.9, -99.99, -999.9, -999.25, -32768.0})
_HIGH_SENTINELS = frozenset({999.0, 999.9, 9999.0, 9999.9, 99999.0, 999999.0, 32766.0, 32767.0})
_DATE_NAME = re.compile(r"(?<![a-z])date|日期", re.IGNORECASE)
_MOST_CLASSES = 10


class Converter:
    def __init__(self, decimal: str, partial: bool, notes: Notes) -> None:
        self._decimal, self._partial, self._notes = decimal, partial, notes
        self.blanked: dict[str, dict[str, Indices]] = {}
        self._marks: dict[str, None] = {}
        self._percentages: list[str] = []
        self._sentinels: dict[float, list[str]] = {}
        self._declared: list[str] = []

    def convert(self, columns: list[Column], kinds: Mapping[str, Kind], forced: set[str]) -> dict[str, Array]:
        dated = self._dates([column for column in columns if kinds[column.name] is Kind.DATE])
        arrays = {}
        for done, column in enumerate(columns):
            checkpoint(msg("Reading the columns"), done / len(columns))
            kind, values = kinds[column.name], dated.get(column.name)
            if kind is Kind.NUMBER:
                values = self._numbers(column, column.name in forced)
            elif kind is Kind.EMPTY:
                self._labels(column)
                values = np.full(len(column.lines), np.nan)
            arrays[column.name] = self._labels(column) if values is None else values
        self._summarise()
        return arrays

    def _numbers(self, column: Column, forced: bool) -> Array | None:
        """None if the words among the numbers make it a column of labels."""
        by_word, failed = column.word_numbers(self._decimal)
        values = column.numbers if column.numbers is not None else np.empty(len(column.lines))
        if column.words:
            values = column.spread(by_word, values.copy())
        if len(failed) and not forced and self._stays_text(column, values, failed):
            return None
        column.numbers = None
        self._tell_blanks(column, failed, np.isnan(by_word), is_date=False)
        for mark in column.options.missing:
            meant = number(mark, self._decimal) if "," in mark else any_number(mark)
            if meant is not None and (hit := values == meant).any():
                values[hit] = np.nan
                self._declared.append(column.name)
        self._tell_ornaments(column, by_word)
        self._suspect(column, values, forced)
        return values

    def _stays_text(self, column: Column, values: Array, failed: Indices) -> bool:
        present = values[~np.isnan(values)]
        bad = int(column.counts[failed].sum())
        measured = len(np.unique(present[thinned(len(present), 2000)])) > _MOST_CLASSES
        # In 2, 4, more, 2, more the word is a class; among measurements it is a slip or a "<0.01".
        recurring = column.counts[failed].max() > max(2, 0.02 * len(values))
        if len(present) > bad and (measured or bad == 1 or (not recurring and 4 * bad <= len(present))):
            return False
        code = int(failed[0])
        details = {"column": column.name, "text": shortened(column.words[code]), "line": column.first_line(code)}
        if any_number(column.words[code]) is None:
            message = msg(
                "“{column}” was read as text because of “{text}” on line {line}. To have its numbers, list it under "
                "numbers=.",
                **details,
            )
        else:
            message = msg(
                "“{column}” was read as text: “{text}” on line {line} has another decimal mark than the rest of the "
                "file. Correct the file, or set decimal=.",
                **details,
            )
        self._notes.doubt(message)
        return True

    def _tell_blanks(self, column: Column, failed: Indices, unread: Array, is_date: bool) -> None:
        marks = set(np.flatnonzero(unread & (column.counts > 0)).tolist()) - set(failed.tolist())
        if spelled := [column.words[code] for code in sorted(marks) if column.words[code]]:
            self._marks |= dict.fromkeys(spelled)
        if not len(failed):
            return
        rows = np.flatnonzero(np.isin(column.codes, failed))
        cells = [
            msg("“{text}” on line {line}", text=shortened(column.words[column.codes[at]]), line=int(line))
            for at, line in zip(rows[:5], column.lines[column.rows[rows[:5]]], strict=True)
        ]
        details = {"column": column.name, "cells": cells, "what": msg("a date") if is_date else msg("a number")}
        self._notes.doubt(
            counted(
                len(rows),
                "In “{column}”, {cells} is not {what}, and was left blank.",
                "In “{column}”, {n} cells are not {what}, and were left blank, starting with {cells}.",
                **details,
            )
        )

    def _tell_ornaments(self, column: Column, by_word: Array) -> None:
        if column.unit:
            self._notes.tell(msg("The unit {unit} was taken off “{column}”.", unit=column.unit, column=column.name))
        words = [column.words[code] for code in np.flatnonzero(np.abs(by_word) > 0).tolist()]
        shares = sum("%" in word or "％" in word for word in words)
        if shares:
            self._percentages.append(column.name)
        if shares and (shares < len(words) or column.stored):
            self._notes.doubt(msg("Only some numbers in “{column}” have a percent sign.", column=column.name))

    def _suspect(self, column: Column, values: Array, forced: bool) -> None:
        """Points out numbers that probably stand for something else."""
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        for end in [low] * (low in _SENTINELS) + [high] * (high in _HIGH_SENTINELS):
            others = values[(values != end) & ~np.isnan(values)]
            if len(others) > 2 and np.min(np.abs(others - end)) > abs(end) / 2:
                self._sentinels.setdefault(end, []).append(column.name)
        could_be_days = 20_000 < low <= high < 60_000 or 19_000_101 <= low <= high < 21_000_000
        if could_be_days and not forced and _DATE_NAME.search(column.name):
            self._notes.doubt(
                msg(
                    "“{column}” holds numbers that may be dates. If so, set its type to date (dates=).",
                    column=column.name,
                )
            )

    def _dates(self, columns: list[Column]) -> dict[str, Array]:
        written = [written_dates(column.words_unless_blank) for column in columns]
        proven = {orders[0] for dates in written if len(orders := fitting_orders(dates)) == 1}
        arrays = {}
        for column, dates in zip(columns, written, strict=True):
            order = settle_order(column, dates, proven, self._partial, self._notes)
            if dates.shifted:
                self._notes.tell(msg("The times in “{column}” were changed to UTC.", column=column.name))
            arrays[column.name] = self._date_column(column, dates.meanings[order])
        return arrays

    def _date_column(self, column: Column, by_word: Array) -> Array:
        values = np.full(len(column.lines), "NaT", "datetime64[us]")
        if column.numbers is not None:
            stored = np.flatnonzero(~np.isnan(column.numbers))
            values[stored] = each(date_from_number, column.numbers[stored].tolist())
            if len(lost := stored[np.isnat(values[stored])]):
                lines = column.lines[lost].tolist()
                self._notes.doubt(msg("In “{column}”, line {lines} holds no date.", column=column.name, lines=lines))
        for code in column.failures(np.isnat(by_word)).tolist():
            if (value := number(column.words[code], self._decimal)) is not None:
                by_word[code] = date_from_number(value)
        self._tell_blanks(column, column.failures(np.isnat(by_word)), np.isnat(by_word), is_date=True)
        return in_seconds_if_whole(column.spread(by_word, values))

    def _labels(self, column: Column) -> Array:
        labels, blanked, merged = column.labels()
        if blanked:
            self.blanked[column.name] = blanked
        for mark, rows in blanked.items():
            if mark not in column.options.missing:
                self._notes.tell(
                    counted(
                        len(rows),
                        "In “{column}”, 1 cell of {mark} was read as missing. "
                        "If it is a label, keep it as text (keep={mark}).",
                        "In “{column}”, {n} cells of {mark} were read as missing. "
                        "If it is a label, keep it as text (keep={mark}).",
                        column=column.name,
                        mark=mark,
                    )
                )
        if merged:
            pairs = [f"“{other}” → “{label}”" for other, label in merged[:5]]
            self._notes.tell(
                msg(
                    "In “{column}”, different spellings were read as one label: {pairs}.",
                    column=column.name,
                    pairs=pairs,
                )
            )
        totals = by_piece(partial(filter, TOTAL), column.words)
        if totals and column.counts[code := column.words.index(totals[0])]:
            self._notes.doubt(
                msg(
                    "Line {line} is labelled “{text}”, and was kept as data. If it is a total, leave it out.",
                    line=column.first_line(code),
                    text=column.words[code],
                )
            )
        return labels

    def _summarise(self) -> None:
        notes = self._notes
        if self._marks:
            notes.tell(msg("Read as missing among numbers or dates: {marks}.", marks=[f"“{x}”" for x in self._marks]))
        if self._declared:
            notes.tell(msg("The given missing marks were found in {columns}.", columns=self._declared))
        if self._percentages:
            notes.tell(msg("Percentages in {columns} were read as shares: 50% is 0.5.", columns=self._percentages))
        for value, names in self._sentinels.items():
            notes.doubt(
                msg(
                    "{value} stands far from the other values in {columns}. If it marks missing values, set "
                    "missing={value}.",
                    value=f"{value:g}",
                    columns=names,
                )
            )
