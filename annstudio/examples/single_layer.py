"""Examples for the perceptron and the linear network."""

from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.examples.tables import XOR
from annstudio.networks.single_layer.linear import Linear, Lms
from annstudio.networks.single_layer.perceptron import Perceptron

_POINTS = {"x1": [-0.5, -0.5, 0.1, -0.2], "x2": [-0.5, 0.5, -0.5, 0.8]}
_THREE_POINTS = made("three points", lambda: {"x": [1, 4, 8], "y": [5, 3, 0.1]})
_RAW = Setup(scaling="none")

EXAMPLES = [
    Example(
        "perceptron-separable",
        msg("Perceptron: four points"),
        msg("Each mistake turns or shifts the line, until all four points lie on their own side."),
        [ExampleRun(made("four points", lambda: {**_POINTS, "class": [1, 1, 0, 0]}), Perceptron(), _RAW)],
        pace=2,
        featured=True,
    ),
    Example(
        "perceptron-inseparable",
        msg("Perceptron: where no line will do"),
        msg(
            "No straight line separates these classes, nor those of XOR. The line keeps jumping; the best one is kept."
        ),
        [
            ExampleRun(made("four points", lambda: {**_POINTS, "class": [1, 0, 0, 1]}), Perceptron(epochs=40), _RAW),
            ExampleRun(XOR, Perceptron(epochs=40), _RAW),
        ],
        pace=10,
    ),
    Example(
        "linear-exact",
        msg("Linear: through two points"),
        msg("Two points fix a line, so the error is zero. Under Results, the coefficients are −0.7 and 5.7."),
        [ExampleRun(made("two points", lambda: {"x": [1, 8], "y": [5, 0.1]}), Linear(), _RAW)],
    ),
    Example(
        "linear-least-squares",
        msg("Linear: least squares and LMS"),
        msg("No line passes through all three points. The first run solves for the best one; LMS creeps up to it."),
        [
            ExampleRun(_THREE_POINTS, Linear(), _RAW),
            ExampleRun(_THREE_POINTS, Linear(trainer=Lms(), epochs=1200), _RAW),
        ],
        pace=300,
    ),
]
