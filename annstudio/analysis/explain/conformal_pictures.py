"""The intervals against the rows that test them."""

import numpy as np

from annstudio.analysis.explain.conformal import numeric_targets
from annstudio.analysis.explain.target import Target
from annstudio.core.arrays import thinned
from annstudio.core.figures import Axis, Band, Choice, Curve, Options, Page, Picture, Plot, Points
from annstudio.core.text import msg, percent
from annstudio.training.result import Result

_MOST_DRAWN = 1500


def interval_pages(result: Result, options: Options) -> list[Page]:
    targets = numeric_targets(result)
    choice = Choice.of(options, "interval target", msg("Target"), [target.code.name for target in targets])
    part = next(name for name in ("test", "train") if name in result.dataset.parts)
    title = msg("Test rows") if part == "test" else msg("Training rows, which the network has seen")
    picture = Picture(title, lambda: _plot(result, targets[choice.value], part))
    return [Page(msg("How sure"), [picture], [choice])]


def _plot(result: Result, target: Target, part: str) -> Plot:
    assert result.intervals
    rows, name = result.dataset.parts[part], target.code.name
    rows = rows.take(thinned(len(rows.rows), _MOST_DRAWN))
    answers, actual, half = target.values(rows.x), rows.actual[target.position], result.intervals.half_widths[name]
    inside, ends = abs(answers - actual) <= half, np.array([answers.min(), answers.max()])
    layers = (
        Band(ends, ends - half, ends + half, 0, msg("{level} interval", level=percent(result.intervals.level))),
        Curve(ends, ends, 0, style="dashed"),
        Points(answers[inside], actual[inside], part, msg("Inside")),
        Points(answers[~inside], actual[~inside], "bad", msg("Outside"), "cross", 9),
    )
    caption = msg("The width is the same for every row, so it holds on average, and only for rows like these.")
    return Plot(
        layers, Axis(msg("Predicted {name}", name=name)), Axis(msg("Actual {name}", name=name)), caption=caption
    )
