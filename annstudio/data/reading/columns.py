"""Gives each gathered column its type and values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.progress import checkpoint
from annstudio.core.table import cell_text
from annstudio.data.reading.cells import MARKS, Kind, all_tidy, any_number, is_unit, kind_of, marks_among, numbers
from annstudio.data.reading.options import ReadOptions
from annstudio.data.reading.pieces import by_piece, each, label_hashes, label_keys
from annstudio.data.reading.pile import Pile
from annstudio.data.split import distinct

_CELLS_JUDGED = 300
_WITH_UNIT = re.compile(r"(.*\d)( ?)(\D\S{0,7})")
_LONG_CODE = re.compile(r"\d{16,99}[xX]?")


def _are_long_codes(words: list[str]) -> bool:
    """Such as identity numbers, whose last digits a float would lose."""
    if not all(map(_LONG_CODE.fullmatch, words)) or len(set(map(len, words))) > 1:
        return False
    return any(not word.isdecimal() or int(word) != float(word) for word in words)


@dataclass
class Column:
    """Numbers that needed no interpreting, and the rest as positions among the distinct tidy texts."""

    name: str
    lines: Array
    numbers: Array | None
    rows: Array
    codes: Array
    words: list[str]
    options: ReadOptions
    unit: str = ""

    @classmethod
    def of(cls, name: str, pile: Pile, lines: Array, options: ReadOptions) -> "Column":
        checkpoint()
        return cls(name, lines, *pile.joined(), by_piece(all_tidy, pile.words), options)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def stored(self) -> int:
        """How many cells are numbers already."""
        return 0 if self.numbers is None else len(self.numbers) - int(np.count_nonzero(np.isnan(self.numbers)))

    @property
    def is_empty(self) -> bool:
        return not self.stored and not any(self.words)

    @cached_property
    def words_unless_blank(self) -> list[str]:
        """Among numbers or dates."""

        def blanked(words: Sequence[str]) -> Sequence[str]:
            marks = marks_among(words) | set(self.options.missing)
            return ["" if word in marks else word for word in words] if marks else words

        return by_piece(blanked, self.words)

    def first_line(self, code: int) -> int:
        return int(self.lines[self.rows[np.argmax(self.codes == code)]])

    def spread(self, values: Array, into: Array) -> Array:
        """Writes the value of each word on the rows that hold it."""
        into[self.rows] = values[self.codes]
        return into

    def likely_kind(self) -> Kind:
        """Judged from a sample, so that a long column of labels is never tried as numbers. EMPTY if all is blank."""
        filled = np.fromiter(map(bool, self.words_unless_blank), bool, len(self.words))
        codes = self.codes[filled[self.codes]]
        if not len(codes):
            if self.stored:
                return Kind.NUMBER
            labels = [word for word in self.words if word and word not in self._blank_labels]
            return Kind.TEXT if labels else Kind.EMPTY
        sample = [self.words[code] for code in codes[thinned(len(codes), _CELLS_JUDGED)].tolist()]
        if not self.stored and _are_long_codes(sample):
            return Kind.TEXT
        kind_by_word = {word: kind_of(word) for word in set(sample)}
        kinds = [kind_by_word[word] for word in sample]
        shares = {kind: kinds.count(kind) * len(codes) / len(kinds) for kind in (Kind.DATE, Kind.NUMBER, Kind.TEXT)}
        shares[Kind.NUMBER] += self.stored
        if shares[Kind.TEXT] and not shares[Kind.DATE] and self._take_off_unit(sample, kinds):
            return Kind.NUMBER
        return max(shares, key=shares.__getitem__)

    def _take_off_unit(self, sample: list[str], kinds: list[Kind]) -> bool:
        """For "12 kg" throughout. A single letter with no space is more likely a label, such as 3A."""
        found = [_WITH_UNIT.fullmatch(word) for word, kind in zip(sample, kinds, strict=True) if kind is Kind.TEXT]
        units = {match[3] if match and any_number(match[1]) is not None else "" for match in found}
        unit = units.pop()
        if units or not is_unit(unit) or unit[0] in "([（【-–—/":
            return False
        if len(unit) == 1 and unit.isascii() and not all(match and match[2] for match in found):
            return False
        self.unit = unit
        return True

    def bare(self, word: str) -> str:
        return word.removesuffix(self.unit).rstrip() if self.unit else word

    def word_numbers(self, decimal: str) -> tuple[Array, Indices]:
        """The value of each word, and which words are neither a number nor a blank."""
        values = numbers(each(self.bare, self.words) if self.unit else self.words, decimal)
        return values, self.failures(np.isnan(values))

    def failures(self, unread: Array) -> Indices:
        codes = np.flatnonzero(unread & (self.counts > 0))
        return codes[np.array([bool(self.words_unless_blank[code]) for code in codes.tolist()], bool)]

    @cached_property
    def _blank_labels(self) -> set[str]:
        return {*self.options.missing, *MARKS.difference(self.options.keep)} - {""}

    def labels(self) -> tuple[Array, dict[str, Indices], list[tuple[str, str]]]:
        """The column as text, the rows of each mark that became a blank, and the spellings that were made one."""
        if self.numbers is not None and self.stored:
            stored = np.flatnonzero(~np.isnan(self.numbers))
            values, codes = np.unique(self.numbers[stored], return_inverse=True)
            rows, codes = np.concatenate([self.rows, stored]), np.concatenate([self.codes, codes + len(self.words)])
            words = self.words + each(cell_text, values.tolist())
            return Column(self.name, self.lines, None, rows, codes, words, self.options).labels()
        labels = np.array(self.words, object)
        marks: dict[str, list[int]] = {}
        for code in np.flatnonzero(each(self._blank_labels.__contains__, self.words)).tolist():
            if self.counts[code]:
                marks.setdefault(self.words[code], []).append(code)
                labels[code] = ""
        merged = [] if distinct(label_hashes(self.words)) == len(self.words) else self._merge_spellings(labels)
        blanked = {mark: np.sort(self.rows[np.isin(self.codes, at)]).astype(np.intp) for mark, at in marks.items()}
        return self.spread(labels, np.full(len(self.lines), "", object)), blanked, merged

    def _merge_spellings(self, labels: Array) -> list[tuple[str, str]]:
        """In place. The commonest spelling comes first, and so stands for the others."""
        order = np.argsort(-self.counts, kind="stable")[: np.count_nonzero(self.counts)]
        spellings: dict[str, str] = {}
        before = labels.copy()
        labels[order] = by_piece(
            lambda words: map(spellings.setdefault, label_keys(words), words), labels[order].tolist()
        )
        changed = np.flatnonzero(labels != before)
        return list(dict.fromkeys(zip(before[changed], labels[changed], strict=True)))
