"""What the exported files are like to use, and what is refused."""

import csv
import re
import runpy
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import annstudio as ann
from annstudio.data.reading.cells import MARKS
from annstudio.files import exports
from annstudio.files.exports import FORMATS, objection
from tests.files.exports import consumers
from tests.files.exports.cases import NASTY, case

PENGUINS = Path(__file__).parents[3] / "resources" / "examples" / "penguins.csv"
OLD_FUNCTIONS = (
    "ABS AND ASINH CHAR EXACT EXP IF IFERROR INDEX ISBLANK ISNUMBER LEFT LOWER MATCH MAX MID MIN OR ROW SEARCH "
    "SUBSTITUTE SUM SUMPRODUCT SUMXMY2 TANH TRIM VALUE"
)


@pytest.fixture(scope="module")
def penguins():
    network = ann.network("bp", hidden=3, epochs=20, restarts=1)
    return ann.train(network, ann.read_table(PENGUINS), targets=["species", "body_mass_g"]).model


def loaded(model, folder):
    ann.export(model, folder / "net.py")
    return runpy.run_path(str(folder / "net.py"))


def test_the_python_file_answers_the_rows_of_a_csv_reader(penguins, tmp_path):
    predict, expected = loaded(penguins, tmp_path)["predict"], penguins.predict(ann.read_table(PENGUINS))
    with PENGUINS.open() as file:
        answers = [predict(row) for row in csv.DictReader(file)]
    assert list(answers[0]) == ["species", "body_mass_g"]
    assert [answer["species"] for answer in answers] == expected["species"].tolist()
    np.testing.assert_allclose([answer["body_mass_g"] for answer in answers], expected["body_mass_g"], rtol=1e-9)


def test_the_python_file_matches_loosely_and_names_what_is_wrong(penguins, tmp_path):
    net = loaded(penguins, tmp_path)
    row = net["CHECKS"][0][0]
    shouted = {f" {name.upper()}": value.upper() if isinstance(value, str) else value for name, value in row.items()}
    assert net["predict"](shouted) == net["predict"](row)
    assert net["predict"](row | {"year": "NA"}) == net["predict"](row | {"year": None})
    for name, value in (("island", "Atlantis"), ("island", 1), ("year", "soon")):
        with pytest.raises(ValueError, match=f"{name}.*{value}"):
            net["predict"](row | {name: value})
    with pytest.raises(ValueError, match="too large"):
        net["predict"](row | {"year": float("inf")})
    with pytest.raises(ValueError, match="lacks 'year'"):
        net["predict"]({name: value for name, value in row.items() if name != "year"})


def test_the_check_notices_a_changed_weight(penguins, tmp_path):
    net = loaded(penguins, tmp_path)
    net["b2"][-1] += 1e-5
    with pytest.raises(SystemExit, match="body_mass_g"):
        net["check"]()


def test_the_check_allows_for_weights_that_cancel(tmp_path, capsys):
    x = np.linspace(-1, 1, 21)
    table = {"x": x, "y": np.sin(3 * x) + np.random.default_rng(0).normal(0, 0.05, 21)}
    with warnings.catch_warnings(action="ignore"):
        model = ann.train(ann.network("rbf", design="exact", spread=1), table).model
    assert abs(model.weights["W"]).max() > 1e8
    loaded(model, tmp_path)["check"]()
    assert "agree" in capsys.readouterr().out


def test_check_rows_are_made_up_within_the_range(penguins, tmp_path):
    table, names = ann.read_table(PENGUINS), ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    seen = set(zip(*(table[name].tolist() for name in names), strict=True))
    for row, _ in loaded(penguins, tmp_path)["CHECKS"]:
        assert tuple(row[name] for name in names) not in seen
        assert all(np.nanmin(table[name]) <= row[name] <= np.nanmax(table[name]) for name in names)


def test_the_workbook_as_an_engineer_uses_it(penguins, tmp_path):
    fresh, unstored, typed = (tmp_path / f"{name}.xlsx" for name in ("fresh", "unstored", "typed"))
    for path in (fresh, unstored, typed):
        ann.export(penguins, path)
    consumers.typed_into(unstored, [])
    good = ["Dream", 42, 18, 200, "male", 2008]
    changes = [{}, {0: " dREAM "}, {1: 99}, {1: None}, {1: "n.d."}, {0: "D*"}, {0: 1}, {1: 99, 4: "??"}, {1: 1e200}]
    rows = [[change.get(at, cell) for at, cell in enumerate(good)] for change in changes]
    consumers.typed_into(typed, [*rows, *[[None] * 6] * (299 - len(rows)), good])
    again, answered = consumers.recalculated([unstored, typed], tmp_path)

    for sheet in (0, -1):
        stored, worked_out = (consumers.cells_of(path, sheet)[5:305] for path in (fresh, again))
        assert stored[0][6] != "" and stored[3][6:] == [""] * len(stored[3][6:])
        for before, after in zip(stored, worked_out, strict=True):
            assert before == [pytest.approx(cell, rel=1e-12) if isinstance(cell, float) else cell for cell in after]

    cells = consumers.cells_of(answered)[5:305]
    masses, notes = [row[7] for row in cells], [row[-1] for row in cells]
    assert masses[0] == masses[1] == masses[299] != "" and notes[0] == notes[1] == ""
    assert masses[2] != "" and notes[2].startswith("bill_length_mm is outside the training range")
    assert masses[3] != "" and notes[3].startswith("bill_length_mm is blank")
    assert masses[4:299] == [""] * 295 and notes[9:] == [""] * 291
    assert notes[4] == "no answer: bill_length_mm is not a number"
    assert notes[5] == notes[6] == "no answer: island is a category that training never saw"
    assert notes[7].startswith("no answer: sex") and "outside" in notes[7]
    assert notes[8] == "no answer: an input is too large to work with"

    lists = openpyxl.load_workbook(fresh).worksheets[0].data_validations.dataValidation
    assert [str(own.sqref) for own in lists] == ["A6:A305", "E6:E305"]


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    table = {
        "x": rng.uniform(-300, 300, 60),
        "day": np.datetime64("2020-01-01") + rng.integers(0, 900, 60),
        "site": rng.choice(["north pole", "NA", "a\u3000b"], 60),
        "sex": rng.choice(["f", "m"], 60),
    }
    return ann.train("linear", table | {"y": rng.normal(size=60)}, inputs=list(table)).model


def test_cells_are_read_as_predict_reads_them(mixed, tmp_path):
    good = {"x": "5", "day": "2020-06-01", "site": "north pole", "sex": "m"}
    changes = {
        "x": ["-200", " 1.5e2\u00a0", ".5", "NA", "?", "N/A", "#N/A", "\u3000", "3-4", "1/2", "12:30", "1 Feb", "5 kg"],
        "day": ["2021-02-03 12:00", "2021-02-03T06:00:00", "NA", "01/02/2021", "1-10-2020", "2021-13-01"],
        "site": ["North\u00a0Pole", "north\u3000pole", "\tnorth\tpole", "NA", "N/A", "a b", "east"],
        "sex": ["NA", "?", "x"],
    }
    rows = [good | {name: cell} for name, cells in changes.items() for cell in cells]
    ann.export(mixed, path := tmp_path / "net.xlsx")
    consumers.typed_into(path, [row.values() for row in rows])
    cells = consumers.cells_of(*consumers.recalculated([path], tmp_path))[5 : 5 + len(rows)]
    predict = loaded(mixed, tmp_path)["predict"]
    for row, (*_, answer, warning) in zip(rows, cells, strict=True):
        # In a list, a mark would be a label. In a file, it is a blank unless the network knows it.
        marked = {
            name: [None if cell in MARKS and (name, cell) != ("site", "NA") else cell] for name, cell in row.items()
        }
        [wanted] = mixed.predict(marked)["y"]
        if np.isnan(wanted):
            assert answer == "" and warning.startswith("no answer"), row
        else:
            assert answer == pytest.approx(wanted, rel=1e-9) == predict(row)["y"], row
    assert sum(row[-2] == "" for row in cells) == 10


def test_the_workbook_asks_for_both_sheets_to_be_filled_down(mixed, tmp_path):
    ann.export(mixed, path := tmp_path / "net.xlsx")
    book = openpyxl.load_workbook(path)
    for cell in book.worksheets[0][305]:
        cell.offset(1).value = cell.value
    book.save(path)
    *_, last, added = consumers.cells_of(*consumers.recalculated([path], tmp_path))
    assert last[-1] == "" and "fill the sheet Calculation down" in added[-1]


def test_nothing_above_the_inputs_can_complete_what_is_typed(mixed, tmp_path):
    ann.export(mixed, path := tmp_path / "net.xlsx")
    above = [cell for row in consumers.cells_of(path)[:5] for cell in row[:4] if cell]
    assert len(above) == 10 and all(cell.startswith("\u00a0") for cell in above)


@pytest.mark.parametrize("name", ["pnn hostile file", "pnn hostile labels", "committee"])
def test_no_formula_holds_the_users_text_or_a_newer_function(name, tmp_path):
    ann.export(case(name).model, path := tmp_path / "net.xlsx")
    with zipfile.ZipFile(path) as book:
        assert not any("vba" in part.lower() for part in book.namelist())
        sheets = "".join(book.read(part).decode() for part in book.namelist() if "worksheets/sheet" in part)
    formulas = " ".join(set(re.findall("<f>(.*?)</f>", sheets)))
    assert set(re.findall('"([^"]*)"', formulas)) <= {"", "; ", "E0", *" \u00a0\u202f\u3000?.-ET"}
    assert set(re.findall(r"([\w.]+)\(", formulas)) <= set(OLD_FUNCTIONS.split())
    names = case(name).model.inputs.names
    assert consumers.cells_of(path)[4][: len(names)] == ["\u00a0" + name for name in names]


def test_the_formula_keeps_each_hostile_name_on_its_line():
    text = ann.formula(case("pnn hostile labels").model)
    assert "“two lines\\” = " in text and f"“{NASTY[0]}”" in text and "\u202e" not in text


@pytest.mark.parametrize("stem", ["混凝土", "2 net-1", "end", "max", "x'); system('touch pwned'); %", "main"])
def test_any_file_name_gives_a_function_that_runs(stem, tmp_path):
    model = case("pnn hostile file").model
    consumers.require("gcc")
    ann.export(model, path := tmp_path / f"{stem}.c")
    consumers.run([*consumers.GCC, "-c", path, "-o", "plain.o"], tmp_path)

    consumers.require("octave")
    ann.export(model, path := tmp_path / f"{stem}.m")
    name = re.match(r"function \[answers, labels\] = ([A-Za-z]\w*)\(given\)\n", text := path.read_text("utf-8"))[1]
    assert (name == stem) != (f"Rename this file to {name}.m" in text)
    path.rename(tmp_path / f"{name}.m")
    assert "check rows agree" in consumers.run(["octave", "--no-gui", "--norc", "--eval", name], tmp_path)


def test_files_in_chinese_still_work(tmp_path):
    ann.set_language("zh_CN")
    try:
        cases = {name: case(name) for name in ["pnn hostile file"]}
        for consumer in (consumers.python, consumers.onnx, consumers.c, consumers.octave, consumers.libreoffice):
            [answers] = consumer(cases, tmp_path).values()
            assert list(answers["label"]) == ["=2+2", "@home", "=2+2", "@home"]
    finally:
        ann.set_language("en")


def test_a_saved_network_exports_the_same(tmp_path):
    for name in ("committee", "narx rbf", "elman mapping"):
        ann.save(case(name).model, tmp_path / "net.ann")
        ann.export(case(name).model, tmp_path / "before.py")
        ann.export(ann.load(tmp_path / "net.ann"), tmp_path / "after.py")
        assert (tmp_path / "before.py").read_bytes() == (tmp_path / "after.py").read_bytes()


@pytest.mark.parametrize(("key", "reason"), [("hopfield", "settling"), ("tsp", "solves one table")])
def test_what_has_no_formula_says_why(key, reason, tmp_path):
    model = ann.train(ann.network(key), {"a": [1, 0, 1, 0], "b": [0, 1, 1, 0]}).model
    assert all(reason in str(objection(model, suffix)) for suffix in FORMATS)
    with pytest.raises(ann.AnnError, match=reason):
        ann.export(model, tmp_path / "net.py")
    with pytest.raises(ann.AnnError, match=reason):
        ann.formula(model)
    assert not list(tmp_path.iterdir())


def test_a_series_network_is_sent_to_the_code_formats():
    objections = {suffix: objection(case("narx rbf").model, suffix) for suffix in FORMATS}
    assert [suffix for suffix, own in objections.items() if not own] == [".py", ".c", ".m"]
    assert "step function" in str(objections[".xlsx"])


def test_a_network_past_a_limit_is_told_where_it_fits():
    rng = np.random.default_rng(0)
    table = {name: rng.normal(size=9000) for name in "abcdey"}
    model = ann.train(ann.network("grnn", spread=0.3, per_input=False), table, test=0).model
    assert re.search("columns, and a sheet has 16,384.*Python file", str(objection(model, ".xlsx")))
    assert re.search("limited to 50,000.*C file", str(objection(model, ".txt")))
    assert objection(model, ".C") is None


def test_other_objections(penguins, tmp_path, monkeypatch):
    with pytest.raises(ann.AnnError, match=r"must end in one of \.xlsx"):
        ann.export(penguins, tmp_path / "net.doc")
    with pytest.raises(ann.AnnError, match="does not exist"):
        ann.export(penguins, tmp_path / "nowhere" / "net.c")
    broken = replace(penguins, weights={**penguins.weights, "b1": np.full(3, np.nan)})
    assert "not numbers" in str(objection(broken, ".py"))
    monkeypatch.setattr(exports, "find_spec", lambda name: None)
    assert ".[onnx]" in str(objection(penguins, ".onnx"))


@pytest.mark.parametrize("key", ["linear", "grnn"])
@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e-50, 0), (1 + 2e-8, 0), (1e200, 0), (1e-3, 1)])
def test_onnx_runtime_keeps_numbers_that_single_precision_would_lose(key, scale, offset, tmp_path):
    import onnxruntime

    x = np.linspace(-0.7, 1.3, 25)
    given = {"x": offset + scale * x}
    model = ann.train(key, {**given, "y": np.sin(2 * x)}).model
    ann.export(model, tmp_path / "net.onnx")
    [answers] = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, given)
    np.testing.assert_allclose(answers, model.predict(given)["y"], atol=1e-10, rtol=0)
