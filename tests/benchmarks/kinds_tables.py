"""The tables that kinds.py trains on: noisy, with numbers and categories, and none that the code was tuned to."""

import numpy as np
from paths_tables import mixed_frame

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.networks.base import Task
from annstudio.networks.memory.base import MOST_PATTERNS
from annstudio.networks.stochastic.tsp import MOST_CITIES

GRADES = ["poor", "fair", "good", "fine", "best"]
FLAGS = 24


def plant(rows):
    """Eight numbers with blanks, three categories, and a noisy yield."""
    return mixed_frame(rows).drop(columns=["sample", "time"])


def graded(rows):
    """The same, with the yield as five classes of unequal size."""
    frame = plant(rows)
    amount = frame.pop("yield")
    return frame.assign(grade=np.take(GRADES, np.searchsorted(amount.quantile([0.1, 0.3, 0.6, 0.85]), amount)))


def flags(rows):
    """Six patterns of 0 and 1, with a twentieth of the cells flipped."""
    rng = np.random.default_rng(0)
    cells = rng.integers(2, size=(6, FLAGS))[rng.integers(6, size=rows)] ^ (rng.random((rows, FLAGS)) < 0.05)
    return {f"flag {at}": column for at, column in enumerate(cells.T)}


def demand(rows):
    """Hourly, with a daily and a weekly swing, and noise that lingers."""
    from scipy.signal import lfilter

    steps, noise = np.arange(rows), np.random.default_rng(0).normal(size=(2, rows))
    level = 100 + 20 * np.sin(steps * np.pi / 12) - 8 * (steps // 24 % 7 > 4) + lfilter([2], [1, -0.9], noise[0])
    return {"hour": np.datetime64("1910-01-01T00", "s") + 3600 * steps, "demand": level + noise[1]}


def driven(rows):
    """A second-order plant behind a valve that saturates, with a disturbance and a noisy sensor."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(0)
    valve, load = np.repeat(rng.uniform(-2, 2, rows // 5 + 1), 5)[:rows], rng.normal(size=rows)
    level = lfilter([0, 0.3, 0.1], [1, -1.2, 0.45], np.tanh(valve) + 0.2 * load)
    return {"valve": valve, "load": load, "level": level + 0.05 * rng.normal(size=rows)}


def patterns(rows, network):
    """As many cells as a memory takes, in a short table. In a longer one there are 24, and the patterns repeat."""
    rng = np.random.default_rng(0)
    cells = network.most_cells if rows <= MOST_PATTERNS else FLAGS
    sides = ["cue", "answer"] if network.pairs else ["cue"]
    stored = rng.integers(2, size=(len(sides), cells, rows if rows <= MOST_PATTERNS else 3))
    order = np.arange(rows) % stored.shape[2]
    return {
        f"{side}{at}": cell[order]
        for side, own in zip(sides, stored, strict=True)
        for at, cell in enumerate(own.astype(float))
    }


def damaged(table):
    """With a twentieth of the cells flipped."""
    rng = np.random.default_rng(1)
    return ann.Table({name: abs(table[name] - (rng.random(table.rows) < 0.05)) for name in table})


def cities(rows):
    """The most that are allowed, in place of a short table."""
    return dict(zip("xy", np.random.default_rng(0).random((2, MOST_CITIES if rows <= 100 else rows)), strict=True))


def table_for(network, rows, classes=False):
    if network.task is Task.MEMORY:
        columns = patterns(rows, network)
    elif network.task is Task.SERIES:
        columns = demand(rows) if network.key == "narx" else driven(rows)
    elif network.task is Task.SOLVE:
        columns = cities(rows)
    elif network.key == "art1":
        columns = flags(rows)
    else:
        columns = graded(rows) if classes or network.task is Task.CLASSIFY else plant(rows)
    return as_table(columns)
