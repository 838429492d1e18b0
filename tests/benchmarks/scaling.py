"""Two cores against one, on a sweep of trials of about a second. Run it on an idle machine."""

import sys
import time

import numpy as np

import annstudio as ann
from annstudio.analysis.comparison import compare
from annstudio.analysis.workers import shutdown

GOAL = 1.7


def main():
    x = np.random.default_rng(0).uniform(-1, 1, (8, 3000))
    table = {**{f"x{at}": column for at, column in enumerate(x)}, "y": np.sin(3 * x[:4]).sum(axis=0) + x[4] * x[5]}
    probe = ann.network("bp", hidden=30, trainer="gdm", patience=0, epochs=500)
    pace = compare(probe, table, folds=4, workers=1).contenders[0].seconds
    network = probe.changed({"epochs": round(500 / pace)})

    seconds, errors = [], []
    for count in (1, 2):
        # Starting the pool is part of what a user waits for.
        shutdown()
        began = time.perf_counter()
        standings = compare(network, table, sweep={"hidden": "28:32"}, folds=4, workers=count)
        seconds.append(time.perf_counter() - began)
        errors.append(standings.board["error"])
        print(f"{count} at a time: {seconds[-1]:.1f} s for 20 trials of {standings.contenders[2].seconds:.2f} s")
    gain, same = seconds[0] / seconds[1], np.array_equal(*errors)
    print(f"{gain:.2f} times as fast (goal {GOAL}); {'the same' if same else 'DIFFERENT'} numbers")
    return 0 if gain >= GOAL and same else 1


if __name__ == "__main__":
    sys.exit(main())
