"""Rows from text, read as a stream so that a long file is never held whole."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import BinaryIO, NamedTuple, TextIO

from annstudio.core.errors import DataError, SettingError, TooLargeError
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.reading.bulk import NO_SEPARATOR, read_block
from annstudio.data.reading.cells import tidy
from annstudio.data.reading.grid import CELLS_PER_BATCH, FEWEST_ROWS_PER_BATCH, Block, Grid, Plan, Row
from annstudio.data.reading.limits import LONGEST_LINE, require_size
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.options import SEPARATORS, ReadOptions
from annstudio.data.reading.separators import guess_separator, space_cutter

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "cp1252"]
_SAMPLE_BYTES = 1 << 17
_HEAD_CHARACTERS = 1 << 16
_SAMPLE_LINES = 200
_BLOCK_CHARACTERS = 1 << 21
_SMALLEST_BLOCK = 1 << 17
_TAIL_LINES = 40
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\n?', re.IGNORECASE)


class _Stretch(NamedTuple):
    text: str
    tail: str
    """At the end of the file, its last few lines, where totals and footnotes are looked for."""
    parsing: Future[Block | None]


class TextGrid(Grid):
    separator: str

    def __init__(self, stream: TextIO, size: int, options: ReadOptions, notes: Notes, line_bytes: float = 0) -> None:
        self._stream, self._size, self._notes, self._line_bytes = stream, size, notes, line_bytes
        self._waiting: deque[str] = deque()
        self._taken = 0
        """How many lines were handed over."""
        self._characters = 0
        self._parser = ThreadPoolExecutor(2)
        self._ahead: _Stretch | None = None
        self._queue(self._read(_HEAD_CHARACTERS).removeprefix("\ufeff"))
        while len(self._waiting) < 8 and (more := self._read(_HEAD_CHARACTERS)):
            self._queue(more)
        _require_text("".join(self._waiting))
        declared = _DECLARED_SEPARATOR.fullmatch(self._waiting[0]) if self._waiting else None
        if declared:
            self._waiting[0] = "\n"
        sample = self._sample(options)
        if options.separator:
            self.separator = SEPARATORS[options.separator]
        else:
            self.separator = declared[1] if declared and declared[1] != '"' else guess_separator(sample, notes)
        notes.guesses["separator"] = {symbol: name for name, symbol in SEPARATORS.items()}.get(self.separator)
        super().__init__(self._spaced(sample) if self.separator == " " else self._delimited(), 0)

    @property
    def done(self) -> float:
        return min(1.0, self._characters / max(1, self._size))

    def expected_rows(self) -> float:
        # On the low side, since it is an estimate. The rows are counted again as they are read.
        return 0.9 * self._size / self._line_bytes if self._line_bytes else 0

    def block(self, plan: Plan) -> Block | None:
        """The block after this one is already being parsed, so the cores are never left waiting."""
        if self._waiting or not self.separator.isascii():
            return None
        current = self._ahead or self._begin_block(plan)
        self._ahead = None if current.tail or not current.text else self._begin_block(plan)
        if (block := current.parsing.result()) is None:
            self._queue("".join(one.text + one.tail for one in (current, self._ahead) if one))
            self._ahead = None
            return None
        block = replace(block, first_line=self._taken + 1)
        self._taken += block.count
        self._queue(current.tail)
        return block

    def _begin_block(self, plan: Plan) -> _Stretch:
        wanted = max(_BLOCK_CHARACTERS, 1000 * len(plan.numeric))
        whole = self._read(wanted)
        body = len(whole) if len(whole) >= wanted else len(whole.rsplit("\n", _TAIL_LINES)[0]) + 1
        text, long = whole[:body], body > _SMALLEST_BLOCK
        parsing = self._parser.submit(lambda: read_block(text, self.separator, plan) if long else None)
        return _Stretch(text, whole[body:], parsing)

    def _read(self, characters: int) -> str:
        """About so many characters, ending with a whole line."""
        text = self._stream.read(characters)
        rest = self._stream.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            raise TooLargeError(
                msg("A line is longer than {limit} characters. Save the table with a row per line.", limit=LONGEST_LINE)
            )
        self._characters += len(text) + len(rest)
        return text + rest

    def _queue(self, text: str) -> None:
        *lines, last = text.split("\n")
        self._waiting.extend([line + "\n" for line in lines] + [last] * bool(last))

    def _sample(self, options: ReadOptions) -> list[str]:
        start = min((first for first, _ in options.stretches()), default=options.header or 1)
        lines = list(self._waiting)
        sample = [line for line in lines[start - 1 : options.last_line] or lines if line.strip()][:_SAMPLE_LINES]
        for line in sample:
            require_size(0, max(map(line.count, ",;\t")) // 2)
        return sample

    def _lines(self) -> Iterator[str]:
        while True:
            if not self._waiting:
                self._queue(self._read(_HEAD_CHARACTERS))
            if not self._waiting:
                return
            self._taken += 1
            yield self._waiting.popleft()

    def rows(self) -> list[Row]:
        """Stops where the waiting lines end, so that the next ones can go as a block."""
        batch, cells = [], 0
        for row in self._rows:
            batch.append(row)
            cells += len(row.cells) + 3
            if not self._waiting or (cells > CELLS_PER_BATCH and len(batch) > FEWEST_ROWS_PER_BATCH):
                break
        return batch

    def _spaced(self, sample: list[str]) -> Iterator[Row]:
        cut = space_cutter(sample)
        for line in self._lines():
            yield Row(self._taken, cut(line))

    def _delimited(self) -> Iterator[Row]:
        record: list[str] = []

        def remembered() -> Iterator[str]:
            for line in self._lines():
                record.append(line)
                yield line

        delimiter = self.separator or NO_SEPARATOR
        try:
            for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True):
                line = self._taken - len(record) + 1
                if len(record) > 1 or (cells and cells[-1].endswith("\n")):
                    self._check_quotes(record, cells, line, delimiter)
                blank = len(cells) == 1 and not tidy(record[0])
                record.clear()
                yield Row(line, [] if blank else cells)
        except csv.Error as error:
            raise DataError(
                msg(
                    "Line {line} opens a quotation mark that is not closed, or holds an overlong cell. Correct it in "
                    "the file.",
                    line=self._taken - len(record) + 1,
                )
            ) from error

    def _check_quotes(self, record: list[str], cells: list[str], line: int, delimiter: str) -> None:
        """A stray quotation mark swallows the lines after it."""
        next(csv.reader(record, delimiter=delimiter, skipinitialspace=True, strict=True))
        if not self._notes.doubtful and len(cells) > 1 and all(x.count(delimiter) >= len(cells) - 1 for x in record):
            self._notes.doubt(msg("Quotation marks join line {line} with the next into one row.", line=line))


def get_ready() -> None:
    """Load the libraries that a first reading would wait for."""
    _guess_encoding(b"a,b", Notes())
    read_block("1\n", ",", Plan([True], "point"))


def pasted_grid(text: str, options: ReadOptions, notes: Notes) -> TextGrid:
    # A StringIO would take four bytes for each character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline=None)
    return TextGrid(stream, len(text), options, notes)


def file_grid(file: BinaryIO, options: ReadOptions, notes: Notes, preview: bool) -> TextGrid:
    size = file.seek(0, io.SEEK_END)
    line_bytes = _bytes_per_line(file, size)
    if not (preview or options.rows):
        require_size(0.9 * size / line_bytes, 1)
    encoding = options.encoding or _guess_encoding(_telling_bytes(file, 16 * _SAMPLE_BYTES if preview else size), notes)
    file.seek(0)
    try:
        stream = io.TextIOWrapper(file, encoding, newline=None)
    except (LookupError, ValueError) as error:
        raise SettingError(
            msg("There is no encoding “{name}”. Try utf-8, gb18030, big5, utf-16 or cp1252.", name=encoding)
        ) from error
    notes.guesses["encoding"] = encoding
    return TextGrid(stream, size, options, notes, line_bytes)


def _guess_encoding(sample: bytes, notes: Notes) -> str:
    import chardet

    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if encoding is None and not sample.isascii():
        raise _not_text()
    encoding = "utf-8" if encoding in (None, "ascii") else encoding
    if not encoding.startswith("utf"):
        notes.tell(
            msg("The text was read as {encoding}. If it looks wrong, choose another encoding.", encoding=encoding)
        )
    return encoding


def _telling_bytes(file: BinaryIO, within: int) -> bytes:
    """The first lines of the file that are not plain ASCII, which reads the same in every encoding."""
    file.seek(0)
    head = sample = file.read(_SAMPLE_BYTES)
    while sample.isascii() and sample and file.tell() < within:
        checkpoint()
        sample = file.read(_SAMPLE_BYTES)
    if sample.isascii() or sample is head:
        return head
    return b"\n".join(line for line in sample.split(b"\n") if not line.isascii())


def _bytes_per_line(file: BinaryIO, size: int) -> float:
    """Judged from stretches all through the file, since the first lines are often the shortest."""
    read, ends = 1, 1
    for start in range(0, size, max(_HEAD_CHARACTERS, size // 16)):
        file.seek(start)
        stretch = file.read(_HEAD_CHARACTERS)
        read += len(stretch)
        ends += max(stretch.count(b"\n"), stretch.count(b"\r"))
    return read / ends


def _require_text(head: str) -> None:
    # NULs pad the cells of some exports, so they count only where other control characters come with them.
    controls = _CONTROL.findall(head)
    if head.lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<table", "%pdf", '{"', '[{"', "{\n", "[\n")):
        raise DataError(msg("This is a web page or a document, not a table. Save its table as CSV or xlsx."))
    if len(set(controls)) > 3 or 3 * len(controls) > len(head):
        raise _not_text()


def _not_text() -> DataError:
    return DataError(
        msg("The file is not text in a usual encoding. If it is a table, name its encoding, as in encoding=big5.")
    )
