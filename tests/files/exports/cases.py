"""A trained model of every exportable sort, each with new rows that it has never seen."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

import annstudio as ann
from annstudio.analysis.search_recipes import Designed, Layered
from annstudio.data.coding import CategoryCode, Coding
from annstudio.data.convert import as_table
from annstudio.numerics.transfer import TRAINABLE
from annstudio.training.intervals import Intervals

HOSTILE_FILE = Path(__file__).parents[2] / "data" / "reading" / "samples" / "hostile_names.csv"
NASTY = [
    "a */ int b; /* c??/",
    "two\nlines\\",
    "'); system('touch pwned'); %{",
    '"""+open("pwned","w")+"',
    "<r><t>x</t></r>",
    '=HYPERLINK("x")',
    "*",
    "{0} %d \u202e",
]


@dataclass
class Case:
    model: ann.Model
    rows: ann.Table
    """For a forecaster these follow its table, with the targets measured at first and then blank."""
    expected: dict


def mixed(rows, seed):
    rng = np.random.default_rng(seed)
    a, size = rng.uniform(-3, 8, rows), rng.lognormal(5, 1.5, rows)
    colour, gears = rng.choice(["red", "Light Green", "蓝色"], rows), rng.choice(["01", "02"], rows)
    day = np.datetime64("2024-01-01") + rng.integers(0, 400, rows)
    y = 40 + 3 * a + 2 * np.log(size) + 5 * (colour == "red") + (gears == "01") + rng.normal(0, 0.3, rows)
    band = np.digitize(y, [54, 65])
    table = {"a": a, "colour": colour.astype(object), "温度 (°C)": size, "gears": gears.astype(object), "day": day}
    targets = {"强度": y, "grade": np.array(["low", "中", "top"])[band], "pass": y > 58, "code": 10.0 * band - 5}
    return table | {"fixed": np.full(rows, 7.0)} | targets


INPUTS = ["a", "colour", "温度 (°C)", "gears", "day", "fixed"]


def awkward_rows():
    rows = {name: column for name, column in mixed(14, 1).items() if name in INPUTS}
    rows["a"][[0, 1]], rows["colour"][[1, 2]], rows["day"][3] = np.nan, "", np.datetime64("NaT")
    rows["colour"][4], rows["a"][5], rows["fixed"][6] = "purple", 400, 9
    rows["温度 (°C)"][7], rows["a"][8] = -2500, -200
    return rows


def by_row(model, rows):
    answers = model.predict(rows := as_table(rows))
    skipped = {"warning", "reached", "nearest", "cells off"}
    return Case(model, rows, {name: column for name, column in answers.items() if name not in skipped})


def trained(key, targets, task=None, scaling=None, **settings):
    network = ann.network(key, **settings)
    return ann.train(network, mixed(60, 0), targets=targets, inputs=INPUTS, task=task, scaling=scaling).model


def usual(*arguments, **settings):
    return lambda: by_row(trained(*arguments, **settings), awkward_rows())


def with_marks_and_intervals():
    model = trained("bp", ["强度", "grade"], hidden=3, epochs=20, restarts=1)
    codes = (replace(model.inputs.codes[0], missing=(-200.0, 400.0)), *model.inputs.codes[1:])
    model = replace(model, inputs=Coding(codes), intervals=Intervals(0.9, {"强度": 1.25}, 50, {}, 0))
    return by_row(model, awkward_rows())


def searched():
    """Seated from the search's own recipes. What a timed search picks, and so its size, depends on the clock."""
    table = {name: column for name, column in mixed(80, 0).items() if name in [*INPUTS, "强度"]}
    problem = ann.train("linear", table, targets=["强度"]).dataset.problem
    recipes = [
        Layered("adam", (64, 64), "poslin", 0.1, ramps=16),
        Layered("lbfgs", (32,), strength=0.01, ramps=8),
        Layered("br", (5,), "logsig", relevance=True, logarithms=True),
        Designed("grnn"),
    ]
    members = [replace(recipe.member(problem, 0.03), share=at + 1) for at, recipe in enumerate(recipes)]
    model = ann.train(ann.Committee.of(members), table, targets=["强度"]).model
    return by_row(model, awkward_rows())


def numeric_categories():
    table = {"cylinders": np.tile([4.0, 6, 8.5], 12), "w": np.linspace(1, 2, 36), "y": np.arange(36.0) % 7}
    model = ann.train(ann.network("linear"), table).model
    code = CategoryCode("cylinders", ("4", "6"), 1.0, numeric=True)
    model = replace(model, inputs=Coding((code, model.inputs.codes[1])))
    return by_row(model, {"cylinders": [4, 6, None, 5, 1], "w": [1.5, 1.1, 1.2, 1.3, 1.4]})


def binary(key, off=0, **settings):
    def make():
        rng = np.random.default_rng(0)
        cells = {f"p{at}": np.where(rng.random(5) < 0.5, 1.0, off) for at in range(8)}
        cells |= {f"q{at}": np.where(rng.random(5) < 0.5, 1.0, off) for at in range(3)} if key == "associator" else {}
        rows = {f"p{at}": np.append(np.where(rng.random(11) < 0.5, 1.0, off), off) for at in range(8)}
        rows["p0"][0], rows["p1"][1] = np.nan, 3
        return by_row(ann.train(ann.network(key, **settings), cells).model, rows)

    return make


def hostile_file():
    table = ann.read_table(HOSTILE_FILE)
    return by_row(ann.train(ann.network("pnn"), table, inputs=list(table)[:3]).model, table)


def hostile_labels():
    rng = np.random.default_rng(0)
    table = {name: rng.normal(size=24) for name in NASTY[2:]}
    table |= {NASTY[0]: np.array(NASTY * 3, object), NASTY[1]: np.array(NASTY * 3, object)}
    rows = {name: column[:9].copy() for name, column in table.items() if name != NASTY[1]}
    rows[NASTY[0]][8] = "?*"  # Wildcards, which must match no label.
    return by_row(ann.train(ann.network("pnn", spread=1), table, targets=[NASTY[1]], inputs=list(rows)).model, rows)


QUICK = {"epochs": 15, "restarts": 1}
SMALL = "bp hidden=3 epochs=15 restarts=1"
CONSTANT = {"x": np.linspace(0, 1, 25), "y": np.full(25, 3.0)}
ROW_CASES = {
    "bp default": usual("bp", ["强度"]),
    "bp default classes": usual("bp", ["grade"], epochs=20),
    "bp mixed targets": usual("bp", ["grade", "强度", "pass"], hidden=(4, 3), scaling="standard", **QUICK),
    "bp numeric classes": usual("bp", ["code"], "classify", hidden=3, **QUICK),
    "bp principal components": usual("bp", ["强度"], hidden=3, reduce="pca", **QUICK),
    "bp one unit": usual("bp", ["pass"], hidden=1, **QUICK),
    **{f"bp {name}": usual("bp", ["强度"], hidden=3, transfer=name, **QUICK) for name in TRAINABLE},
    "bp marks and intervals": with_marks_and_intervals,
    "linear": usual("linear", ["强度", "pass"], scaling="none"),
    "linear numeric categories": numeric_categories,
    "perceptron": usual("perceptron", ["grade", "pass"], epochs=20),
    "madaline": usual("madaline", ["grade"], epochs=20),
    "gmdh": usual("gmdh", ["强度"]),
    "gmdh without terms": lambda: by_row(ann.train("gmdh", CONSTANT, targets=["y"]).model, {"x": [0.5, -2, 9]}),
    "committee": usual("committee", ["强度"], members=f"{SMALL} logarithms=yes; grnn share=2; linear ramps=4; gmdh"),
    "committee classes": usual("committee", ["grade"], members=f"{SMALL}; pnn"),
    "committee from a search": searched,
    "rbf": usual("rbf", ["强度"]),
    "rbf exact": usual("rbf", ["强度"], design="exact"),
    "rbf classes": usual("rbf", ["grade"], design="kmeans"),
    "grnn": usual("grnn", ["强度"]),
    "pnn": usual("pnn", ["grade"]),
    "pnn hostile file": hostile_file,
    "pnn hostile labels": hostile_labels,
    "lvq": usual("lvq", ["grade"], epochs=10),
    "counterprop": usual("counterprop", ["强度"], epochs=10),
    "competitive": usual("competitive", None, units=4, epochs=10),
    "som": usual("som", None, rows=3, columns=4, epochs=10),
    "art1": binary("art1"),
    "associator": binary("associator"),
    "associator outstar": binary("associator", -1, rule="outstar"),
}


def sequence(key, targets=("销量",), inputs=(), **settings):
    def make():
        rng, k = np.random.default_rng(0), np.arange(134)
        u, mode = rng.uniform(-1, 1, len(k)), rng.choice(["on", "off", "待机"], len(k)).astype(object)
        sales = np.exp(3 + k / 90 + 0.2 * np.sin(k * np.pi / 3) + 0.1 * np.roll(u, 1) + 0.05 * (mode == "on"))
        columns = {"u": u, "mode": mode, "销量": sales, "drift": np.cos(k / 4) + rng.normal(0, 0.05, len(k))}
        whole = as_table({name: columns[name] for name in (*inputs, *targets)})
        past, rows = whole.take(slice(120)), whole.take(slice(120, None))
        network = ann.network(key, **settings)
        model = ann.train(network, past, targets=list(targets), inputs=list(inputs), test=0).model
        if not model.forecasts:
            rows = {name: rows[name].copy() for name in inputs}
            rows["u"][[0, 5]] = np.nan
            answers = model.predict(rows)
            return Case(model, as_table(rows), {name: answers[name] for name in targets})
        measured = model.predict(whole.take(slice(126)))
        ahead = model.forecast(8, future=rows.take(slice(6, None)), history=whole.take(slice(126)))
        rows = {**rows, **{name: np.where(np.arange(14) < 6, rows[name], np.nan) for name in targets}}
        return Case(model, as_table(rows), {name: np.append(measured[name][120:], ahead[name]) for name in targets})

    return make


BOTH = ("销量", "drift")
STEP_CASES = {
    "narx default": sequence("narx"),
    "narx bp": sequence(
        "narx", BOTH, ("u", "mode"), core="bp", delays=(1, 2, 6), hidden=3, logarithms=True, trend="both", **QUICK
    ),
    "narx rbf": sequence("narx", inputs=("u",), core="rbf", delays=3, hidden=4, trend="differences"),
    "narx grnn": sequence("narx", core="grnn", delays=1, trend="differences", logarithms=False),
    "narx inputs alone": sequence("narx", inputs=("u",), core="linear", delays=0, input_delays=2, trend="none"),
    "elman forecaster": sequence("elman", BOTH, hidden=3, changes=True, logarithm=True, **QUICK),
    "elman levels": sequence("elman", hidden=1, window=1, changes=False, season=0, **QUICK),
    "elman mapping": sequence("elman", inputs=("u", "mode"), hidden=3, season=0, **QUICK),
    "filter forecaster": sequence("filter", trainer="direct"),
    "filter mapping": sequence("filter", BOTH, ("u", "mode"), delays=(0, 1, 3), trainer="direct", season=0),
    "filter without delay": sequence("filter", inputs=("u",), delays=0, trainer="direct", season=0),
    "identifier": sequence("identifier", inputs=("u",), hidden=4, passes=3, rate=0.05, delay=2),
}
CASES = ROW_CASES | STEP_CASES


@cache
def case(name):
    return CASES[name]()
