"""Which networks each explanation applies to, and why not where it does not."""

from typing import Any

from annstudio.core.errors import DataError
from annstudio.core.text import Message, msg
from annstudio.networks.base import Task
from annstudio.training.model import Model
from annstudio.training.result import Result


def model_of(source: Any) -> Model:
    if not isinstance(source, Model | Result):
        raise DataError(msg("Give a result or a model first, as train and load return them."))
    return source.model if isinstance(source, Result) else source


def require(objection: Message | None) -> None:
    if objection:
        raise DataError(objection)


def against_importance(model: Model) -> Message | None:
    title = model.network.title
    if not model.predicts:
        return msg("{network} solves one table, so it has no inputs and answers to explain.", network=title)
    if model.network.task is Task.MEMORY:
        return msg(
            "{network} recalls whole patterns, and predicts no target from separate inputs. "
            "To see how it answers, paint a probe on the Results tab.",
            network=title,
        )
    if not model.inputs.codes and len(model.targets.codes) == 1:
        return msg("This forecaster uses nothing but its own past, so it has no inputs to rank.")
    return None


def against_what_if(model: Model) -> Message | None:
    if model.forecasts:
        return msg(
            "A forecast depends on the steps before it, not on one row of inputs. "
            "To try other future inputs, change them on the Forecast tab."
        )
    if not model.by_row:
        return msg(
            "Each answer of this network depends on the steps before it, not on one row of inputs. "
            "To try another sequence, give it on the Predict tab."
        )
    return against_importance(model)


def against_best_inputs(model: Model) -> Message | None:
    if model.network.task is Task.CLUSTER:
        return msg("Clusters have no target to aim for. The most typical inputs of each are its centre, under Results.")
    return against_what_if(model)


def against_intervals(model: Model) -> Message | None:
    if model.forecasts:
        return msg("A forecast comes with its own 90% interval, which is measured on past forecasts.")
    if not model.by_row:
        return msg("Steps in time depend on each other, so they cannot be dealt into the folds that intervals need.")
    if model.network.task is Task.CLUSTER:
        return msg("Clusters have no right answer, so there are no errors to make an interval from.")
    if (objection := against_importance(model)) or not all(head.classes for head in model.targets.heads):
        return objection
    if model.network.gives_probabilities():
        return msg("Intervals are for numbers. How sure a class is shows in the probability that each answer carries.")
    return msg("Intervals are for numbers. For the probability of each class, train a BP network or a PNN.")
