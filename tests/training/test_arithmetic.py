"""The stepped arithmetic: against published steps, against real training, and against its own written numbers."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annstudio as ann
from annstudio.core.resources import resource
from annstudio.data.convert import as_table
from annstudio.examples import example
from annstudio.numerics.transfer import TRAINABLE
from annstudio.training.arithmetic import before_training
from annstudio.training.arithmetic.steps import MOST_LINES
from annstudio.training.experiment import Experiment

RNG = np.random.default_rng(0)
INPUTS = {"a": RNG.normal(size=12), "b": RNG.normal(5, 3, 12), "site": ["north", "south", "east"] * 4}
NUMBERS = {**INPUTS, "y": RNG.normal(size=12)}
TWO_CLASSES = {**INPUTS, "y": ["on", "off"] * 6}
CLASSES = {**INPUTS, "y": ["x", "y", "z", "x"] * 3}
PATTERNS = {f"c{at}": column for at, column in enumerate([[1, 1], [1, -1], [-1, 1], [-1, -1], [1, -1], [1, 1]])}


def columns(rows, **more):
    return {**{f"x{at}": column for at, column in enumerate(np.transpose(rows))}, **more}


def raw(network, table, **choices):
    inputs = [name for name in table if name.startswith("x")]
    return ann.by_hand(network, table, inputs=inputs, scaling="none", **choices)


def after(calculation, rows):
    for _ in range(rows):
        calculation = calculation.applied()
    return calculation


def w_b(calculation):
    return [*calculation.weights["W"].flat, *calculation.weights["b"]]


def test_the_example_matches_the_course_text_to_six_decimals():
    [run] = example("bp-by-hand").runs
    calculation = before_training(run.network, run.table(), run.setup, run.start)
    expected = {"n1": 0.45706, "a1": 0.612316, "n2": 0.144927, "a2": 0.536168, "E": 0.014592}
    expected |= {"gradient b2": -0.042484, "gradient W2": -0.026014, "gradient b1": -0.004034, "gradient W1": -0.003168}
    assert {key: round(calculation.values[key].item(), 6) for key in expected} == expected
    assert "n⁽²⁾₁ = 0.4 × 0.612316 + (−0.1) = 0.144927" in str(calculation)


def test_mazurs_step():
    start = {"W1": [[0.15, 0.2], [0.25, 0.3]], "b1": [0.35] * 2, "W2": [[0.4, 0.45], [0.5, 0.55]], "b2": [0.6] * 2}
    network = ann.network("bp", hidden=2, transfer="logsig", output="logsig", trainer="lm")
    table = columns([[0.05, 0.1]], u=[0.01], v=[0.99])
    calculation = raw(network, table, targets=["u", "v"], task="regress", weights=start, rate=0.5)
    assert calculation.values["E"] == pytest.approx(0.298371109, abs=1e-8)
    weights = calculation.applied().weights
    assert_allclose(weights["W1"], [[0.149780716, 0.19956143], [0.24975114, 0.29950229]], atol=1e-8)
    assert_allclose(weights["W2"], [[0.35891648, 0.408666186], [0.51130127, 0.561370121]], atol=1e-8)
    assert "The trainer lm" in str(calculation)


def test_hagans_step_at_his_own_rate():
    start = {"W1": [-0.27, -0.41], "b1": [-0.48, -0.13], "W2": [0.09, -0.17], "b2": 0.48}
    network = ann.network("bp", hidden=2, transfer="logsig", trainer="gd", **{"trainer.rate": 0.1})
    calculation = raw(network, columns([[1]], t=[1.7071067811865475]), task="regress", weights=start)
    assert calculation.rate == pytest.approx(0.2)
    for name, expected in {"W1": [-0.265, -0.42], "b1": [-0.475, -0.14], "W2": [0.171, -0.0772], "b2": [0.732]}.items():
        assert_allclose(calculation.applied().weights[name].ravel(), expected, atol=1e-3)


def test_perceptron_epochs():
    first = after(raw("perceptron", columns([[2, 2], [1, -2], [-2, 2], [-1, 1]], t=[0, 1, 0, 1])), 4)
    assert (w_b(first), first.row, first.epoch) == ([-3, -1, 0], 0, 2)
    assert w_b(after(first, 8)) == [-2, -3, 1]
    fruit = raw("perceptron", columns([[1, -1, -1], [1, 1, -1]], t=[0, 1]), weights={"W": [0.5, -1, -0.5], "b": 0.5})
    steps = [[-0.5, 0, 0.5, -0.5], [0.5, 1, -0.5, 0.5], [-0.5, 2, 0.5, -0.5]]
    assert [w_b(after(fruit, rows)) for rows in (1, 2, 3)] == steps


def test_an_lms_pass():
    calculation = raw("linear", columns([[1, 2], [2, 1], [2, 3], [3, 1]], t=[4, 5, 7, 7]), rate=0.1)
    assert_allclose([after(calculation, rows).values["a1"].item() for rows in range(4)], [0, 2, 6, 5.8])
    assert_allclose(w_b(after(calculation, 4)), [1.56, 1.52, 0.92])


def test_fausetts_kohonen_epoch():
    table = columns([[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]])
    start = {"W": [[0.2, 0.6, 0.5, 0.9], [0.8, 0.4, 0.7, 0.3]]}
    calculation = raw(ann.network("competitive", units=2), table, weights=start, rate=0.6)
    assert_allclose(after(calculation, 4).weights["W"], [[0.032, 0.096, 0.68, 0.984], [0.968, 0.304, 0.112, 0.048]])


def test_hagans_lvq_step_and_a_wrong_winner():
    start = {"W": [[-0.543, 0.84], [-0.969, -0.249], [0.997, 0.094], [0.456, 0.954]], "classes": [0, 0, 1, 1]}
    table = columns([[1, -1], [-1, -1], [1, 1], [-1, 1]], t=[2, 1, 1, 2])
    calculation = raw(ann.network("lvq", units=4), table, weights=start, rate=0.5)
    assert calculation.values["a1"].argmax() == 2
    assert_allclose(calculation.applied().weights["W"][2], [0.998, -0.453], atol=1e-3)
    assert_allclose(calculation.at(2).applied().weights["W"][3], [0.184, 0.931])


def test_hagans_hopfield_recall():
    start = {"W": np.diag([0.2, 1.2, 0.2]), "b": [0.9, 0, -0.9], "p": [-1, -1, -1]}
    table = columns([[1, -1, -1], [1, 1, -1]])
    values = ann.by_hand(ann.network("hopfield", rule="newhop"), table, weights=start).values
    assert_allclose([values[key] for key in ("a update 1", "a update 2")], [[0.7, -1, -1], [1, -1, -1]])
    assert_allclose(values["recalled"], [1, -1, -1])


def test_the_rbf_activations_of_xor():
    network = ann.network("rbf", design="gradient", **{"design.units": 2})
    start = {"centres": [[1, 1], [0, 0]], "spreads": [np.sqrt(np.log(2))] * 2}
    calculation = raw(network, columns([[1, 1], [0, 1], [0, 0], [1, 0]], t=[0, 1, 0, 1]), weights=start)
    assert_allclose([calculation.at(row).values["a1"] for row in (0, 1)], [[1, 0.1353], [0.3679] * 2], atol=5e-5)


@pytest.mark.parametrize(
    ("key", "settings", "table"),
    [
        ("perceptron", {}, CLASSES),
        ("perceptron", {"rule": "normalised"}, TWO_CLASSES),
        ("linear", {"trainer": "lms"}, NUMBERS),
        ("competitive", {"units": 3, "conscience": False, "restarts": 1}, INPUTS),
        ("lvq", {"units": 4}, CLASSES),
    ],
)
def test_following_every_row_is_one_real_epoch(key, settings, table):
    network, seen = ann.network(key, epochs=1, **settings), []
    experiment = Experiment(network, as_table(table), ann.Setup())
    run = experiment.run()
    run.train(lambda epoch: seen.append(run.weights["W"].copy()))
    calculation = ann.by_hand(network, table)
    assert_allclose(calculation.weights["W"], seen[0])
    assert_allclose(after(calculation, 12).weights["W"], seen[1], atol=1e-12)
    assert not np.allclose(*seen)


@pytest.mark.parametrize("table", [NUMBERS, TWO_CLASSES, CLASSES])
@pytest.mark.parametrize(
    "network",
    [
        ann.network("bp", hidden=(3, 2), trainer="gd", epochs=1),
        ann.network("rbf", design="gradient", epochs=1, **{"design.units": 3, "design.trainer": "gd"}),
    ],
)
def test_the_rows_mean_change_is_one_real_batch_step(network, table):
    calculation, trained = ann.by_hand(network, table), ann.train(network, table).model.weights
    stepped = [calculation.at(row).applied().weights for row in range(12)]
    for name in trained.keys() - {"tried"}:
        own = np.array([weights[name] for weights in stepped])
        assert_allclose(np.exp(np.log(own).mean(axis=0)) if name == "spreads" else own.mean(axis=0), trained[name])
        assert not np.array_equal(trained[name], calculation.weights[name]) or name == "b"


def test_hebbs_rule_row_by_row_stores_what_training_does():
    network = ann.network("hopfield", rule="hebb")
    stored = after(ann.by_hand(network, PATTERNS), 2)
    assert_allclose(stored.weights["W"], ann.train(network, PATTERNS).model.weights["W"])
    values = stored.with_weights({"p": [-1, 1, -1, -1, 1, 1]}).values
    assert list(values["recalled"]) == [1, 1, -1, -1, 1, 1] and values["E update 1"] < values["E"]


def evaluated(numbers):
    """What a pocket calculator makes of the written numbers."""
    text = numbers.translate(
        str.maketrans({"−": "-", "×": "*", "²": "**2", "√": "sqrt", "≤": "<=", "[": "(", "]": ")"})
    )
    names = {name: getattr(np, name) for name in ("exp", "tanh", "sqrt", "sign")}
    names |= {"ln": np.log, "hardlim": lambda n: n >= 0, "satlins": lambda n: np.clip(n, -1, 1)}
    return eval(re.sub(r"\|(.*?)\|", r"abs(\1)", text), names)


CASES = [
    *((ann.network("bp", hidden=(3, 2), trainer="scg", transfer=key, output=key), CLASSES) for key in TRAINABLE),
    *(
        (ann.network("bp", hidden=2, trainer=trainer, loss=loss), table)
        for trainer, loss in (("gd", None), ("lm", None), ("gd", "absolute"))
        for table in (NUMBERS, TWO_CLASSES, CLASSES)
    ),
    (ann.network("bp", hidden=2, trainer="gd"), {**CLASSES, "z": NUMBERS["y"]}),
    (ann.network("perceptron", rule="normalised"), CLASSES),
    (ann.network("perceptron"), TWO_CLASSES),
    (ann.network("linear"), NUMBERS),
    (ann.network("rbf"), NUMBERS),
    (ann.network("rbf", design="kmeans"), CLASSES),
    (ann.network("competitive", units=3), INPUTS),
    (ann.network("lvq", units=3, rule="2.1"), CLASSES),
    *((ann.network("hopfield", rule=rule), PATTERNS) for rule in ("hebb", "projection", "newhop")),
    (ann.network("hopfield", rule="newhop", update="asynchronous"), PATTERNS),
]


@pytest.mark.parametrize(("network", "table"), CASES)
def test_every_written_line_comes_to_its_result(network, table):
    calculation = after(ann.by_hand(network, table, targets=["y", "z"] if "z" in table else None), 2)
    if network.key == "hopfield":
        calculation = calculation.with_weights({"p": [-1, 1, 0, -1, 1, 1]})
    lines = [line for row in (calculation, calculation.at(1)) for step in row.steps for line in step.lines(most=999)]
    sums = [line for line in lines if line.numbers and "compet" not in line.numbers]
    assert len(sums) > 10
    for line in sums:
        assert evaluated(line.numbers) == pytest.approx(line.value, rel=1e-4, abs=2e-5), str(line)


def test_a_trained_network_answers_as_it_predicts_on_any_row():
    table = example("iris").runs[0].table()
    result = ann.train(ann.network("bp", hidden=3, restarts=2, keep="average", trainer="scg", epochs=20), table)
    row = int(result.dataset.parts["test"].rows[0])
    calculation, answers = ann.by_hand(result, row=row), result.model.predict(table)
    assert_allclose(calculation.values["a2"], [answers[name][row] for name in answers if name.startswith("P(")])
    assert "held out" in str(calculation) and "one network of 6 hidden units" in str(calculation)
    assert calculation.applied().row in result.dataset.parts["train"].rows
    assert_allclose(ann.by_hand(result.model, table, row=row).values["E"], calculation.values["E"])


def test_a_row_without_a_target_is_only_worked_forwards():
    calculation = ann.by_hand("linear", {"x": [1, 2, np.nan, 4], "y": [1, 3, np.nan, 5]}, row=2)
    assert "E" not in calculation.values and "blank" in str(calculation)
    assert calculation.applied().row == 3 and not calculation.applied().edited


def test_a_long_step_is_spelt_a_page_at_a_time():
    table = columns(RNG.normal(size=(20, 300)), y=RNG.normal(size=20))
    steps = ann.by_hand(ann.network("bp", hidden=500, trainer="scg"), table).steps
    assert steps[-1].count == 151_001 and len(str(steps[-1]).splitlines()) < MOST_LINES + 5
    assert [line.symbol for line in steps[-1].lines(149_999, 2)] == ["w⁽¹⁾₅₀₀,₃₀₀", "b⁽¹⁾₁"]
    assert "…" in next(steps[1].lines()).numbers


def test_typed_weights_keep_to_their_kind():
    memory = ann.by_hand("hopfield", PATTERNS)
    assert memory.with_cells(memory.tables[0], 0, 1, [["0.25"]]).weights["W"][1, 0] == 0.25
    with pytest.raises(ann.AnnError, match="symmetric"):
        memory.with_cells(memory.tables[0], 0, 0, [["0", "1"], ["2", "0"]])
    lvq = ann.by_hand(ann.network("lvq", units=3), CLASSES)
    assert lvq.with_cells(lvq.tables[1], 0, 2, [["1"]]).weights["classes"][0].tolist() == [0, 0, 1]
    assert lvq.weights["classes"][0].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("key", "arguments", "cause"),
    [
        ("som", {}, "these networks"),
        ("linear", {"row": 12}, "0 to 11"),
        ("linear", {"rate": -1}, "above zero"),
        ("linear", {"weights": {"V": 1}}, "Use W, b"),
        ("linear", {"weights": {"W": [1, 2]}}, "1×5"),
        ("linear", {"weights": {"b": np.inf}}, "not a number"),
        ("perceptron", {"rate": 1}, "no learning rate"),
        (ann.network("rbf", design="kmeans", **{"design.units": 2}), {"weights": {"spreads": [1, 0]}}, "above zero"),
    ],
)
def test_mistakes_name_their_cause(key, arguments, cause):
    with pytest.raises(ann.AnnError, match=cause):
        ann.by_hand(key, TWO_CLASSES, **arguments)


def test_changes_that_overflow_are_refused():
    with pytest.raises(ann.AnnError, match="Lower the rate"):
        after(ann.by_hand("linear", NUMBERS, rate=1e60), 5)


def test_the_manuals_example_runs(capsys):
    [code] = re.findall(r"```python\n(.*?)```", resource("manual", "by-hand.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(code, {})
    assert "= −0.026014" in capsys.readouterr().out
