import os
import subprocess
import sys
import zipfile

import docx
import numpy as np
import pytest

import annstudio as ann
from annstudio.cli import run
from annstudio.core.resources import resource
from annstudio.examples import examples
from annstudio.examples.tables import IRIS, PENGUINS
from annstudio.files.report import subject_given, write_report
from annstudio.training.experiment import Experiment

FIRST_OF_EACH_KIND = {one.network.key: one for own in reversed(examples().values()) for one in reversed(own.runs)}
QUICK = ann.network("bp", hidden=3, trainer="lm", epochs=5)


class Written:
    def __init__(self, path):
        self.document = docx.Document(path)
        self.paragraphs = [(one.style.name, "".join(one._p.xpath(".//w:t/text()"))) for one in self.document.paragraphs]
        self.tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in self.document.tables]
        self.text = "\n".join(text for _, text in self.paragraphs)

    def styled(self, style):
        return [text for name, text in self.paragraphs if name == style]


@pytest.fixture
def written(tmp_path, qapp):
    def write(subject, **options):
        ann.report(subject, tmp_path / "report.docx", **options)
        return Written(tmp_path / "report.docx")

    return write


@pytest.mark.parametrize("key", ann.kinds())
def test_every_kind_has_its_own_method_and_numbered_figures(key, written):
    own = FIRST_OF_EACH_KIND[key]
    brief = {name: 3 for name in ("epochs", "restarts") if name in own.network.as_text()}
    result = Experiment(own.network.changed(brief), own.table(), own.setup).train()
    report = written(result)
    parts = ["Verdict", *["Forecast"] * result.model.forecasts, "Data", "Method", "Results"]
    assert report.styled("Heading 1")[: len(parts)] == parts
    assert str(result.verdict) in report.text
    prose = " ".join(report.styled("Body Text"))
    assert "of the kind" not in prose and "{" not in prose and "automatic" not in prose
    assert "Click" not in report.text and "Blue is" not in report.text
    numbers = [caption.split()[1] for caption in report.styled("Caption") if caption.startswith("Figure")]
    assert numbers == [str(n + 1) for n in range(len(report.document.inline_shapes))] != []
    if result.model.predicts:
        assert "saved without its table" in written(result.model, figures=False).text


def test_the_data_the_method_and_the_scores_are_those_of_the_run(written):
    table = PENGUINS()
    target = next(name for name in table if "mass" in name)
    result = ann.train(QUICK, table, targets=[target], test=0.2, scaling="standard", seed=7)
    report = written(result, figures=False)
    counts = {name: len(part.rows) for name, part in result.dataset.parts.items()}
    for words in (
        f"“penguins.csv” has 344 rows and {len(table)} columns",
        "2 rows are left out",
        "cells were filled in with",
        f"with {len(result.model.inputs.units)}-3-1 units",
        "Levenberg-Marquardt",
        "standardised",
        "at random: {train} for training, {validation} for validation, {test} for testing".format(**counts),
        "without figures",
    ):
        assert words in report.text
    assert [target, "Target", "number", "2700 to 6300, mean 4202; 2 blank"] in report.tables[0]
    assert ["Seed", "7", "seed"] in report.tables[2]
    headers, _, rmse, *_ = report.tables[3]
    assert headers[3:] == ["Test", "Linear", "Mean"]
    assert float(rmse[3]) == pytest.approx(result.scores["test"][target]["rmse"], rel=1e-3)
    page = report.document.sections[0]
    assert (round(page.page_width.mm), round(page.page_height.mm)) == (210, 297)


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({}, "range −1 to 1"),
        ({"scaling": "none"}, "without scaling"),
        ({"split": "order"}, "in the table's order"),
        ({"test": np.arange(150) % 5 == 0}, "divided as follows:"),
        ({"test": IRIS().take(np.arange(0, 150, 10))}, "from a second table"),
        ({"test": 0}, "No rows were kept for testing"),
    ],
)
def test_the_method_follows_the_choices(choices, words, written):
    assert words in written(ann.train(QUICK, IRIS(), **choices), figures=False).text


def test_a_forecaster_gives_its_forecast(written):
    result = ann.train(ann.network("narx", core="linear", delays=2, horizon=3), {"y": np.sin(np.arange(80.0))})
    forecast = written(result, figures=False).tables[0]
    np.testing.assert_allclose([float(row[1]) for row in forecast[1:]], np.sin([80, 81, 82]), atol=1e-2)


def test_a_forecast_lists_a_week_of_hours_with_its_inputs_and_warns_once(written):
    hours = np.arange(400)
    heat = np.random.default_rng(0).normal(size=600)
    table = {"t": np.datetime64("2020-01-01T00") + hours, "heat": heat[:400], "spare": hours % 7, "y": 2 * heat[:400]}
    network = ann.network("narx", core="bp", hidden=2, delays=1, horizon=3, epochs=3, restarts=2)
    result = ann.train(network, table, targets=["y"], inputs=["heat"])
    report = written(result, figures=False, steps=200, future={"heat": heat[400:]})
    headers, *rows = report.tables[0]
    assert headers == ["t", "y", "y low", "y high", "heat (assumed)"]
    np.testing.assert_allclose([float(row[4]) for row in rows], heat[400:568], rtol=1e-4)
    assert report.text.count("beyond the 3 steps") == 1 and "At 197 steps" in report.text
    for words in ("The first 168 of 200 steps", "400 rows and 4 columns", "2 starts were made and averaged"):
        assert words in report.text
    assert "There is no forecast" in written(result, figures=False).text


def test_the_method_tells_what_the_run_began_from(written, tmp_path):
    first = ann.train(QUICK, IRIS())
    ann.save(first.model, tmp_path / "net.ann")
    for start, words in (
        (first.model, "already been trained once (Levenberg-Marquardt)"),
        (ann.load(tmp_path / "net.ann"), "came from a saved network"),
        (first.model.weights, "first weights were given"),
    ):
        result = ann.train(QUICK.changed({"trainer": "gd"}), IRIS(), start=start)
        assert words in written(result, figures=False).text and words not in written(first, figures=False).text


def test_every_target_is_ranked_and_every_plane_printed(tmp_path):
    def captions(result):
        write_report(subject_given(result), tmp_path / "r.docx", lambda *_: png)
        return [own.split("  ")[1].split(". ")[0] for own in Written(tmp_path / "r.docx").styled("Caption")]

    png = next(resource("").rglob("*.png")).read_bytes()
    table = dict(zip("abcdefghi", np.random.default_rng(0).normal(size=(9, 60)), strict=True))
    ranked = captions(ann.train("linear", table, targets=["h", "i"]))
    assert {"Which inputs matter for h", "Which inputs matter for i"} <= set(ranked)
    assert set(table) <= set(captions(ann.train(ann.network("som", epochs=2), table)))


def test_a_search_from_the_command_line_writes_its_report(tmp_path, qapp):
    iris = str(resource("examples", "iris.csv"))
    assert run(["search", iris, "--report", str(tmp_path / "r.pdf")]) == 2
    assert run(["search", iris, "--seconds", "1", "--report", str(tmp_path / "r.docx")]) == 0
    assert "The search" in Written(tmp_path / "r.docx").styled("Heading 2")


def test_only_a_short_formula_is_printed(written):
    result = ann.train("linear", {"a": [0, 1, 2], "y": [1, 3, 5]})
    assert written(result, figures=False).styled("Formula") == ann.formula(result.model).splitlines()
    report = written(ann.train("pnn", IRIS()), figures=False)
    assert "too long to print" in report.text and "Formula" not in report.styled("Heading 1")


def test_names_stay_text(written):
    x = np.arange(40.0)
    labels = np.array(["=2+2", "</w:t>&amp;\x1b"], object)[np.arange(40) % 2]
    report = written(ann.train(QUICK, {"<b>x</b>\x00\x0b": x % 7, "{n} 水泥": x % 3, "\ud800": x % 5, "label": labels}))
    assert [row[0] for row in report.tables[0][1:]] == ["<b>x</b>\ufffd\ufffd", "{n} 水泥", "\ufffd", "label"]
    assert "</w:t>&amp;\ufffd" in report.tables[0][-1][-1]


def test_chinese_has_its_fonts(written, tmp_path):
    result = ann.train(QUICK, IRIS())
    ann.set_language("zh_CN")
    try:
        report = written(result, figures=False)
    finally:
        ann.set_language("en")
    assert report.styled("Heading 1")[1] == "数据"
    styles = zipfile.ZipFile(tmp_path / "report.docx").read("word/styles.xml").decode()
    assert 'w:eastAsia="SimSun"' in styles and 'w:eastAsia="SimHei"' in styles


def test_the_command_line_needs_no_display(tmp_path, capsys):
    result = ann.train(QUICK, IRIS())
    entry = ann.Entry(4, QUICK, IRIS(), ann.Setup(), result, result.model)
    ann.save_project(ann.Project(IRIS(), QUICK, runs=[entry]), project := str(tmp_path / "p.annproj"))
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    subprocess.run([sys.executable, "-m", "annstudio", "report", project, tmp_path / "r.docx"], check=True, env=bare)
    assert len(Written(tmp_path / "r.docx").document.inline_shapes) > 2
    assert run(["report", project, str(tmp_path / "s.py")]) == 0 and "ann.train" in (tmp_path / "s.py").read_text()
    assert run(["report", project, str(tmp_path / "r.pdf")]) == 2
    assert run(["report", project, str(tmp_path / "r.docx"), "--run", "9"]) == 2
    assert "Choose from: 4" in capsys.readouterr().err
