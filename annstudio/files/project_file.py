"""The .annproj file: the tables, the settings and every run.

A run keeps its own split, coding and weights, so it reopens to the same numbers however rows are drawn by then.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from annstudio.analysis.standings import Standings
from annstudio.core.steps import Stop
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.coding import Coding
from annstudio.data.dataset import Part
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.data.split import PART_NAMES, row_mask
from annstudio.files.archive import Format, messages_from
from annstudio.files.network_file import model_content, model_from, network_content, network_from
from annstudio.files.origins import further_from
from annstudio.files.standings_content import standings_content, standings_from
from annstudio.files.table_pool import TablePool, rows_from, tables_from
from annstudio.files.writing import PathName
from annstudio.networks.base import Network
from annstudio.training.lineage import Lesson, Lineage
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.run import Outcome
from annstudio.training.tasks import handler_of

PROJECT_FILE = Format("annstudio project", 1, msg("project"))


@dataclass(eq=False)
class Entry:
    """A run that finished or failed; or a network opened from a file, which has no table."""

    number: int
    network: Network
    table: Table | None = None
    setup: Setup = field(default_factory=Setup)
    result: Result | None = None
    model: Model | None = None
    error: Message | None = None
    origin: Message | None = None
    """Where it came from, if not straight from the Train button."""
    watch: Message | None = None
    """An example's words on what to look for."""


@dataclass(frozen=True, eq=False)
class Study:
    """A comparison or a search, and what it was run on."""

    table: Table
    setup: Setup
    standings: Standings | None = None
    watch: Message | None = None


@dataclass(frozen=True, eq=False)
class Project:
    table: Table | None
    network: Network
    setup: Setup = field(default_factory=Setup)
    runs: Sequence[Entry] = ()
    shown: int | None = None
    """The position in `runs` of the one on view."""
    study: Study | None = None

    def same_as(self, other: "Project | None") -> bool:
        """Whether it holds the same work, whichever run is on view."""
        mine = (self.table, self.network, self.setup, list(self.runs), self.study)
        return other is not None and mine == (other.table, other.network, other.setup, list(other.runs), other.study)


def save_project(project: Project, path: PathName) -> None:
    pool = TablePool()
    content = {
        **_choices_content(project, pool),
        "runs": [_entry_content(entry, pool) for entry in project.runs],
        "shown": project.shown,
        "study": project.study and _study_content(project.study, pool),
    }
    PROJECT_FILE.write(path, content | pool.content)


def load_project(path: PathName) -> Project:
    return PROJECT_FILE.read(path, _project_from)


def _study_content(study: Study, pool: TablePool) -> dict[str, Any]:
    standings = study.standings and standings_content(study.standings)
    return {**_data_content(study, pool), "standings": standings, "watch": study.watch}


def _choices_content(owner: Project | Entry, pool: TablePool) -> dict[str, Any]:
    return {**_data_content(owner, pool), "network": network_content(owner.network)}


def _data_content(owner: Project | Entry | Study, pool: TablePool) -> dict[str, Any]:
    setup = owner.setup
    held = {"test_rows": setup.test_rows, "validation_rows": setup.validation_rows}
    return {
        "table": pool.number(owner.table),
        "setup": {
            "settings": setup.as_text(),
            "targets": setup.targets,
            "inputs": setup.inputs,
            **{name: pool.number(rows) if isinstance(rows, Table) else rows for name, rows in held.items()},
        },
    }


def _entry_content(entry: Entry, pool: TablePool) -> dict[str, Any]:
    model = entry.result.model if entry.result else entry.model
    return {
        "number": entry.number,
        **_choices_content(entry, pool),
        "model": model and model_content(model),
        "lineage": model and _lineage_content(model.lineage),
        "result": entry.result and _result_content(entry.result, pool),
        **{name: getattr(entry, name) for name in ("error", "origin", "watch")},
    }


def _result_content(result: Result, pool: TablePool) -> dict[str, Any]:
    data, outcome = result.dataset, result.outcome
    return {
        "roles": {"inputs": data.roles.inputs, "targets": data.roles.targets, "label": data.roles.label},
        "parts": {name: {"table": pool.number(part.table), "rows": part.rows} for name, part in data.parts.items()},
        "notes": data.notes,
        "context": data.context,
        "weights": None if outcome.weights is result.model.weights else outcome.weights,
        "cautions": result.cautions,
        "history": pool.number(outcome.history),
        "stop": {"code": outcome.stop.code, "reason": outcome.stop.reason},
        **{name: getattr(outcome, name) for name in ("start", "epochs", "kept_epoch", "seconds")},
    }


def _lineage_content(lineage: Lineage) -> dict[str, Any]:
    lessons = [{"network": network_content(lesson.network), "rows": lesson.rows} for lesson in lineage.lessons]
    return {"start": lineage.start, "lessons": lessons, "known": lineage.known}


def _lineage_from(content: dict[str, Any], network: Network) -> Lineage:
    start = {name: np.asarray(array, float) for name, array in dict(content["start"] or {}).items()}
    lessons = tuple(Lesson(network_from(lesson["network"]), int(lesson["rows"])) for lesson in content["lessons"])
    if not all(np.isfinite(array).all() for array in start.values()):
        raise ValueError("starting weights are not finite")
    if any(lesson.network.key != network.key for lesson in lessons):
        raise ValueError("an earlier run is of another kind")
    return Lineage(start or None, lessons, bool(content["known"]))


def _project_from(content: dict[str, Any]) -> Project:
    tables = tables_from(content)
    coded = cache(_part)
    runs = [_entry_from(entry, tables, coded) for entry in content["runs"]]
    shown = None if content["shown"] is None else range(len(runs))[content["shown"]]
    study = content["study"] and _study_from(content["study"], tables)
    return Project(**_choices_from(content, tables), runs=runs, shown=shown, study=study or None)


def _study_from(content: dict[str, Any], tables: list[Table]) -> Study:
    standings = standings_from(content["standings"]) if content["standings"] else None
    study = Study(**_data_from(content, tables), standings=standings, watch=_any_message(content["watch"]))
    assert study.table is not None
    return study


def _any_message(stored: Any) -> Message | None:
    return None if stored is None else messages_from([stored])[0]


def _choices_from(content: dict[str, Any], tables: list[Table]) -> dict[str, Any]:
    return {**_data_from(content, tables), "network": network_from(content["network"])}


def _data_from(content: dict[str, Any], tables: list[Table]) -> dict[str, Any]:
    table, stored = None if content["table"] is None else tables[content["table"]], content["setup"]
    given: dict[str, Any] = {
        role: _names(stored[role], table) for role in ("targets", "inputs") if stored[role] is not None
    }
    for name in ("test_rows", "validation_rows"):
        if (rows := stored[name]) is not None:
            assert table is not None
            given[name] = row_mask(rows, table) if isinstance(rows, np.ndarray) else tables[rows]
    setup = Setup(**given).changed(stored["settings"])
    return {"table": table, "setup": setup}


def _names(stored: Sequence[str], table: Table | None) -> tuple[str, ...]:
    assert table is not None
    return tuple(table.require(name) for name in stored)


def _entry_from(content: dict[str, Any], tables: list[Table], coded: Callable[..., Part]) -> Entry:
    entry = Entry(int(content["number"]), **_choices_from(content, tables))
    entry.error, entry.origin, entry.watch = (_any_message(content[name]) for name in ("error", "origin", "watch"))
    if (earlier := further_from(entry.origin)) is not None and earlier >= entry.number:
        raise ValueError("a run goes on from a later one")
    if content["model"] is not None:
        model = model_from(content["model"])
        entry.model = replace(model, lineage=_lineage_from(content["lineage"], model.network))
    if content["result"]:
        assert entry.model
        entry.result = _result_from(content["result"], entry, entry.model, tables, coded)
        entry.model = entry.result.model
        # Scored now, so that a run whose parts do not fit together is refused with its file.
        assert entry.result.verdict
    return entry


def _part(table: Table, rows: bytes, inputs: Coding, targets: Coding) -> Part:
    """The rows come as bytes, so that runs with the same split and coding are seen to need only one copy."""
    return Part.of(table, np.frombuffer(rows, np.intp).copy(), inputs, targets)


def _result_from(
    content: dict[str, Any], entry: Entry, model: Model, tables: list[Table], coded: Callable[..., Part]
) -> Result:
    parts = {}
    for name in filter(content["parts"].get, PART_NAMES):
        table = tables[content["parts"][name]["table"]]
        rows = rows_from(content["parts"][name]["rows"], table.rows)
        parts[name] = coded(table, rows.tobytes(), model.inputs, model.targets)
    stored = content["roles"]
    label = stored["label"] and _names([stored["label"]], entry.table)[0]
    roles = Roles(_names(stored["inputs"], entry.table), _names(stored["targets"], entry.table), label)
    notes, context = messages_from(content["notes"]), dict(content["context"])
    dataset = handler_of(model.network).dataset_type(roles, model.inputs, model.targets, parts, notes, context=context)
    history = tables[content["history"]]
    if list(history)[:4] != ["start", "epoch", "train", "validation"]:
        raise ValueError("not a history")
    stop = Stop(str(content["stop"]["code"]), messages_from([content["stop"]["reason"]])[0])
    start, epochs, kept = (int(content[name]) for name in ("start", "epochs", "kept_epoch"))
    outcome = Outcome(
        model.network,
        content["weights"] or model.weights,
        history,
        stop,
        start,
        epochs,
        kept,
        float(content["seconds"]),
    )
    assert entry.table is not None
    cautions, before = messages_from(content["cautions"]), replace(model.lineage, lessons=model.lineage.lessons[:-1])
    return Result(
        entry.network, dataset, outcome, cautions, model.split, model, model.intervals, before, source=entry.table
    )
