import time

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import annstudio as ann
from annstudio.numerics.threads import side_by_side, threads_for


def threads_used(allowed):
    """The most that were at work together."""
    working = set()

    def work(item):
        working.add(item)
        time.sleep(0.005)
        together = len(working)
        working.remove(item)
        return item, together

    with threadpool_limits(allowed), threads_for(0):
        items, counts = zip(*side_by_side(work, range(25), 4), strict=True)
    assert items == tuple(range(25))
    return max(counts)


def test_results_keep_their_order_and_a_limit_on_blas_holds_for_our_threads():
    assert (threads_used(1), threads_used(2)) == (1, 2)


def test_an_error_on_any_thread_reaches_the_caller():
    with threadpool_limits(2), threads_for(0), pytest.raises(ZeroDivisionError):
        list(side_by_side(lambda item: (time.sleep(0.005), 1 / (item - 7)), range(12), 8))


def test_lm_gives_the_same_weights_on_one_thread_and_on_two():
    x = np.random.default_rng(0).uniform(-1, 1, (4, 12_000))
    table, weights = {**dict(zip("abcd", x, strict=True)), "y": np.sin(3 * x[0]) * x[1]}, []
    for allowed in (1, 2):
        with threadpool_limits(allowed):
            weights.append(ann.train(ann.network("bp", hidden=15, trainer="lm", epochs=4), table).model.weights["W1"])
    np.testing.assert_array_equal(*weights)
