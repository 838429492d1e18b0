"""Examples for the Elman network, the adaptive filter and the online identifier."""

from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.networks.series.elman import Elman
from annstudio.networks.series.filter import Filter, Lms
from annstudio.networks.series.identifier import Identifier

_STEP = 0.05
_ENVELOPE_STEPS = 400


def _envelope(unseen: str) -> dict[str, Any]:
    """Two triangles to train on, then two cycles of an envelope of another shape."""
    time = _STEP * np.arange(2 * _ENVELOPE_STEPS)
    wave, training = np.sin(0.625 * time), np.arange(len(time)) < _ENVELOPE_STEPS
    shapes = {"triangle": np.arcsin(wave) * 2 / np.pi, "sine": wave, "square": np.sign(wave)}
    envelope = 1 + np.where(training, shapes["triangle"], shapes[unseen])
    return {
        "time": time.round(2),
        "part": np.where(training, "train", "test"),
        "signal": (envelope * np.sin(18 * time)).round(5),
        "envelope": envelope.round(5),
    }


def _plant(u: Array) -> dict[str, Any]:
    y = np.zeros(len(u))
    for k in range(1, len(u)):
        y[k] = u[k] ** 3 + y[k - 1] / (1 + y[k - 1] ** 2)
    return {"u": u.round(6), "y": y.round(6)}


def _tone_under_noise() -> dict[str, Any]:
    """The noise reaches the microphone by a path with echoes, which the filter has to find."""
    reference = np.random.default_rng(0).normal(0, 1, 4000)
    noise = np.convolve(reference, [0.3, 1.1, -0.7, 0.4, -0.2])[: len(reference)]
    tone = 0.5 * np.sin(2 * np.pi * np.arange(len(reference)) / 50)
    return {"reference": reference.round(5), "microphone": (tone + noise).round(5)}


_SLOW = made("plant, slow input", lambda: _plant(0.5 * np.sin(0.002 * np.pi * np.arange(2001))))
_RANDOM = made("plant, random input", lambda: _plant(np.random.default_rng(0).uniform(-0.5, 0.5, 2001)))
_TEXTBOOK = Identifier(hidden=4, rate=0.5, passes=1, initialise="textbook", true_slope=(0, 0, 3), horizon=1)
_ONLINE = Identifier(hidden=10, rate=0.3, passes=1, true_slope=(0, 0, 3), horizon=1)
_RAW = Setup(scaling="none", test=0)
_NOISY = made("tone under noise", _tone_under_noise)

EXAMPLES = [
    Example(
        "elman-envelope",
        msg("Elman: detect an envelope"),
        msg(
            "One value of the signal says little about its amplitude, so the context units must remember the last few. "
            "Both runs learn from a triangle wave; the first is tested on a sine, and the second on a square wave."
        ),
        [
            ExampleRun(made(name, columns), Elman(hidden=(20,), epochs=500), Setup(split_by="part"))
            for name, columns in (
                ("sine envelope", lambda: _envelope("sine")),
                ("square envelope", lambda: _envelope("square")),
            )
        ],
    ),
    Example(
        "adaptive-filter",
        msg("Adaptive filter: cancel noise"),
        msg(
            "The microphone hears a tone under loud noise; the reference hears only the noise. The filter learns to "
            "predict the one from the other, and what it cannot predict is the tone. Its taps are the noise's path."
        ),
        [ExampleRun(_NOISY, Filter(delays=(7,), trainer=Lms(rate=0.002), epochs=40))],
        pace=8,
    ),
    Example(
        "identifier-plant",
        msg("Identifier: a plant's sensitivity"),
        msg(
            "A random input drives y(k) = u³ + y(k−1)/(1 + y(k−1)²). Over many passes the rate fades, and on the "
            "Plant page the estimate of ∂y/∂u settles on the true 3u²."
        ),
        [ExampleRun(_RANDOM, Identifier(true_slope=(0, 0, 3)))],
        pace=60,
    ),
    Example(
        "rbf-identification",
        msg("Identifier: close tracking, wrong slope"),
        msg(
            "See the Plant page. Under the slow input the network tracks closely, but only by always relearning, and "
            "its ∂y/∂u is far from the true 3u². The second run's random input excites the plant, and the estimate "
            "takes the true shape. The third has just four units, on the slow input."
        ),
        [ExampleRun(_SLOW, _ONLINE, _RAW), ExampleRun(_RANDOM, _ONLINE, _RAW), ExampleRun(_SLOW, _TEXTBOOK, _RAW)],
        pace=20,
    ),
]
