"""What all memories share, and the worked examples of the BAM, the associator and the brain-state-in-a-box."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.memories import FONT, LETTER_PAIRS, LETTERS
from annstudio.examples.tables import IRIS
from annstudio.networks.base import Task
from annstudio.networks.memory.grid import Grid
from annstudio.training.suitability import objections
from annstudio.training.tasks.memory.store import Store

MEMORIES = [key for key, kind in ann.kinds().items() if kind.task is Task.MEMORY]
every_memory = pytest.mark.parametrize("key", MEMORIES)


def columns(prefix, rows):
    return {f"{prefix}{cell + 1}": column for cell, column in enumerate(np.transpose(rows))}


def matrix(table, names):
    return np.column_stack([table[name] for name in names])


@every_memory
@pytest.mark.parametrize("off", [0, -1])
def test_blanks_are_completed_in_the_users_own_values(key, off, tmp_path):
    cells = {name: np.where(column == 1, 1, off) for name, column in LETTERS().items() if name != "letter"}
    ann.save(ann.train(key, cells | {"letter": LETTERS()["letter"]}).model, tmp_path / "net.ann")
    answers = ann.load(tmp_path / "net.ann").predict(cells | {name: [None] * 3 for name in list(cells)[-21:]})
    np.testing.assert_array_equal(matrix(answers, cells), matrix(cells, cells))
    assert answers["reached"].tolist() == ["T", "L", "X"] and answers["cells off"].tolist() == [0, 0, 0]
    assert set(answers["warning"]) == {"21 cells were unknown"}


@every_memory
def test_a_probe_gets_the_same_answer_alone_and_in_a_batch(key):
    model = ann.train(key, LETTERS()).model
    probes = np.random.default_rng(0).choice([0, 1, np.nan], (49, 12))
    table = ann.Table(dict(zip(model.inputs.names, probes, strict=True)))
    together = model.predict(table)
    for row in range(table.rows):
        alone = model.predict(table.take(slice(row, row + 1)))
        assert [column[0] for column in alone.values()] == [column[row] for column in together.values()]


def test_odd_probe_cells_are_pointed_out():
    model = ann.train("hopfield", columns("a", [[1, 1, 0, 0]])).model
    answers = model.predict({"a1": [7, 1], "a2": [1, 1], "a3": [0, 0], "a4": np.array(["0", "off"])})
    assert answers["reached"].tolist() == ["pattern 1", ""] and np.isnan(answers["a1"][1])
    assert "outside the patterns' two values" in answers["warning"][0] and "“off”" in answers["warning"][1]


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ({"a": [0, 1], "b": [1, 0.5], "c": [1, 1]}, "“b” holds 0.5"),
        ({"a": [0, 1], "b": [1, -1]}, "“a” holds 0 and “b” holds −1"),
        ({"a": [0, 1], "b": [1, None]}, "Row 2 is blank in “b”"),
        ({"a": ["x", "y"]}, "needs patterns"),
        ({"a": [0, 1]}, "at least two cells"),
        (columns("a", np.ones((1, 1601))), "1,601 cells"),
        (columns("a", np.random.default_rng(0).integers(0, 2, (600, 40))), "600 different patterns"),
    ],
)
def test_what_is_not_patterns_is_refused_with_the_reason(table, reason):
    with pytest.raises(ann.AnnError, match=reason):
        ann.train("hopfield", table)


def test_the_picker_has_a_reason_for_every_memory():
    reasons = objections(IRIS(), ann.Setup())
    assert all("patterns of 0 and 1" in str(reasons[key]) for key in MEMORIES)


def test_numbers_can_name_the_patterns_and_repeats_are_stored_once():
    result = ann.train("hopfield", {**columns("a", [[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]]), "digit": [7, 3, 7]})
    assert Store.of(result.model).names == ["7", "3"] and "1 row repeats" in str(result.verdict)


@pytest.mark.parametrize(("count", "shape"), [(3, (1, 3)), (35, (7, 5)), (64, (8, 8)), (120, (12, 10)), (23, (6, 4))])
def test_a_grid_is_guessed_near_square(count, shape):
    assert Grid.of([f"p{cell}" for cell in range(count)]).cells.shape == shape


def test_names_place_the_cells_whatever_their_order():
    assert Grid.of(["R2C1", "r1c2", "r1c1"]).cells.tolist() == [[2, 1], [0, -1]]


def test_koskos_bam():
    x, y = [[1, 0, 1, 0, 1, 0], [1, 1, 1, 0, 0, 0]], [[1, 1, 0, 0], [1, 0, 1, 0]]
    model = ann.train("bam", columns("x", x) | columns("y", y)).model
    m = model.weights["W"].T
    assert m.tolist() == [[2, 0, 0, -2], [0, -2, 2, 0], [2, 0, 0, -2], [-2, 0, 0, 2], [0, 2, -2, 0], [-2, 0, 0, 2]]
    assert (x[0] @ m).tolist() == [4, 2, -2, -4]
    assert matrix(model.predict(columns("x", x)), columns("y", y)).tolist() == y
    assert matrix(model.predict(columns("y", y)), columns("x", x)).tolist() == x


def test_a_bam_names_the_pair_from_either_side():
    model = ann.train("bam", LETTER_PAIRS()).model
    for side in ("capital", "small"):
        given = {name: column for name, column in LETTER_PAIRS().items() if name.startswith(side)}
        assert model.predict(given)["reached"].tolist() == ["T", "L", "X"]


def test_one_small_pattern_is_not_called_too_many():
    assert ann.train("hopfield", {"a": [1], "b": [0]}).verdict.tone == "good"


@pytest.mark.parametrize(("key", "table"), [("bam", LETTER_PAIRS), ("bsb", FONT)])
def test_energy_never_rises(key, table):
    model = ann.train(key, table()).model
    for probe in np.random.default_rng(0).uniform(-1, 1, (10, len(model.inputs.names))):
        energies = model.network.energy(model.weights, model.network.trace(model.weights, probe).states)
        assert np.diff(energies).max() <= 1e-9 and energies[-1] < energies[0]


def test_the_delta_rule_approaches_the_projection():
    weights = ann.train(ann.network("bsb", goal=1e-16), FONT()).model.weights
    np.testing.assert_allclose(weights["W"], np.linalg.pinv(weights["cues"]) @ weights["cues"], atol=1e-6)


def test_the_pseudoinverse_tells_an_orange_from_an_apple():
    table = columns("p", [[1, -1, -1], [1, 1, -1]]) | {"apple": [-1, 1]}
    model = ann.train("associator", table, targets=["apple"]).model
    np.testing.assert_allclose(model.weights["W"], [[0, 1, 0]], atol=1e-9)


@pytest.mark.parametrize(("epochs", "expected"), [(1, [-0.2, -0.2, 0.2]), (2, [-0.36, -0.36, 0.36])])
def test_the_outstar_learns_a_pineapple(epochs, expected):
    network = ann.network("associator", rule="outstar", rate=0.2, epochs=epochs)
    model = ann.train(network, {"seen": [1]} | columns("a", [[-1, -1, 1]])).model
    np.testing.assert_allclose(model.weights["W"].ravel(), expected, atol=1e-12)


@pytest.mark.parametrize("rule", ["instar", "outstar"])
def test_instars_recognise_digits_and_outstars_call_them_up(rule):
    cells, flags = {name: FONT()[name] for name in list(FONT())[1:]}, columns("is ", np.eye(10))
    answers = flags if rule == "instar" else cells
    result = ann.train(ann.network("associator", rule=rule), cells | flags, targets=list(answers))
    np.testing.assert_array_equal(matrix(result.model.predict(cells | flags), answers), matrix(answers, answers))


def test_one_cue_with_two_answers_is_pointed_out():
    result = ann.train("associator", columns("x", [[1, 0], [1, 0], [0, 1]]) | columns("y", [[1, 0], [0, 1], [0, 0]]))
    assert "the same cue and different answers" in str(result.verdict)


@pytest.mark.parametrize("key", ["bsb", "boltzmann"])
def test_training_further_goes_on_from_the_weights(key):
    network = ann.network(key, epochs=2)
    first = ann.train(network, FONT())
    second = ann.train(network, FONT(), start=first.model)
    assert second.history["train"][-1] < first.history["train"][-1]
    assert Store.of(second.model).names == list(FONT()["digit"])


@pytest.mark.parametrize(
    ("name", "tones"), [("bam-letters", ["good"]), ("bsb-letters", ["good"]), ("associator-digits", ["good", "bad"])]
)
def test_examples(name, tones):
    assert [result.verdict.tone for result in example(name).train()] == tones
