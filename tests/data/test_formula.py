import math
import random

import numpy as np
import pytest

import annstudio as ann
from annstudio import cli
from annstudio.data.making.formula import read_formula
from annstudio.data.making.tokens import FormulaError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w = sin(2*pi*x) + 0.5*y^2", 4.5),
        ("x² + y²", 13),
        ("-x^2 + 2^3^2 + x⁻¹", 508.5),
        ("2πx", 4 * math.pi),
        ("(x + 1)(x - 1) - 6/y/x", 2),
        ("强度＝（ｘ＋１。５）×y÷2−√4", 3.25),
        ("x.^2 .* y + 1e1 + round(2.5)", 25),
        ("1 < x ≤ 2 且 not y == 2", 1),
        ("if(x < 0, log(-x), lg(100))", 2),
        ("x < 0 and log(-x) > 0", 0),
        ("log(-x) > 0", math.nan),
        ("1/(1/(x - 2))", math.nan),
        ("logsig(-1000x)", 0),
    ],
)
def test_values(text, expected):
    np.testing.assert_allclose(read_formula(text)({"x": 2.0, "y": 3.0}), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("y = sinn(x)", 5, "Did you mean “sin”"),
        ("y = (x + 1", 5, "never closed"),
        ("y = x +", 8, "missing at the end"),
        ("y = x 2", 7, "operator"),
        ("y = y + 1", 5, "is the result"),
        ("x + y = 1", 7, "=="),
        ("max(x)", 1, "2 arguments"),
        ("x.real", 2, "means nothing"),
        ("__import__('os')", 12, "means nothing"),
        ("(" * 40 + "x" + ")" * 40, 32, "nested"),
        ("x+" * 300, 501, "500 characters"),
    ],
)
def test_a_mistake_names_its_place(text, place, words):
    with pytest.raises(FormulaError, match=f"At character {place}: .*{words}"):
        read_formula(text)


def random_formula(rng, depth):
    """Text with only the brackets that precedence needs, its value at x = 0.7, and how tightly it binds."""
    if not depth:
        return rng.choice([("x", 0.7, 4), ("3", 3, 4), ("1.25", 1.25, 4), ("pi", math.pi, 4)])

    def part(tightness):
        text, value, own = random_formula(rng, rng.randrange(depth))
        return (text if own >= tightness else f"({text})"), value

    sign = rng.choice("+-*/^ns")
    tightness = {"+": 1, "-": 1, "*": 2, "/": 2, "n": 3, "^": 4, "s": 0}[sign]
    (left, a), (right, b) = part(tightness), part(tightness + 1)
    if sign in "ns^":
        return {"n": (f"-{left}", -a, 3), "s": (f"sin({left})", math.sin(a), 4), "^": (f"{left}^2", a * a, 3)}[sign]
    if sign == "/" and not b:
        return left, a, tightness
    return f"{left} {sign} {right}", {"+": a + b, "-": a - b, "*": a * b, "/": b and a / b}[sign], tightness


def test_random_formulas_keep_their_precedence():
    rng = random.Random(0)
    for _ in range(500):
        text, value, _ = random_formula(rng, 5)
        assert read_formula(text)({"x": 0.7}) == pytest.approx(value, rel=1e-7, abs=1e-7), text


def test_any_text_gives_a_table_or_a_clear_error():
    rng, made = random.Random(1), 0
    pieces = [*"xy水12.+-*/^()<=,²⁻π√ ；'|", "sin(", "if(", "1e308", " and ", "not ", "😀"]
    for _ in range(4000):
        try:
            table = ann.sample("".join(rng.choices(pieces, k=rng.randint(0, 6))), rows=5)
        except ann.AnnError:
            continue
        made += 1
        assert np.isfinite(list(table.values())).all()
    assert made > 100


def test_undefined_rows_of_a_grid_are_counted():
    table = ann.sample("z = log(x) + y", {"y": (0, "2pi")}, rows=30, layout="grid")
    assert list(table) == ["x", "y", "z"] and table.rows == 10 and table["y"].max() == pytest.approx(2 * math.pi)
    np.testing.assert_allclose(table["z"], np.log(table["x"]) + table["y"])
    assert "25 points" in table.notes[0] and "15 rows are left out" in table.notes[1]


def test_noise_has_its_size_and_follows_the_seed():
    first, again, other = (ann.sample("3x", rows=20_000, noise=0.2, seed=seed) for seed in (1, 1, 2))
    assert np.std(first["y"] - 3 * first["x"]) == pytest.approx(0.2, rel=0.03)
    assert (first["y"] == again["y"]).all() and (first["y"] != other["y"]).all()
    classes = ann.sample("c = x > 0", rows=20_000, noise=0.1)
    assert np.mean(classes["c"] != (classes["x"] > 0)) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(
    "how", [{"rows": 10**6 + 1}, {"ranges": (1, 0)}, {"ranges": 3}, {"ranges": {"q": (0, 1)}}, {"ranges": (-2, -1)}]
)
def test_what_cannot_be_sampled_is_refused(how):
    with pytest.raises(ann.AnnError):
        ann.sample("sqrt(x)", **how)


def test_the_command(capsys):
    assert cli.run(["sample", "y = x²", "--range", "x=-1:3", "--rows", "3", "--layout", "grid"]) == 0
    assert capsys.readouterr().out.split() == ["x,y", "-1,1", "1,1", "3,9"]
    assert cli.run(["sample", "y = x +"]) == 2
