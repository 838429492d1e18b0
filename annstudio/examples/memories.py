"""Examples for the memories. The patterns were drawn for this program."""

from collections.abc import Mapping
from typing import Any

from annstudio.core.text import msg
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.networks.memory.associator import Associator
from annstudio.networks.memory.bam import Bam
from annstudio.networks.memory.bsb import Bsb
from annstudio.networks.memory.grid import cell_names
from annstudio.networks.memory.hopfield import Hopfield

_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = """
...####... ....##.... ..######.. #########. ......###. .######### .....###.. ########## ...####... ..######..
..######.. ...###.... .########. #########. .....####. .######### ....###... ########## ..######.. .########.
.###..###. ..####.... ###....### .....###.. ....#####. .##....... ...###.... .......### .##....##. ###....###
.##....##. .#####.... ##......## ....###... ...###.##. .##....... ..###..... ......###. .##....##. ##......##
##......## ....##.... .......### ...#####.. ..###..##. .#######.. .###...... ......##.. ..######.. ##......##
##......## ....##.... ......###. ...######. .###...##. .########. .#######.. .....###.. ..######.. ###....###
##......## ....##.... ....####.. .......### ###....##. .......### #########. .....##... .###..###. .#########
##......## ....##.... ...###.... ........## ########## ........## ###....### ....###... ##......## ..#######.
.##....##. ....##.... .####..... ........## ########## ........## ##......## ....##.... ##......## ......###.
.###..###. ....##.... ###....... ##.....### .......##. ###....### ###....### ...###.... ###....### .....###..
..######.. .########. ########## #########. .......##. .########. .########. ...##..... .########. ....###...
...####... .########. ########## .#######.. .......##. ..######.. ..######.. ...##..... ..######.. ..####....
"""
_CAPITALS = """
#######  ##.....  ##...##
#######  ##.....  .##.##.
..###..  ##.....  ..###..
..###..  ##.....  ...#...
..###..  ##.....  ..###..
..###..  #######  .##.##.
..###..  #######  ##...##
"""
_SMALL_LETTERS = """
.#...  ..##.  .....
####.  ...#.  #...#
.#...  ...#.  .#.#.
.#...  ...#.  ..#..
.#..#  ...#.  .#.#.
..##.  ...##  #...#
"""
_LETTER_NAMES = ("T", "L", "X")


def _cells(drawing: str, prefix: str = "") -> Mapping[str, Any]:
    """Patterns drawn side by side, as a column for each cell."""
    shapes = list(zip(*(line.split() for line in drawing.strip().splitlines()), strict=True))
    patterns = [[float(mark == "#") for mark in "".join(shape)] for shape in shapes]
    return dict(zip(cell_names(len(shapes[0]), len(shapes[0][0]), prefix), zip(*patterns, strict=True), strict=True))


FONT = made("digit patterns", lambda: {"digit": _DIGIT_NAMES, **_cells(_DIGITS)})
_THREE_DIGITS = made("three digits", lambda: {name: column[[0, 1, 4]] for name, column in FONT().items()})
LETTERS = made("letters", lambda: {"letter": _LETTER_NAMES, **_cells(_CAPITALS)})
LETTER_PAIRS = made(
    "letter pairs",
    lambda: {"letter": _LETTER_NAMES, **_cells(_CAPITALS, "capital "), **_cells(_SMALL_LETTERS, "small ")},
)

EXAMPLES = [
    Example(
        "hopfield-digits",
        msg("Hopfield: noisy digits"),
        msg(
            "Hebb's rule holds three digits, but ten blur into spurious states. The projection rule holds all ten. "
            "Under Results, paint a probe and watch it settle: the energy never rises."
        ),
        [
            ExampleRun(_THREE_DIGITS, Hopfield(rule="hebb")),
            ExampleRun(FONT, Hopfield(rule="hebb")),
            ExampleRun(FONT, Hopfield(rule="projection")),
        ],
        pace=4,
        featured=True,
    ),
    Example(
        "hopfield-two-points",
        msg("Hopfield: two stable points"),
        msg("Both stored points are at the bottom of the energy, and each path ends at the nearer one."),
        [ExampleRun(made("two corners", lambda: {"a1": [-1, 1], "a2": [-1, 1]}), Hopfield(rule="newhop"))],
        pace=2,
    ),
    Example(
        "bam-letters",
        msg("BAM: capitals and small letters"),
        msg("A capital calls up its small letter, and the echo cleans the capital. Under Results, try it backwards."),
        [ExampleRun(LETTER_PAIRS, Bam())],
        pace=2,
    ),
    Example(
        "bsb-letters",
        msg("Brain-state-in-a-box: letters"),
        msg("Under Results, hide half of a letter: feedback grows the grey cells until each is fully on or off."),
        [ExampleRun(LETTERS, Bsb())],
        pace=2,
    ),
    Example(
        "associator-digits",
        msg("Associator: pseudo-inverse against Hebb"),
        msg("The digits overlap, so Hebb's rule blends them. The pseudo-inverse removes the overlap, in one step."),
        [ExampleRun(FONT, Associator()), ExampleRun(FONT, Associator(rule="hebb"))],
        pace=5,
    ),
]
