"""An example for the committee."""

from typing import Any

import numpy as np

from annstudio.core.text import msg
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.networks.multilayer.bp import Bp
from annstudio.networks.multilayer.committee import Committee
from annstudio.networks.multilayer.committee_members import Member
from annstudio.numerics.trainers import Lm


def _noisy_wave() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-2, 2, (2, 240)).round(3)
    return {"x": x, "y": y, "z": (np.sin(2 * x) + np.cos(2 * y) + rng.normal(0, 0.2, len(x))).round(3)}


_WAVE = made("noisy wave", _noisy_wave)
_ONE = Bp(hidden=(16,), trainer=Lm(), epochs=30, patience=0)

EXAMPLES = [
    Example(
        "committee",
        msg("Committee: errors that cancel"),
        msg(
            "Eight networks each fit some of the noise, in their own way. Their average is better than they are: "
            "see the Members page. The first run is one member alone."
        ),
        [
            ExampleRun(_WAVE, _ONE),
            ExampleRun(_WAVE, Committee.of(Member(network=_ONE, seed=seed) for seed in range(8))),
        ],
        pace=8,
    )
]
