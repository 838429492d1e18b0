"""From the network that was scored to the one that is used: refitted on all rows, with what it needs to carry on."""

from dataclasses import replace

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.series.dataset import SeriesDataset, inputs_after
from annstudio.networks.base import Trained
from annstudio.training.assessment import Assessment
from annstudio.training.run import DIVERGED, STOPPED, Outcome, Run
from annstudio.training.tasks.series.backtest import Backtest
from annstudio.training.tasks.series.scoring import Backtested, series_network

COVERAGE = 0.9
_NORMAL_REACH = 1.645


def delivered(trained: Trained, data: SeriesDataset, outcome: Outcome, assessment: Assessment) -> Trained:
    if not isinstance(assessment, Backtested):
        return replace(trained, context=data.context)
    network, weights, whole, remarks = series_network(trained), trained.weights, data.whole, []
    if len(data.parts) > 1 and outcome.stop.code not in (STOPPED.code, DIVERGED.code):
        checkpoint(msg("Refitting on all rows…"))
        again = network.for_refit(outcome.kept_epoch) if "validation" in data.parts else network
        refit = Run(again, replace(data.problem, train=whole, validation=None), 0).train()
        if refit.stop.code != DIVERGED.code:
            weights, remarks = refit.weights, [msg("It was then refitted on all rows, to forecast from the latest.")]
    end, memory = len(whole.t), network.memory(weights)
    context = {
        **data.context,
        "last": float(data.clock.ticks(data.times[end - 1 : end])[0]),
        "x": whole.x[end - memory :],
        "t": whole.t[end - memory :],
        "ahead": inputs_after(data.table, end, trained.inputs),
        "reach": np.column_stack([_reach(assessment.backtest, at) for at in range(whole.t.shape[1])]),
        # A series that has never been negative is most likely a count or an amount.
        "floor": np.array([0 if np.nanmin(data.table[name]) >= 0 else -np.inf for name in trained.targets.names]),
        "level": network.errs_in_proportion(weights) * _tested_level(assessment.backtest),
        "tested": assessment.judged != "train",
    }
    return replace(trained, weights=weights, context=context, remarks=tuple(remarks))


def _reach(test: Backtest, target: int) -> Array:
    """Half the width of the interval at each step ahead. It never narrows with distance."""
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        typical = np.fmax.accumulate(test.rmse_by_step("network", target))
        ratios = abs(test.errors("network", target)) / typical
    ratios = ratios[np.isfinite(ratios)]
    # Overlapping forecasts share their errors, so few are independent. Student's t allows for that, in two terms.
    independent = np.maximum(len(test.origins) / np.sqrt(np.arange(1, len(typical) + 1)) / 2, 2)
    student = _NORMAL_REACH + 1.52 / independent + 1.42 / independent**2
    return typical * np.maximum(np.quantile(ratios, COVERAGE) if ratios.size else 0, student)


@np.errstate(over="ignore")
def _tested_level(test: Backtest) -> Array:
    known = np.isfinite(test.actual[:, :, 0])
    return np.sqrt(np.square(test.actual[known]).sum(axis=0) / max(known.sum(), 1))
