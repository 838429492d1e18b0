"""The .ann file: one trained network, with all that it needs to predict."""

import dataclasses
from typing import Any, get_args

import numpy as np

from annstudio.core.errors import FileError
from annstudio.core.table import Table, texts
from annstudio.core.text import msg
from annstudio.data.coding import CategoryCode, Code, Coding, NumberCode
from annstudio.data.series.dataset import clock_from
from annstudio.data.setup import Setup
from annstudio.files.archive import Format, messages_from
from annstudio.files.writing import PathName
from annstudio.networks import kinds
from annstudio.networks.base import Network, Task
from annstudio.training.assessment import Tone, Verdict
from annstudio.training.intervals import Intervals
from annstudio.training.model import Model

NETWORK_FILE = Format("annstudio network", 1, msg("network"))


def save(model: Model, path: PathName) -> None:
    if not isinstance(model, Model):
        raise FileError(msg("Only a model can be saved. Give result.model, then the path."))
    model.require_predicts()
    NETWORK_FILE.write(path, model_content(model))


def load(path: PathName) -> Model:
    return NETWORK_FILE.read(path, model_from)


def network_content(network: Network) -> dict[str, Any]:
    return {"kind": network.key, "settings": network.as_text()}


def network_from(content: dict[str, Any]) -> Network:
    if (kind := kinds().get(content["kind"])) is None:
        raise FileError(msg("This file holds a “{key}” network, which needs a newer ANN Studio.", key=content["kind"]))
    return kind().changed(content["settings"])


def verdict_content(verdict: Verdict) -> dict[str, Any]:
    return {"tone": verdict.tone, "sentences": verdict.sentences}


def verdict_from(content: dict[str, Any]) -> Verdict:
    if content["tone"] not in get_args(Tone):
        raise ValueError("not a verdict")
    return Verdict(content["tone"], messages_from(content["sentences"]))


def model_content(model: Model) -> dict[str, Any]:
    return {
        "network": network_content(model.network),
        "inputs": [_code_content(code) for code in model.inputs.codes],
        "targets": [_code_content(code) for code in model.targets.codes],
        "weights": model.weights,
        "split": model.split,
        "context": model.context,
        "remarks": model.remarks,
        "verdict": verdict_content(model.verdict),
        "intervals": model.intervals and dataclasses.asdict(model.intervals),
    }


def model_from(content: dict[str, Any]) -> Model:
    verdict = verdict_from(content["verdict"])
    inputs, targets = (Coding(tuple(map(_code_from, content[side]))) for side in ("inputs", "targets"))
    weights, split = dict(content["weights"]), dict(content["split"])
    Setup().changed(split)
    intervals = None if content["intervals"] is None else _intervals_from(content["intervals"], targets)
    network = network_from(content["network"])
    context, remarks = dict(content["context"]), messages_from(content["remarks"])
    model = Model(
        network, weights, inputs, targets, split, lambda: verdict, intervals, context=context, remarks=remarks
    )
    if not all(isinstance(array, np.ndarray) and np.isfinite(array).all() for array in weights.values()):
        raise ValueError("weights are not arrays of finite numbers")
    if network.task is Task.SERIES:
        _check_time(model)
    # Answering one row shows that the parts fit together, now and not in the middle of the user's work.
    outputs = model.outputs(np.zeros((1, len(inputs.units))))
    if model.forecasts:
        model.forecast(1, Table({code.name: texts([code.shown(code.fill)]) for code in inputs.codes}))
    if targets.codes and outputs.shape != (1, len(targets.units)):
        raise ValueError("outputs do not match the targets")
    return model


def _check_time(model: Model) -> None:
    clock, counts = clock_from(model.context), [model.horizon, *model.context["seasons"]]
    longest = np.inf if isinstance(clock.step, float) else 2**62
    if not (all(isinstance(name, str) for name in clock.columns) and 0 < clock.step < longest):
        raise ValueError("not a clock")
    if not all(isinstance(steps, int) and steps > 0 for steps in counts):
        raise ValueError("not a horizon and seasons")


def _intervals_from(content: dict[str, Any], targets: Coding) -> Intervals:
    numeric = [code.name for code in targets.codes if isinstance(code, NumberCode)]
    level, half_widths = float(content["level"]), {name: float(content["half_widths"][name]) for name in numeric}
    rows, test_rows = int(content["rows"]), int(content["test_rows"])
    coverage = {name: float(content["coverage"][name]) for name in numeric if test_rows}
    if not (0 < level < 1 and half_widths and all(0 <= half < np.inf for half in half_widths.values())):
        raise ValueError("not intervals")
    if rows < 1 or test_rows < 0 or not all(0 <= share <= 1 for share in coverage.values()):
        raise ValueError("not a test of intervals")
    return Intervals(level, half_widths, rows, coverage, test_rows)


def _code_content(code: Code) -> dict[str, Any]:
    return {"type": "number" if isinstance(code, NumberCode) else "category", **dataclasses.asdict(code)}


def _code_from(content: dict[str, Any]) -> Code:
    name = str(content["name"])
    if content["type"] == "number":
        numbers = {field: float(content[field]) for field in ("centre", "spread", "fill", "low", "high")}
        if not np.isfinite(list(numbers.values())).all():
            raise ValueError("scaling is not finite")
        missing, whole = tuple(map(float, content["missing"])), bool(content["whole"])
        return NumberCode(name, **numbers, date=bool(content["date"]), missing=missing, whole=whole)
    levels, numeric = tuple(map(str, content["levels"])), bool(content["numeric"])
    if content["fill"] not in range(len(levels)) or (numeric and not np.isfinite([*map(float, levels)]).all()):
        raise ValueError("levels do not fit")
    return CategoryCode(name, levels, float(content["fill"]), numeric)
