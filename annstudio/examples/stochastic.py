"""Examples for the travelling salesman network and the Boltzmann machine."""

from annstudio.core.text import msg
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.examples.memories import LETTERS
from annstudio.networks.stochastic.boltzmann import Boltzmann
from annstudio.networks.stochastic.tsp import Tsp

TOWNS = made(
    "ten invented towns",
    lambda: {
        "town": ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"],
        "east (km)": [8, 71, 37, 94, 22, 58, 83, 12, 47, 64],
        "north (km)": [14, 58, 31, 22, 66, 8, 44, 43, 63, 33],
    },
)
PARITY = made("parity", lambda: {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "a xor b": [0, 1, 1, 0]})

EXAMPLES = [
    Example(
        "hopfield-tsp",
        msg("Hopfield-Tank: ten towns"),
        msg(
            "Each start grows a ring out of the middle of the map, as the neurons choose one town for each stop. "
            "The shortest valid tour is kept."
        ),
        [ExampleRun(TOWNS, Tsp(restarts=20))],
        pace=40,
    ),
    Example(
        "boltzmann-letters",
        msg("Boltzmann machine: completing letters"),
        msg("Under Results, hide half of a letter. The unknown cells flicker while it is hot, and freeze into place."),
        [ExampleRun(LETTERS, Boltzmann())],
        pace=100,
    ),
    Example(
        "boltzmann-parity",
        msg("Boltzmann machine: why hidden units"),
        msg(
            "In these four patterns no pair of cells says anything, so without hidden units nothing can be learnt. "
            "With them, any two cells give the third: under Results, set the noise to 0 and hide a third."
        ),
        [ExampleRun(PARITY, Boltzmann(hidden=0)), ExampleRun(PARITY, Boltzmann())],
        pace=200,
    ),
]
