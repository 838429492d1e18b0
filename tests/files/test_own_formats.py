"""Network and project files: whole after a round trip, and either right or refused after damage."""

import errno
import io
import json
import os
import subprocess
import sys
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import annstudio as ann
from annstudio.analysis.explain.conformal import in_words
from annstudio.analysis.standings import Contender, Standings
from annstudio.core.text import msg
from annstudio.data.convert import as_table
from annstudio.files.origins import further
from annstudio.files.project_file import Study
from annstudio.files.script import script_of, step_of
from annstudio.training.assessment import Verdict
from annstudio.training.experiment import Experiment

SAMPLES = Path(__file__).parent / "samples"
TABLE = as_table(
    {
        "温度": [np.nan, *np.linspace(-3, 30, 39)],
        "soil": ["clay", "loam", "sand", ""] * 10,
        "day": np.datetime64("2026-01-01") + np.arange(40),
        "yield": np.arange(40) % 4 + np.linspace(0, 1, 40) ** 2,
    }
)


def a_project():
    network, edited = ann.network("bp", hidden=2, trainer="lm", epochs=5), ann.with_cell(TABLE, "soil", 0, "peat")
    setups = [(TABLE, ann.Setup(test_rows=np.arange(40) > 33)), (edited, ann.Setup(test_rows=TABLE, targets=("soil",)))]
    runs = [
        ann.Entry(number, network, table, setup, Experiment(network, table, setup).train())
        for number, (table, setup) in enumerate(setups, 1)
    ]
    runs[0].result = ann.with_intervals(runs[0].result, 0.8)
    opened = ann.Entry(3, network, model=runs[0].result.model)
    linear = ann.network("linear", trainer="lms", epochs=2)
    typed = ann.Entry(4, linear, TABLE, result=ann.train(linear, TABLE, start={"W": np.full(4, 0.25), "b": [0.5]}))
    went_on = ann.with_intervals(ann.train(linear, TABLE, start=typed.result.model))
    runs += [opened, typed, ann.Entry(5, linear, TABLE, result=went_on, origin=further(4), watch=msg("Training"))]
    contender = Contender("BP", network, {"scaling": "none"}, ("2",), np.array([0.5, 0.7]), 0.1, np.ones((3, 2)))
    verdict = Verdict("untested", (msg("The seed makes no difference."),))
    standings = Standings(msg("RMSE"), [contender, Contender(msg("the mean"))], ("hidden",), verdict)
    study = Study(TABLE, ann.Setup(), standings)
    return ann.Project(edited, ann.network("linear", trainer="lms"), ann.Setup(seed=4), runs, shown=1, study=study)


def facts(loaded):
    """All that a user could see of a model or a project."""
    if isinstance(loaded, ann.Model):
        said = loaded.intervals and [*map(str, in_words(loaded.intervals, "yield"))]
        return [loaded.network, loaded.weights, dict(loaded.predict(TABLE)), str(loaded.verdict), said]
    results = [entry.result for entry in loaded.runs if entry.result]
    return [
        [dict(loaded.table), loaded.network, loaded.setup.as_text(), loaded.shown, dict(loaded.study.standings.board)],
        [[entry.number, entry.network, entry.setup.targets, dict(entry.table or {})] for entry in loaded.runs],
        [[one.scores, dict(one.history), str(one.ending), one.notes, facts(one.model)] for one in results],
        [[one.before.start, one.model.lineage.lessons, one.before.known] for one in results],
    ]


@pytest.fixture(scope="module", params=["ann", "annproj"])
def stored(request, tmp_path_factory):
    """A path, what was saved there, and its loader."""
    path, project = tmp_path_factory.mktemp("stored") / f"file.{request.param}", a_project()
    if request.param == "ann":
        ann.save(project.runs[0].result.model, path)
        return path, project.runs[0].result.model, ann.load
    ann.save_project(project, path)
    return path, project, ann.load_project


def rezipped(path, change):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(entries["content.json"])
    change(document, entries)
    copy = path.with_name("changed")
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, raw in (entries | {"content.json": json.dumps(document)}).items():
            archive.writestr(name, raw)
    return copy


def altered(path, place, value):
    *keys, last = (int(key) if key.isdigit() else key for key in place.split("."))
    return rezipped(path, lambda document, _: reduce(getitem, keys, document).update({last: value}))


def test_a_round_trip_changes_nothing(stored):
    path, original, load = stored
    np.testing.assert_equal(facts(load(path)), facts(original))


@given(st.data())
def test_a_cut_or_altered_file_is_refused_or_right(stored, data):
    path, original, load = stored
    raw = bytearray(path.read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        # Half of the damage falls on the zip's directory, where no checksum guards it.
        at = len(raw) - 1 - data.draw(st.integers(0, len(raw) - 1) | st.integers(0, min(len(raw) - 1, 400)))
        raw[at : at + data.draw(st.sampled_from([1, 1, 1, 4, len(raw)]))] = data.draw(st.binary(min_size=1, max_size=1))
    path.with_name("damaged").write_bytes(raw)
    try:
        loaded = load(path.with_name("damaged"))
    except ann.AnnError:
        return
    np.testing.assert_equal(facts(loaded), facts(original))


@given(st.data())
def test_any_value_in_the_document_gives_a_refusal_or_something_that_works(stored, data):
    def change(document, _):
        holder, key = None, None
        while isinstance(document, dict | list) and document and (holder is None or data.draw(st.integers(0, 5))):
            holder = document
            key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
            document = holder[key]
        holder[key] = data.draw(st.sampled_from([None, -1, 10**30, 0.5, "x", "", [], {}, [[]], True]))

    path, _, load = stored
    try:
        loaded = load(rezipped(path, change))
        assert facts(loaded) if isinstance(loaded, ann.Model) else all(str(one.result) for one in loaded.runs)
    except ann.AnnError as refusal:
        assert str(refusal)


@pytest.mark.parametrize(
    "place, value",
    [
        ("model.intervals.rows", 0),
        ("model.intervals.test_rows", -1),
        ("model.intervals.coverage.yield", 7),
        ("model.intervals.half_widths.yield", -1),
        ("model.intervals.level", 1),
        ("lineage.start.W", None),
        ("lineage.lessons.0.network", {"kind": "som", "settings": {}}),
        ("origin.arguments.n", "x"),
        ("origin.arguments.n", 5),
    ],
)
def test_impossible_intervals_and_earlier_runs_are_refused(tmp_path, place, value):
    (path := tmp_path / "work.annproj").write_bytes((SAMPLES / "version-1.annproj").read_bytes())
    with pytest.raises(ann.AnnError, match="damaged"):
        ann.load_project(altered(path, f"runs.4.{place}", value))


@pytest.mark.parametrize(
    "key, place, value",
    [
        ("narx", "weights.b1", 0),
        ("narx", "context.horizon", "x"),
        ("narx", "context.clock.columns", [None]),
        ("elman", "weights.U", None),
        ("elman", "context", {}),
        ("elman", "context.clock.step", 0),
    ],
)
def test_a_series_with_impossible_weights_or_times_is_refused(tmp_path, key, place, value):
    table = {"day": TABLE["day"], "u": np.sin(np.arange(40)), "y": TABLE["yield"]}
    ann.save(ann.train(ann.network(key, hidden=2, epochs=2), table).model, path := tmp_path / "net.ann")
    assert ann.load(path).predict(table).rows == 40
    with pytest.raises(ann.AnnError, match="damaged"):
        ann.load(altered(path, place, value))


def test_an_elman_network_with_context_weights_of_another_size_is_refused(tmp_path):
    table = {"u": np.sin(np.arange(40)), "y": TABLE["yield"]}
    model = ann.train(ann.network("elman", hidden=3, epochs=2), table).model
    model.weights["U"] = model.weights["U"][:2, :2]
    ann.save(model, tmp_path / "net.ann")
    with pytest.raises(ann.AnnError, match="damaged"):
        ann.load(tmp_path / "net.ann")


def test_newer_and_foreign_files_are_told_apart(stored):
    path, _, load = stored
    with pytest.raises(ann.AnnError, match="newer ANN Studio"):
        load(rezipped(path, lambda document, _: document.update(version=2)))
    with pytest.raises(ann.AnnError, match="is not an ANN Studio"):
        (ann.load_project if load is ann.load else ann.load)(path)
    with pytest.raises(ann.AnnError, match="could not be opened"):
        load(path.with_name("absent"))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_is_never_run(stored, tmp_path):
    path, _, load = stored
    np.save(raw := io.BytesIO(), np.array([Trap(tmp_path / "sprung")]), allow_pickle=True)
    with pytest.raises(ann.AnnError, match="damaged"):
        load(rezipped(path, lambda _, entries: entries.update({"arrays/0.npy": raw.getvalue()})))
    assert not (tmp_path / "sprung").exists()


def test_stated_sizes_are_not_trusted_with_memory(stored, monkeypatch):
    path, _, load = stored
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(raw := io.BytesIO(), header)
    with pytest.raises(ann.AnnError, match="damaged"):
        load(rezipped(path, lambda _, entries: entries.update({"arrays/0.npy": raw.getvalue()})))
    monkeypatch.setattr("annstudio.files.archive.MOST_WORKING_BYTES", 10**6)
    with pytest.raises(ann.AnnError, match="past the limit"):
        load(rezipped(path, lambda _, entries: entries.update({"arrays/0.npy": bytes(2 * 10**6)})))


def test_a_network_file_holds_no_training_rows(tmp_path):
    ann.save(ann.train("linear", TABLE).model, tmp_path / "net.ann")
    with zipfile.ZipFile(tmp_path / "net.ann") as archive:
        assert sorted(np.load(archive.open(name)).size for name in archive.namelist() if name.endswith(".npy")) == [
            1,
            4,
        ]


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "work.annproj").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ann.AnnError, match="No space left"):
        ann.save_project(a_project(), path)
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def test_a_kill_leaves_the_old_file_whole(tmp_path):
    (path := tmp_path / "net.ann").write_bytes(b"old")
    script = (
        "import os, sys, zipfile, annstudio as ann\n"
        "zipfile.ZipFile.writestr = lambda *_: os._exit(9)\n"
        "ann.save(ann.train('linear', {'x': [1, 2, 4], 'y': [2, 4.5, 8]}).model, sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, str(path)]).returncode == 9
    assert path.read_bytes() == b"old"


def test_the_samples_of_version_1_still_give_their_numbers():
    expected = json.loads((SAMPLES / "version-1.json").read_text(encoding="utf-8"))
    model, project = ann.load(SAMPLES / "version-1.ann"), ann.load_project(SAMPLES / "version-1.annproj")
    np.testing.assert_allclose(model.predict(TABLE)["yield"], expected["answers"], rtol=1e-9)
    np.testing.assert_allclose(model.predict(TABLE)["yield high"], np.add(expected["answers"], expected["half_width"]))
    first, second, opened, _, last = project.runs
    assert first.result.scores["test"]["yield"]["rmse"] == pytest.approx(expected["rmse"], rel=1e-9)
    assert second.result.scores["test"]["soil"]["accuracy"] == expected["accuracy"]
    np.testing.assert_allclose(opened.model.predict(first.table)["yield"], expected["answers"], rtol=1e-9)
    assert (project.table["soil"][0], project.setup.seed, project.network.trainer.key) == ("peat", 4, "lms")
    refitted = ann.with_intervals(last.result, last.result.intervals.level).intervals
    assert refitted.half_widths == pytest.approx(last.result.intervals.half_widths)
    assert script_of(step_of(last, project.runs)).text().count("start=") == 2


def keys_in(value):
    if isinstance(value, dict):
        return {(key, *rest) for key, own in value.items() for rest in {(), *keys_in(own)}}
    return {keys for own in value for keys in keys_in(own)} if isinstance(value, list) else set()


def test_the_samples_hold_every_field_that_is_written(stored):
    documents = [
        json.loads(zipfile.Path(path, "content.json").read_bytes())
        for path in (stored[0], SAMPLES / f"version-1{stored[0].suffix}")
    ]
    # Which sentences and settings there are is no part of the format.
    written, kept = ({keys for keys in keys_in(own) if not {"arguments", "settings"} & set(keys)} for own in documents)
    assert written == kept
