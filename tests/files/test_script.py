import contextlib
import io
import subprocess
import sys

import numpy as np
import pytest

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.data.reading import ReadOptions
from annstudio.examples import examples
from annstudio.files.origins import further
from annstudio.files.script import Step, script_of, step_of
from annstudio.training.experiment import Experiment

QUICK = ann.network("bp", hidden=3, trainer="gdm", epochs=20, **{"trainer.rate": 0.07})
FIRST_OF_EACH_KIND = {run.network.key: run for one in reversed(examples().values()) for run in reversed(one.runs)}


def table_of(rows, seed=0):
    a, b = np.random.default_rng(seed).normal(size=(2, rows))
    return as_table({"a": a, "b": b, "y": a * b + a})


def trained(network, table, setup=None, start=None, number=1, origin=None):
    setup = setup or ann.Setup()
    result = Experiment(network, table, setup, start).train()
    return ann.Entry(number, network, table, setup, result, result.model, origin=origin)


def repeats(entry, text):
    names = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(text, names)
    again = names["result"].model
    assert again.weights.keys() == entry.model.weights.keys()
    for name, array in entry.model.weights.items():
        np.testing.assert_array_equal(again.weights[name], array)
    assert (again.inputs, again.targets) == (entry.model.inputs, entry.model.targets)
    return names


@pytest.mark.parametrize("key", FIRST_OF_EACH_KIND)
def test_an_example_of_each_kind_is_repeated(key):
    run = FIRST_OF_EACH_KIND[key]
    brief = {name: 3 for name in ("epochs", "restarts") if name in run.network.as_text()}
    entry = trained(run.network.changed(brief), run.table(), run.setup, run.start)
    repeats(entry, script_of(Step(entry, run.start)).text())


def test_a_file_is_read_again_with_its_options_in_a_new_process(tmp_path):
    lines = [f"{a};{-200 if a == 7 else a % 5};{a * 0.5}".replace(".", ",") for a in range(60)]
    (path := tmp_path / 'it\'s "here".csv').write_text("\n".join(["x;z;y", *lines]))
    options = ReadOptions(missing=("-200",), rows="2-50")
    table = ann.read_table(path, missing="-200", rows="2-50")
    setup = ann.Setup(
        targets=("y",), inputs=("x", "z"), test=0.2, split="order", scaling="standard", fill="mean", seed=4
    )
    entry = trained(QUICK, table, setup)
    script = script_of(Step(entry), {table: (path, options)})
    assert script.save(tmp_path / "again.py") is None and "read_table" in script.text() and "np." not in script.text()
    repeats(entry, script.text())
    printed = subprocess.run([sys.executable, tmp_path / "again.py"], capture_output=True, text=True, check=True).stdout
    assert str(entry.result.scores) in printed


def test_a_table_that_differs_from_its_file_is_embedded(tmp_path):
    ann.save_csv(table_of(40), path := tmp_path / "t.csv")
    edited = ann.with_cell(ann.read_table(path), "a", 3, "")
    entry = trained(QUICK, edited)
    for _ in ("edited", "and its file is gone"):
        text = script_of(Step(entry), {edited: (path, ReadOptions())}).text()
        assert "read_table" not in text
        repeats(entry, text)
        path.unlink(missing_ok=True)


def test_names_and_cells_stay_text():
    rng = np.random.default_rng(0)
    names = ['"""); raise SystemExit #', "'\\\n\x00\u2028", "np.array(", "水泥.0", "=1+1"]
    labels = np.array(["1.0", "'); 1/0 #", "a\nb", ""], object)[rng.integers(4, size=50)]
    days = np.datetime64("2020-01-01", "s") + rng.integers(10**7, size=50)
    columns = [labels, days, *rng.normal(size=(3, 50)) * [[1e300], [1e-300], [1]]]
    table = ann.Table(
        dict(zip(names, columns, strict=True)), name="\n1/0", blanked={names[2]: {"-9": np.array([], int)}}
    )
    entry = trained(QUICK, table, ann.Setup(inputs=tuple(names[:4]), targets=(names[4],), split_by=names[1]))
    again = repeats(entry, script_of(Step(entry)).text())["table"]
    for name in names:
        np.testing.assert_array_equal(again[name], table[name])


def test_a_chain_with_a_second_table_a_mask_and_starting_weights():
    table, first_weights = table_of(60), {"W": [[0.5, -0.0]], "b": [0.25]}
    network, setup = ann.network("linear", trainer="lms", epochs=2), ann.Setup(test_rows=table_of(9, 1))
    runs = [trained(network, table, setup, first_weights)]
    for setup in (ann.Setup(test_rows=np.arange(60) < 9, seed=3), ann.Setup()):
        origin = further(len(runs))
        runs.append(trained(network, table, setup, runs[-1].model, len(runs) + 1, origin))
    text = script_of(step_of(runs[2], runs)).text()
    assert text.count("ann.train") == 3 and text.count("ann.Table") == 2
    repeats(runs[2], text)
    with pytest.raises(ann.AnnError, match="run 2, which is no longer"):
        step_of(runs[2], runs[2:])


def test_a_reopened_run_keeps_its_starting_weights(tmp_path):
    network = ann.network("linear", trainer="lms", epochs=2)
    entry = trained(network, table_of(60), start={"W": [[3.0, -2.0]], "b": [0.25]})
    ann.save_project(ann.Project(entry.table, network, runs=[entry]), tmp_path / "work.annproj")
    [reopened] = ann.load_project(tmp_path / "work.annproj").runs
    repeats(entry, script_of(step_of(reopened, [reopened])).text())


def test_a_run_that_went_on_from_an_unknown_one_is_refused():
    entry = trained(QUICK, table := table_of(60), start=ann.train(QUICK, table).model)
    with pytest.raises(ann.AnnError, match="cannot be repeated"):
        step_of(entry, [entry])


def test_intervals_are_repeated_when_the_first_run_is_gone(tmp_path):
    first = trained(QUICK, table := table_of(60))
    entry = trained(QUICK, table, None, first.model, 2, further(1))
    entry.result = ann.with_intervals(entry.result)
    script_of(step_of(entry, [entry], {entry: first.model})).save(tmp_path / "run.py")
    assert repeats(entry, (tmp_path / "run.py").read_text())["result"].intervals == entry.result.intervals


def test_a_long_table_and_an_opened_network_go_beside_the_script(tmp_path):
    table = table_of(8000)
    opened = ann.Entry(1, QUICK, model=ann.train(QUICK, table).model)
    entry = trained(QUICK, table, None, opened.model, 2, further(1))
    (taken := tmp_path / "run data.annproj").write_text("mine")
    store = script_of(step_of(entry, [opened, entry])).save(tmp_path / "run.py")
    assert store.name == "run data 2.annproj" and taken.read_text() == "mine"
    repeats(entry, (tmp_path / "run.py").read_text())
    with pytest.raises(ann.AnnError, match="Only a run that was trained here"):
        script_of(Step(opened))


def test_a_stopped_run_stops_at_the_same_epoch():
    network, table = QUICK.changed({"restarts": 3, "patience": 0}), table_of(50)
    result = ann.train(network, table, stop_at=(2, 7))
    assert (result.stop_reason, result.history.rows) == ("stopped", 21 + 8)
    entry = ann.Entry(1, network, table, ann.Setup(), result, result.model)
    repeats(entry, script_of(Step(entry)).text())


def test_a_time_limit_is_owned_up_to():
    script = script_of(Step(trained(QUICK.changed({"seconds": 60}), table_of(40))))
    assert "# This run had a time limit" in script.text()


def test_the_winners_of_a_search_are_repeated():
    found = ann.search(table := table_of(120), seconds=4)
    for result in (found.best, found.single):
        entry = ann.Entry(1, result.requested, table, ann.Setup(), result, result.model)
        repeats(entry, script_of(Step(entry)).text())
