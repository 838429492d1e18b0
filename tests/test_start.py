"""The start script, with the commands that it would run written down in place of being run."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest


@pytest.fixture
def start(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("start", Path(__file__).parents[1] / "resources" / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    (tmp_path / "pyproject.toml").write_text("first")
    module.ROOT, module.VENV, module.PYTHON = tmp_path, tmp_path / ".venv", tmp_path / ".venv" / "python"
    module.ran, module.status = [], 0

    def call(command, **_):
        module.ran.append(" ".join(command))
        module.VENV.mkdir(exist_ok=True)
        module.PYTHON.touch()
        return module.status

    monkeypatch.setattr(module.subprocess, "call", call)
    return module


def test_it_installs_once_and_again_when_the_requirements_change(start):
    start.install_python_packages(".")
    assert ["-m venv" in start.ran[0], "pip install" in start.ran[1]] == [True, True]
    start.install_python_packages(".")
    assert len(start.ran) == 2
    start.install_python_packages(".[test]")
    start.install_python_packages(".")
    assert len(start.ran) == 3 and start.ran[-1].endswith(".[test]")
    (start.ROOT / "pyproject.toml").write_text("second")
    start.install_python_packages(".")
    assert len(start.ran) == 4


def test_a_failed_installation_is_tried_again(start):
    start.status = 1
    with pytest.raises(SystemExit, match="installation failed"):
        start.install_python_packages(".")
    start.status = 0
    start.install_python_packages(".")
    assert "pip install" in start.ran[-1]


def test_without_the_right_it_prints_the_one_command(start):
    start.way_to_root = lambda: None
    with pytest.raises(SystemExit, match="sudo apt-get install -y libegl1 libgl1"):
        start.install_system_packages(["libegl1", "libgl1"])
    assert not start.ran


def test_with_the_right_it_installs_just_what_is_missing(start):
    start.way_to_root = list
    start.can_load = lambda library: library not in ("libEGL.so.1", "libxcb-cursor.so.0")
    assert [name for name in start.missing_system_packages(x11=False) if name.startswith("lib")] == ["libegl1"]
    start.install_system_packages(start.missing_system_packages(x11=True))
    assert "libegl1 libxcb-cursor0" in start.ran[-1]


def test_arguments_pass_through(start, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    start.main(["--test", "-k", "som"])
    start.main(["my table.csv"])
    assert [command.removeprefix(os.fspath(start.PYTHON)) for command in start.ran[-2:]] == [
        " -m pytest -k som",
        " -m annstudio my table.csv",
    ]
