"""Error measures. Each takes the output layer's net input and gives the summed error and its slope dE/dn."""

from collections.abc import Callable

import numpy as np

from annstudio.core.arrays import Array
from annstudio.numerics.transfer import Transfer

Loss = Callable[[Transfer, Array, Array], tuple[float, Array]]


def squared(transfer: Transfer, net: Array, t: Array) -> tuple[float, Array]:
    assert transfer.back is not None
    output = transfer.apply(net)
    miss = output - t
    return float(np.vdot(miss, miss)), transfer.back(miss + miss, net, output)


def absolute(transfer: Transfer, net: Array, t: Array) -> tuple[float, Array]:
    assert transfer.back is not None
    output = transfer.apply(net)
    miss = output - t
    sign = np.sign(miss)
    return float(np.vdot(miss, sign)), transfer.back(sign, net, output)


def cross_entropy(transfer: Transfer, net: Array, t: Array) -> tuple[float, Array]:
    """−Σ t ln a for softmax, and −Σ [t ln a + (1−t) ln(1−a)] for logsig. Either way the slope is a − t."""
    if transfer.key == "logsig":
        return float(np.logaddexp(0, net).sum() - np.vdot(t, net)), transfer.apply(net) - t
    shifted = net - net.max(axis=0)
    powers, t = np.exp(shifted), np.ascontiguousarray(t)
    # Σt is 1 for classes, but numeric targets under a softmax need not add up.
    total, mass = powers.sum(axis=0), t.sum(axis=0)
    powers *= mass / total
    powers -= t
    return float(np.log(total) @ mass - np.vdot(t, shifted)), powers
