"""The manual's examples run, its links lead somewhere, and it names every kind."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import annstudio as ann
from annstudio.cli import run
from annstudio.data.convert import as_table

ROOT = Path(__file__).parents[1]
MANUAL = ROOT / "resources" / "manual"
PAGES = [ROOT / "README.md", *sorted(MANUAL.glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Small stand-ins for the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copy(ROOT / "resources" / "examples" / "penguins.csv", tmp_path)
    rng, months = np.random.default_rng(0), np.arange("2015-01", "2023-01", dtype="datetime64[M]")
    cement, water, age = rng.uniform((100, 120, 1), (500, 240, 90), (80, 3)).round().T
    mixes = {"cement": cement, "water": water, "age": age}
    sales = 100 + np.arange(96) + 20 * np.sin(np.arange(96) * np.pi / 6) + rng.normal(size=96)
    temperature = rng.uniform(10, 30, 96)
    tables = {
        "concrete": {**mixes, "strength": 8 * cement / water * np.log(1 + age)},
        "new": mixes,
        "sales": {"month": months[:84], "sales": sales[:84]},
        "newer": {"month": months, "sales": sales},
        "demand": {"temperature": temperature, "demand": sales + temperature},
        "survey": {"day": months[:3], "level": [1.5, -200, 2.5]},
    }
    for name, columns in tables.items():
        ann.save_csv(as_table(columns), f"{name}.csv")


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in text_of(page)], ids=lambda page: page.name)
def test_the_examples_run(page, folder):
    """A block that cannot run here, such as a diagram or the start of a cluster, is marked as text."""
    names = {"ann": ann}
    for language, block in BLOCK.findall(text_of(page)):
        assert language in ("python", "sh", "text", "c", "matlab"), block
        if language == "python":
            exec(block, names)
        for line in block.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            assert program == "annstudio" and run(arguments) == 0, line
    if page.name == "python.md":
        assert names["result"].beats_baseline and names["answers"]["species"].tolist() == ["Gentoo"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [link for link in re.findall(r"\]\(([^)]+)\)", text_of(page)) if not (page.parent / link).is_file()] == []


def test_the_contents_list_every_page():
    listed = set(re.findall(r"\]\((\S+\.md)\)", text_of(MANUAL / "README.md")))
    assert listed == {page.name for page in MANUAL.glob("*.md")} - {"README.md"}


def test_the_matlab_table_holds_true_settings():
    table = text_of(MANUAL / "matlab.md").partition("## Networks")[2].partition("## Training")[0]
    rows = re.findall(r"^\| (`.*?) \| `(\w+)`.*? \|(.*)\|$", table, re.MULTILINE)
    assert len(rows) > 12
    for _, key, settings in rows:
        for spelled in re.findall(r"`([\w. =]+=\w+)`", settings):
            ann.network(key, **dict(pair.split("=") for pair in spelled.split()))
    theirs = {
        name for kind in ann.kinds().values() for name in kind.aliases if re.match(r"new|.*(net|layer|map)$", name)
    }
    assert {name for name in theirs if f"`{name}`" not in table} == set()
