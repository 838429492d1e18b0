"""The figures of a supervised run: scores, agreement with the truth, errors, and the answers row by row."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Bars, Choice, Curve, Figure, Layer, Notice, Page, Picture, Plot, Points, Sheet
from annstudio.core.text import Text, counted, msg, number, percent
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.dataset import Part
from annstudio.data.split import PART_NAMES
from annstudio.networks.base import Scene
from annstudio.networks.pictures.fit import target_choice
from annstudio.networks.pictures.plane import axis_of
from annstudio.networks.pictures.structure import weights_page
from annstudio.numerics import metrics
from annstudio.training.tasks.supervised.scoring import Scored, class_numbers

_METRICS = {
    "rmse": msg("RMSE"),
    "mae": msg("MAE"),
    "mape": msg("MAPE %"),
    "r": msg("R"),
    "r2": msg("R²"),
    "accuracy": msg("Accuracy"),
    "precision": msg("Precision"),
    "recall": msg("Recall##of a class"),
    "f1": msg("F1"),
}


@dataclass(frozen=True, eq=False)
class Compared:
    """One target on one part: what happened, and what the network said."""

    scene: Scene
    name: str
    part: Part
    outputs: Array

    @property
    def target(self) -> int:
        return target_choice(self.scene).value

    @property
    def code(self) -> Code:
        return self.scene.targets.codes[self.target]

    @property
    def actual(self) -> Array:
        return self.part.actual[self.target]

    @property
    def predicted(self) -> Array:
        return self.code.decode(self.outputs[:, self.scene.targets.heads[self.target].units])

    @property
    def row_axis(self) -> tuple[Array, Axis]:
        return np.arange(1, len(self.actual) + 1), Axis(
            msg("{part} rows, in order", part=PART_NAMES[self.name]), whole=True
        )


def live_agreement(scene: Scene) -> Picture:
    """Test rows are left out of the live view: they are for the verdict."""
    parts = {name: part for name, part in scene.dataset.drawn.items() if name != "test"}

    def compared(name: str) -> Compared:
        return Compared(scene, name, parts[name], scene.outputs(parts[name].x))

    if isinstance(code := scene.targets.codes[target_choice(scene).value], CategoryCode):
        return Picture(msg("Confusion on training rows"), lambda: _confusion(compared("train"), code), printed=False)
    return Picture(msg("Predicted against actual"), lambda: _agreement([compared(name) for name in parts]))


def result_pages(scene: Scene, scored: Scored) -> list[Page]:
    parts = {name: Compared(scene, name, part, scored.outputs[name]) for name, part in scene.dataset.parts.items()}
    names = list(parts)
    rows = Choice.of(
        scene.options, "part", msg("Rows##which part"), [PART_NAMES[name] for name in names], names.index(scored.judged)
    )
    one, target = parts[names[rows.value]], target_choice(scene)
    scores = Picture(msg("Scores"), lambda: _scores(parts, scored))
    by_row = Picture(msg("Actual and predicted, by row"), lambda: _by_row(one))
    if isinstance(code := one.code, CategoryCode):
        overview = [
            scores,
            Picture(msg("Confusion matrix"), lambda: _confusion(one, code)),
            Picture(msg("By class"), lambda: _by_class(one, code)),
            Picture(msg("ROC curves"), lambda: _roc(one, code)),
        ]
        pages = [Page(msg("Scores"), overview, [target, rows])]
    else:
        agreement = Picture(msg("Predicted against actual"), lambda: _agreement(list(parts.values())))
        errors = [
            by_row,
            Picture(msg("Error, by row"), lambda: _errors(one), printed=False),
            Picture(msg("Histogram of errors"), lambda: _histogram(one)),
            Picture(msg("Percentage error"), lambda: _percentages(one), printed=False),
        ]
        pages = [Page(msg("Scores"), [scores, agreement], [target]), Page(msg("Errors"), errors, [target, rows])]
    weights = [weights_page(scene, scene.options)] if scene.stages else []
    listing = [Picture(msg("Answers"), lambda: _answers(one)), *([by_row] if isinstance(code, CategoryCode) else [])]
    return [*pages, Page(msg("Answers"), listing, [target, rows], printed=False), *weights]


def _scores(parts: Mapping[str, Compared], scored: Scored) -> Sheet:
    judged = parts[scored.judged]
    classes = isinstance(judged.code, CategoryCode)
    rivals = {"linear": msg("Linear##baseline"), "guess": msg("Commonest") if classes else msg("Mean")}
    columns = [scored.scores[name][judged.code.name] for name in parts]
    columns += [scored.baselines[judged.target][name] for name in rivals]
    counts = [len(one.actual) for one in parts.values()] + [len(judged.actual)] * len(rivals)
    shown = [metric for metric in _METRICS if metric in columns[0]]
    caption = msg("The last two are baselines, scored on the same rows as “{part}”.", part=PART_NAMES[scored.judged])
    if not classes and (zeros := sum(int(np.sum(one.actual == 0)) for one in parts.values())):
        caption = counted(
            zeros,
            "{first} MAPE leaves out {n} row whose target is 0.",
            "{first} MAPE leaves out {n} rows whose target is 0.",
            first=caption,
        )
    spell = percent if classes else number
    return Sheet(
        [*(PART_NAMES[name] for name in parts), *rivals.values()],
        [
            [f"{count:,}", *(spell(column[metric]) for metric in shown)]
            for count, column in zip(counts, columns, strict=True)
        ],
        [msg("Rows"), *(_METRICS[metric] for metric in shown)],
        caption=caption,
    )


def _agreement(parts: list[Compared]) -> Plot:
    layers: list[Layer] = []
    for one in parts:
        layers.append(Points(one.actual, one.predicted, one.name, PART_NAMES[one.name]))
    ends = np.array([min(one.actual.min() for one in parts), max(one.actual.max() for one in parts)])
    name = parts[0].code.name
    layers.append(Curve(ends, ends, "ink", style="dashed"))
    return Plot(layers, Axis(msg("actual {name}", name=name)), Axis(msg("predicted")))


def _by_row(one: Compared) -> Plot:
    rows, axis = one.row_axis
    layers: list[Layer] = [
        Points(rows, one.actual, "ink", msg("actual"), "ring"),
        Points(rows, one.predicted, one.name, msg("predicted")),
    ]
    if len(rows) <= 200 and not isinstance(one.code, CategoryCode):
        layers.insert(0, Curve(rows, one.predicted, one.name, style="faint"))
    return Plot(layers, axis, axis_of(one.code))


def _stems(one: Compared, values: Array, label: Text, caption: Text) -> Plot:
    rows, axis = one.row_axis
    layer = Bars(rows, values, 0.8, one.name) if len(rows) <= 400 else Curve(rows, values, one.name)
    return Plot([layer], axis, Axis(label), caption=caption)


def _errors(one: Compared) -> Plot:
    errors = one.predicted - one.actual
    return _stems(one, errors, msg("predicted − actual"), msg("Summed absolute error: {sum}", sum=abs(errors).sum()))


def _percentages(one: Compared) -> Figure:
    if not (nonzero := one.actual != 0).any():
        return Notice(msg("Every actual value is 0, so there is no percentage error."))
    shares = 100 * (one.predicted - one.actual) / np.where(nonzero, abs(one.actual), np.nan)
    return _stems(
        one, shares, msg("% of actual"), "" if nonzero.all() else msg("Rows whose actual value is 0 are left out.")
    )


def _histogram(one: Compared) -> Plot:
    errors = one.predicted - one.actual
    errors = errors[np.isfinite(errors)]
    reach = float(abs(errors).max(initial=0)) or 1.0
    counts, edges = np.histogram(errors / reach, int(np.clip(2 * np.sqrt(len(errors)), 7, 41)) | 1, (-1, 1))
    bars = Bars(reach * (edges[1:] + edges[:-1]) / 2, counts, 0.9 * reach * (edges[1] - edges[0]), one.name)
    return Plot([bars], Axis(msg("predicted − actual")), Axis(msg("rows"), whole=True))


def _counts(one: Compared, code: CategoryCode) -> tuple[Array, list[Text]]:
    """The confusion counts and the class names, with one more class if some rows have one that training lacked."""
    names: list[Text] = [*code.levels, *([msg("(unseen)")] if np.isinf(one.actual).any() else [])]
    return metrics.confusion(class_numbers(code, one.actual), one.predicted.astype(np.intp), len(names)), names


def _confusion(one: Compared, code: CategoryCode) -> Sheet:
    counts, names = _counts(one, code)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shading = np.sqrt(shares) * (2 * np.eye(len(names)) - 1)
    return Sheet(
        names, list(counts.T), names, shading, caption=msg("Rows are actual classes, columns are predicted ones.")
    )


def _by_class(one: Compared, code: CategoryCode) -> Sheet:
    counts, names = _counts(one, code)
    scores = metrics.per_class_scores(counts)
    columns = [counts.sum(axis=1), *([percent(share) for share in column] for column in scores.values())]
    return Sheet([msg("Rows"), *(_METRICS[name] for name in scores)], columns, names)


def _roc(one: Compared, code: CategoryCode) -> Figure:
    shares = one.scene.targets.heads[one.target].shares(one.outputs)
    curves = []
    for position in range(len(code.levels)) if len(code.levels) > 2 else [1]:
        if 0 < (positive := one.actual == position).sum() < len(positive):
            false_rate, true_rate, area = metrics.roc(positive, shares[:, position])
            label = msg("{name} (AUC {area})", name=code.levels[position], area=round(area, 3))
            curves.append(Curve(false_rate, true_rate, position, label))
    if not curves:
        return Notice(msg("These rows hold only one class, so there is no ROC curve."))
    chance = Curve(np.array([0, 1]), np.array([0, 1]), "faint", style="dashed")
    return Plot([chance, *curves], Axis(msg("false positive rate")), Axis(msg("true positive rate")))


def _answers(one: Compared) -> Sheet:
    rows, code = one.part.rows, one.code
    headers: list[Text] = [msg("row"), msg("actual"), msg("predicted")]
    if not isinstance(code, CategoryCode):
        return Sheet(
            [*headers, msg("error")], [rows + 1, one.actual, one.predicted, one.predicted - one.actual], digits=6
        )
    shading = np.zeros((len(rows), 3), np.float32)
    shading[one.actual != one.predicted, 2] = -0.6
    actual = one.part.table[one.part.table.require(code.name)][rows]
    return Sheet(headers, [rows + 1, actual, code.column(one.predicted)], shading=shading)
