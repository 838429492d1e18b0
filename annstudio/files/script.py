"""A run as the Python script that repeats it, to the same numbers."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import AnnError, FileError
from annstudio.core.resources import resource
from annstudio.core.settings import Option, Settings
from annstudio.core.table import Table, is_date, is_text
from annstudio.core.text import Message, msg, tr
from annstudio.data.reading import ReadOptions, read
from annstudio.files.origins import further_from
from annstudio.files.project_file import Entry, Project, save_project
from annstudio.files.writing import PathName, replacing
from annstudio.networks import network
from annstudio.networks.base import Network
from annstudio.training.experiment import Start
from annstudio.training.model import Model
from annstudio.training.run import STOPPED, TIME

Origins = Mapping[Table, tuple[Path, ReadOptions]]
"""The file that each table was read from. It may have been edited since, and so may the file."""

MOST_EMBEDDED_CELLS = 20_000
_WIDTH = 100


@dataclass(frozen=True)
class Step:
    """A run, and what it started from: the step before it, a network that no run explains, or arrays."""

    entry: Entry
    start: "Step | Start" = None


@dataclass
class Script:
    lines: list[str] = field(default_factory=list)
    kept: list[Entry] = field(default_factory=list)
    """The tables and networks that text cannot hold. They go into a project file, which the script opens."""
    caution: Message | None = None

    def text(self, store: Path | None = None) -> str:
        assert bool(store) == bool(self.kept)
        body = "\n".join(self.lines)
        opening = [
            _comment(tr("Repeats a run of ANN Studio, to the same numbers.")),
            *([_comment(str(self.caution))] if self.caution else []),
            "",
            *(["import numpy as np", "from numpy import nan", ""] if "np.array(" in body else []),
            "import annstudio as ann",
            *(["from annstudio.core.resources import resource"] if "(resource(" in body else []),
            *(["", f"kept = ann.load_project({str(store)!r}).runs"] if store else []),
        ]
        return "\n".join([*opening, body, ""])

    def keep(self, store: PathName) -> Path:
        """Save what the script needs beside itself, and give the path to open it by."""
        save_project(Project(None, self.kept[0].network, runs=self.kept), store)
        return Path(store).expanduser().resolve()

    def save(self, path: PathName) -> Path | None:
        """Where a second file is needed, it goes beside the script under a name that is free, and is returned."""
        store = self.keep(_free_name(Path(path).expanduser())) if self.kept else None
        with replacing(path) as file:
            file.write(self.text(store).encode())
        return store


def step_of(entry: Entry, runs: Sequence[Entry], starts: Mapping[Entry, Start] | None = None) -> Step:
    """The chain of runs that led to this one. `starts` is what they began from, for when that run is gone."""
    if not (entry.result and entry.result.continued):
        return Step(entry, entry.result.before.start if entry.result else None)
    number = further_from(entry.origin)
    earlier = next((run for run in runs if run.number == number and run.model), None)
    if earlier:
        return Step(entry, step_of(earlier, runs, starts) if earlier.result else earlier.model)
    if start := (starts or {}).get(entry):
        return Step(entry, start)
    if number is None:
        raise FileError(msg("This run went on from a network that is not in the list, so it cannot be repeated."))
    raise FileError(
        msg("This run went on from run {n}, which is no longer in the list, so it cannot be repeated.", n=number)
    )


def script_of(step: Step, origins: Origins | None = None) -> Script:
    if step.entry.result is None:
        raise FileError(msg("Only a run that was trained here can be repeated. Train this network on a table first."))
    writer = _Writer(origins or {})
    writer.run(step)
    if intervals := step.entry.result.intervals:
        writer.script.lines.append(f"result = ann.with_intervals(result, {intervals.level!r})")
    writer.script.lines += ["", "print(result.verdict)", "print(result.scores)"]
    if step.entry.result.model.predicts:
        writer.script.lines.append('# ann.save(result.model, "network.ann")')
    return writer.script


class _Writer:
    """The user's words reach the script only through repr, so they can be nothing but text."""

    def __init__(self, origins: Origins) -> None:
        self.script, self._origins = Script(), origins
        self._names: dict[Table, str] = {}

    def run(self, step: Step) -> None:
        entry, setup, result = step.entry, step.entry.setup, step.entry.result
        assert result and entry.table is not None
        start = self._start(step.start)
        arguments = ["network", self._table(entry.table, "table")]
        for role, names in (("targets", setup.targets), ("inputs", setup.inputs)):
            arguments += [] if names is None else [f"{role}={_listed(map(repr, names), 8)}"]
        values = {name: repr(value) for name, value in (_unusual(setup) | {"seed": setup.seed}).items()}
        for part, rows in (("test", setup.test_rows), ("validation", setup.validation_rows)):
            if rows is not None:
                values[part] = self._table(rows, part) if isinstance(rows, Table) else _array(rows, 8)
        arguments += [f"{name}={value}" for name, value in values.items()]
        arguments += [f"start={start}"] if start else []
        if result.stop_reason == STOPPED.code and result.history.rows:
            arguments.append(f"stop_at={tuple(int(result.history[name][-1]) for name in ('start', 'epoch'))}")
        if result.stop_reason == TIME.code or result.scored.network.schedule().seconds is not None:
            self.script.caution = msg("This run had a time limit, so where it stops depends on the computer's speed.")
        making = _call("network = ann.network", [repr(entry.network.key), *_keywords(entry.network)])
        self.script.lines += ["", making, _call("result = ann.train", arguments)]

    def _start(self, start: Step | Start) -> str:
        if isinstance(start, Step):
            self.run(start)
            return "result.model"
        if isinstance(start, Model):
            return self._kept(start.network, model=start) + ".model"
        if start is None:
            return ""
        return _listed((f"{name!r}: {_array(np.asarray(own, float), 12)}" for name, own in start.items()), 8, "{}")

    def _table(self, table: Table, name: str) -> str:
        if table not in self._names:
            self._names[table] = f"{name}_{len(self._names) + 1}" if name in self._names.values() else name
            self.script.lines += ["", self._reading(table, self._names[table])]
        return self._names[table]

    def _reading(self, table: Table, name: str) -> str:
        places = {}
        if table in self._origins:
            places[repr(str(self._origins[table][0].resolve()))] = self._origins[table]
        if table.name in {path.name for path in resource("examples").iterdir()}:
            places[f'resource("examples", {table.name!r})'] = (resource("examples", table.name), ReadOptions())
        for spelt, (path, options) in places.items():
            with suppress(AnnError):
                if _same(read(path, options).table, table):
                    return _call(f"{name} = ann.read_table", [spelt, *_keywords(options)])
        if table.rows * len(table) > MOST_EMBEDDED_CELLS:
            return f"{name} = {self._kept(network('linear'), table=table)}.table"
        arguments = [_listed((f"{title!r}: {_array(cells, 12)}" for title, cells in table.items()), 8, "{}")]
        if table.blanked:
            marks = (
                f"{title!r}: " + _listed((f"{mark!r}: {_array(rows, 16)}" for mark, rows in own.items()), 12, "{}")
                for title, own in table.blanked.items()
            )
            arguments.append("blanked=" + _listed(marks, 8, "{}"))
        return _call(f"{name} = ann.Table", arguments)

    def _kept(self, kind: Network, **content: Any) -> str:
        self.script.kept.append(Entry(len(self.script.kept) + 1, kind, **content))
        return f"kept[{len(self.script.kept) - 1}]"


def _same(first: Table, second: Table) -> bool:
    return list(first) == list(second) and all(
        one.dtype.kind == other.dtype.kind and np.array_equal(one, other, equal_nan=not is_text(one))
        for one, other in zip(first.values(), second.values(), strict=True)
    )


def _unusual(settings: Settings) -> dict[str, Any]:
    changed = settings.unusual()
    return {name: own.key if isinstance(own, Option) else own for name, _, own in settings.walk() if name in changed}


def _keywords(settings: Settings) -> list[str]:
    values = _unusual(settings)
    dotted = {name: value for name, value in values.items() if "." in name}
    plain = [f"{name}={value!r}" for name, value in values.items() if name not in dotted]
    return [*plain, *([f"**{dotted!r}"] if dotted else [])]


def _array(cells: Array, indent: int) -> str:
    if is_date(cells):
        return f"np.array({_listed(map(repr, np.datetime_as_string(cells).tolist()), indent)}, {str(cells.dtype)!r})"
    kind = {"O": "object", "b": "bool", "f": "float"}.get(cells.dtype.kind, "int")
    items = (cells.astype(int) if kind == "bool" else cells).tolist()
    return f"np.array({_listed(map(_literal, items), indent)}, {kind})"


def _literal(item: object) -> str:
    # Python reads -0 as the whole number 0, which has no sign.
    return spelt if (spelt := repr(item)) == "-0.0" else spelt.removesuffix(".0")


def _call(head: str, arguments: Sequence[str]) -> str:
    line = f"{head}({', '.join(arguments)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return f"{head}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def _listed(items: Iterable[str], indent: int, brackets: str = "[]") -> str:
    """As many items to a line as fit."""
    lines = [""]
    for item in items:
        if lines[-1] and indent + len(lines[-1]) + len(item) >= _WIDTH:
            lines.append("")
        lines[-1] += f"{item}, "
    if len(lines) == 1 and len(lines[0]) < _WIDTH // 2:
        return brackets[0] + lines[0].removesuffix(", ") + brackets[1]
    body = "".join(f"{' ' * indent}{line.rstrip()}\n" for line in lines)
    return f"{brackets[0]}\n{body}{' ' * (indent - 4)}{brackets[1]}"


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def _free_name(script: Path) -> Path:
    names = (script.with_name(f"{script.stem} data{f' {n}' if n > 1 else ''}.annproj") for n in range(1, 10**6))
    return next(name for name in names if not name.exists())
