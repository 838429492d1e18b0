import runpy

import pytest

import annstudio as ann
from annstudio.cli import run


@pytest.fixture
def network(tmp_path):
    ann.save(ann.train("linear", {"x": [0.5, 1, 2, 3.5], "y": [2, 3, 5, 8]}).model, path := tmp_path / "line.ann")
    return str(path)


def test_export_writes_the_format_that_the_suffix_names(network, tmp_path):
    assert run(["export", network, str(tmp_path / "line.py")]) == 0
    assert runpy.run_path(str(tmp_path / "line.py"))["predict"]({"x": 10}) == {"y": pytest.approx(21)}


def test_an_unknown_suffix_is_a_mistake_with_a_way_out(network, tmp_path, capsys):
    assert run(["export", network, str(tmp_path / "line.xls")]) == 2
    assert ".xlsx" in capsys.readouterr().err and not (tmp_path / "line.xls").exists()
