"""What a unit of a diagram responds to."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annstudio as ann
from annstudio.core.figures import Notice, Sheet
from annstudio.networks.memory.grid import cell_names
from annstudio.networks.pictures.structure import diagram

RNG = np.random.default_rng(0)


def trained(names, network=None):
    x = RNG.uniform(0, 10, (len(names), 60))
    table = {**dict(zip(names, x, strict=True)), "y": 3 * x[-1] - x[0] / 2}
    return ann.train(network or ann.network("bp", hidden=3, trainer="lm", epochs=8), table).model


def shown(model, column, unit):
    return diagram(model).response(column, unit).draw()


def test_two_inputs_give_the_output_over_their_plane():
    model = trained(["a", "b"])
    [image] = shown(model, 1, 2).layers
    w, b = model.weights["W1"][2], model.weights["b1"][2]
    # Row 0 is the lowest b, and the last column the highest a.
    assert image.values[0, -1] == pytest.approx(np.tanh(w @ [1, -1] + b))
    assert image.extent[1] == model.inputs.codes[0].high


def test_pixels_give_the_weights_as_a_picture():
    model = trained(cell_names(5, 4))
    assert_allclose(shown(model, 1, 1).layers[0].values[::-1], model.weights["W1"][1].reshape(5, 4))
    assert isinstance(shown(trained([f"x{at}" for at in range(16)]), 1, 0), Sheet)


def test_a_deeper_unit_names_the_inputs_that_move_it_most():
    sheet = shown(trained(["a", "b", "c"]), 2, 0)
    assert list(sheet.row_names) == ["c", "a", "b"] and sheet.columns[0][0] > 0 > sheet.columns[0][1]


@pytest.mark.parametrize("names", [["a"], ["a", "b", "c"]])
@pytest.mark.parametrize("key", ["linear", "rbf", "grnn", "gmdh", "counterprop", "competitive"])
def test_every_column_of_other_kinds_answers(key, names):
    drawn = diagram(trained(names, ann.network(key)))
    figures = [drawn.response(at, units.count - 1).draw() for at, units in enumerate(drawn.columns)]
    assert [isinstance(figure, Notice) for figure in figures] == [True] + [False] * (len(figures) - 1)
