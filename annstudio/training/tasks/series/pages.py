"""The figures of a series run: the fit in time, the error by horizon, and what pattern is left in the errors."""

from dataclasses import replace

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Bars, Curve, Figure, Layer, Notice, Page, Picture, Plot, Points, Sheet
from annstudio.core.text import Message, msg, number
from annstudio.data.split import PART_NAMES
from annstudio.networks.base import Scene
from annstudio.networks.pictures.fit import target_choice
from annstudio.networks.series.pictures import on_axis, series_of, time_plot
from annstudio.numerics.seasons import autocorrelation
from annstudio.training.assessment import Assessment
from annstudio.training.tasks.series.rolling import Rolling
from annstudio.training.tasks.series.scoring import Backtested, in_units, is_forecaster, series_network
from annstudio.training.tasks.supervised import pages as by_rows
from annstudio.training.tasks.supervised.scoring import Scored

_LIVE_STEPS = 600
_MOST_STEPS = 50_000
_RIVALS = {"last": msg("Last value"), "season": msg("Last season"), "mean": msg("Mean"), "linear": msg("Linear lags")}


def live_fit(scene: Scene) -> Picture:
    """The latest steps that training may see."""
    data = series_of(scene)
    end = len(data.stretch("validation" if "validation" in data.parts else "train").t)
    return Picture(_fit_title(scene), lambda: _fit(scene, max(0, end - _LIVE_STEPS), end))


def result_pages(scene: Scene, assessment: Assessment) -> list[Page]:
    data, target = series_of(scene), target_choice(scene)
    end = len(data.whole.t)
    judged = data.stretch(list(data.parts)[-1])
    in_time = [
        Picture(_fit_title(scene), lambda: _fit(scene, max(0, end - _MOST_STEPS), end)),
        Picture(
            msg("Autocorrelation of the errors"),
            lambda: _autocorrelation(scene, max(judged.first, end - _MOST_STEPS), end),
        ),
    ]
    if isinstance(assessment, Scored):
        scores, *others = by_rows.result_pages(replace(scene, dataset=data.plain), assessment)
        return [scores, Page(msg("In time"), in_time, [target]), *others]
    assert isinstance(assessment, Backtested)
    backtest = [
        Picture(msg("Scores"), lambda: _scores(scene, assessment)),
        Picture(msg("Error by horizon"), lambda: _by_horizon(scene, assessment)),
        Picture(msg("Past forecasts"), lambda: _past_forecasts(scene, assessment), width=4),
    ]
    pages = [Page(msg("Backtest"), backtest, [target]), Page(msg("In time"), in_time, [target])]
    if rolled := assessment.rolling:
        pages.append(
            Page(msg("Rolling"), [Picture(msg("Rolling forecast"), lambda: _rolling(scene, rolled))], [target])
        )
    return pages


def _fit_title(scene: Scene) -> Message:
    return msg("Fit, one step ahead") if is_forecaster(scene) else msg("Fit in time")


def _followed(scene: Scene, first: int, end: int) -> tuple[Array, Array]:
    """The actual and the predicted values of the shown target over these steps."""
    network, whole, target = series_network(scene), series_of(scene).whole, target_choice(scene).value
    # A kind that maps sequences keeps a state, which a run-up of a few hundred steps restores.
    begin = max(0, first - (network.memory(scene.weights) if is_forecaster(scene) else _LIVE_STEPS))
    with np.errstate(over="ignore", invalid="ignore"):
        outputs = in_units(scene, network.follow(scene.weights, whole.x[begin:end], whole.t[begin:end]))
    return _actual(scene, first, end), outputs[first - begin :, target]


def _actual(scene: Scene, first: int, end: int) -> Array:
    return series_of(scene).table[scene.targets.names[target_choice(scene).value]][first:end]


def _over_time(scene: Scene, first: int, end: int, layers: list[Layer]) -> Plot:
    data = series_of(scene)
    actual = Curve(on_axis(data.times[first:end]), _actual(scene, first, end), "faint", msg("actual"))
    return time_plot([actual, *layers], data.clock.name, data.times, scene.targets.names[target_choice(scene).value])


def _fit(scene: Scene, first: int, end: int) -> Plot:
    data, (_, predicted) = series_of(scene), _followed(scene, first, end)
    layers: list[Layer] = []
    for name, part in data.parts.items():
        if (steps := np.arange(max(first, part.rows[0]), min(end, part.rows[-1] + 1))).size:
            layers.append(Curve(on_axis(data.times[steps]), predicted[steps - first], name, PART_NAMES[name]))
    return _over_time(scene, first, end, layers)


def _autocorrelation(scene: Scene, first: int, end: int) -> Figure:
    actual, predicted = _followed(scene, first, end)
    known = np.isfinite(errors := predicted - actual)
    if known.sum() < 8:
        return Notice(msg("There are too few steps to look for a pattern in the errors."))
    most = min(max([24, *series_of(scene).seasons[:1]]) + 6, len(errors) // 2)
    alike = autocorrelation(np.where(known, errors, errors[known].mean()), most)[1:]
    chance, lags = 2 / np.sqrt(known.sum()), np.arange(1, len(alike) + 1)
    ends = np.array([0.5, len(alike) + 0.5])
    layers: list[Layer] = [Curve(ends, np.full(2, side * chance), "ink", style="dashed") for side in (-1, 1)]
    return Plot(
        [Bars(lags, alike, 0.7, list(series_of(scene).parts)[-1]), *layers],
        Axis(msg("lag"), whole=True),
        caption=msg("Bars far past the dashed lines are a pattern that the network has missed."),
    )


def _scores(scene: Scene, tested: Backtested) -> Sheet:
    name = scene.targets.names[target_choice(scene).value]
    rows = {PART_NAMES[part]: own[name] for part, own in tested.scores.items()}
    rows |= {_RIVALS[rival]: own[name] for rival, own in tested.baselines.items()}
    metrics = {"rmse": msg("RMSE"), "mae": msg("MAE"), "mape": msg("MAPE %")}
    return Sheet(
        list(metrics.values()),
        [[number(scores[metric]) for scores in rows.values()] for metric in metrics],
        list(rows),
        caption=msg("Baselines are scored on the same forecasts as “{part}”.", part=PART_NAMES[tested.judged]),
    )


def _by_horizon(scene: Scene, tested: Backtested) -> Plot:
    test, target = tested.backtest, target_choice(scene).value
    steps = np.arange(1, test.actual.shape[1] + 1)
    lines = [
        (name, at + 3, label)
        for at, (name, label) in enumerate(_RIVALS.items())
        if name in test.forecasts and name != "mean"
    ]
    shape = Curve if len(steps) > 1 else Points
    with np.errstate(over="ignore", invalid="ignore"):
        layers: list[Layer] = [
            shape(steps, test.rmse_by_step(name, target), colour, label) for name, colour, label in lines
        ]
        layers.append(shape(steps, test.rmse_by_step("network", target), tested.judged, msg("Network")))
    return Plot(layers, Axis(msg("steps ahead"), whole=True), Axis(msg("RMSE")))


def _past_forecasts(scene: Scene, tested: Backtested) -> Figure:
    """The latest few that do not overlap, each as it was made."""
    data, test, target = series_of(scene), tested.backtest, target_choice(scene).value
    if not test.origins.size:
        return Notice(msg("There are too few steps for a forecast to be checked."))
    horizon, end = test.actual.shape[1], len(data.whole.t)
    shown: list[int] = []
    for at, origin in reversed(list(enumerate(test.origins.tolist()))):
        fits = origin + horizon <= (test.origins[shown[-1]] if shown else end)
        if (fits or (not at and not shown)) and len(shown) < max(8, 120 // horizon):
            shown.append(at)
    steps = test.origins[shown, None] + np.arange(horizon)
    x = np.where(steps < end, on_axis(data.times[np.minimum(steps, end - 1)]), np.nan)
    paths = [
        np.column_stack([values, np.full(len(shown), np.nan)]).ravel()
        for values in (x, test.forecasts["network"][shown, :, target])
    ]
    layers: list[Layer] = [
        Curve(paths[0], paths[1], tested.judged, msg("forecast")),
        Points(x[:, 0], test.forecasts["network"][shown, 0, target], tested.judged, msg("its first step"), size=5),
    ]
    return _over_time(scene, max(0, int(steps.min()) - 2 * horizon), end, layers)


def _rolling(scene: Scene, rolled: Rolling) -> Plot:
    data, target = series_of(scene), target_choice(scene).value
    values, marks = in_units(scene, rolled.outputs)[:, target], np.array(rolled.retrained, int)
    layers: list[Layer] = [
        Curve(on_axis(data.times[rolled.steps]), values, "test", msg("one step ahead")),
        Points(
            on_axis(data.times[marks]), values[marks - rolled.steps[0]], "validation", msg("retrained"), "diamond", 11
        ),
    ]
    return _over_time(scene, int(rolled.steps[0]), int(rolled.steps[-1]) + 1, layers)
