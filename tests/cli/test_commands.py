import csv
import io
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import annstudio as ann
from annstudio.cli import run

RESOURCES = Path(__file__).parents[2] / "resources"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line beside the penguins, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(RESOURCES / "examples" / "penguins.csv", tmp_path)

    def call(line):
        try:
            code = run(shlex.split(line))
        except SystemExit as ended:
            code = ended.code
        return code, *capsys.readouterr()

    return call


def test_networks(command):
    code, out, err = command("networks")
    assert (code, err) == (0, "")
    assert set(ann.kinds()) <= set(out.split())
    assert "trainer.rate" in command("networks newff")[1]


def test_inspect(command):
    found = json.loads(command("inspect penguins.csv --json --read text=year")[1])
    types = {column["name"]: column["type"] for column in found["columns"]}
    assert (found["rows"], types["year"], types["body_mass_g"]) == (344, "text", "number")
    assert "Rows: 344. Columns: 8." in command("inspect penguins.csv")[1]


def test_inspect_lists_every_column_of_a_wide_table(command):
    ann.save_csv(ann.Table({f"列{at}": np.arange(3.0) for at in range(600)}), "wide.csv")
    assert command("inspect wide.csv")[1].splitlines()[-1].split()[:2] == ["列599", "number"]


def test_train_gives_what_python_gives(command):
    code, out, err = command(
        "train bp penguins.csv --target body_mass_g --input sex --input species --set hidden=3 --set trainer=gdx "
        "--set trainer.rate=0.02 --set epochs=30 --test 0.2 --validation 10% --scaling standard --seed 4 --json"
    )
    network = ann.network("bp", hidden=3, trainer="gdx", epochs=30, **{"trainer.rate": 0.02})
    choices = {"test": 0.2, "validation": 0.1, "scaling": "standard", "seed": 4}
    table = ann.read_table("penguins.csv")
    result = ann.train(network, table, targets="body_mass_g", inputs=["sex", "species"], **choices)
    found = json.loads(out)
    assert (code, found["scores"], found["verdict"]) == (0, result.scores, str(result.verdict))
    assert "2 rows are left out" in err


def test_undefined_scores_are_null_in_json(command):
    Path("flat.csv").write_text("x,y\n1,0\n3,0\n4,0\n")
    scores = json.loads(command("train linear flat.csv --json")[1])["scores"]["train"]["y"]
    assert (scores["rmse"], scores["r2"], scores["mape"]) == (0, None, None)


def test_train_on_one_file_test_on_another_and_predict(command):
    table = ann.read_table("penguins.csv")
    ann.save_csv(table.take(slice(0, None, 2)), "even.csv")
    ann.save_csv(table.take(slice(1, None, 2)), "odd.csv")
    assert "of 172 rows" in command("train perceptron even.csv --target species --test odd.csv -o n.ann")[1]
    code, out, err = command("predict n.ann odd.csv")
    header, *rows = csv.reader(io.StringIO(out))
    assert (code, header, len(rows)) == (0, [*table, "predicted species", "warning"], 172)
    assert "have a warning" in err
    assert command("predict n.ann odd.csv -o out.csv")[:2] == (0, "")
    assert Path("out.csv").read_text(encoding="utf-8-sig") == out


def test_example(command):
    assert "bp-curve" in command("example")[1]
    assert "RMSE" in command("example bp-curve")[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train", "required"),
        ("networks nope", "no network"),
        ("example nope", "nope"),
        ("inspect absent.csv", "absent.csv"),
        ("inspect .", "not a file"),
        ("inspect penguins.csv --read shet=2", "sheet"),
        ("train bp penguins.csv --set hidden", "NAME=VALUE"),
        ("train bp penguins.csv --set hidden=-1", "Hidden units"),
        ("train bp penguins.csv --target specie", "species"),
        ("train bp penguins.csv --target species --task regress", "holds text"),
        ("train bp penguins.csv --test lots", "Test share"),
        ("train bp penguins.csv --test absent.csv", "absent.csv"),
        ("train bp penguins.csv --set trainer=lm --set hidden=9000", "GB"),
        ("train bp penguins.csv -o absent/n.ann", "does not exist"),
        ("train bp penguins.csv -o penguins.csv", "overwrite"),
        ("train bp penguins.csv --test other.csv -o other.csv", "overwrite"),
        ("predict penguins.csv penguins.csv", "penguins.csv"),
    ],
)
def test_a_mistake_exits_with_2_and_a_message(command, line, cause):
    code, out, err = command(line)
    assert (code, out) == (2, "")
    assert cause in err
