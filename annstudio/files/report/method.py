"""The method as a paragraph, and the settings as tables."""

from collections.abc import Iterator
from math import isclose

import numpy as np

from annstudio.core.settings import declared
from annstudio.core.text import Message, Text, counted, msg, percent
from annstudio.data.coding import CategoryCode, NumberCode
from annstudio.data.partition import part_masks
from annstudio.data.plan import Plan
from annstudio.data.setup import Setup
from annstudio.files.origins import further_from
from annstudio.files.report.kinds import averages_starts, kind_sentences, starting_sentences, value_in_words
from annstudio.files.report.paper import Paper
from annstudio.files.report.subject import Subject
from annstudio.networks.base import Task, Trained
from annstudio.networks.multilayer.committee import Committee
from annstudio.training.result import Result
from annstudio.training.run import STOPPED
from annstudio.training.tasks.series.scoring import Backtested
from annstudio.training.tasks.supervised.scoring import Scored

_WHOLE_TABLE = (Task.MEMORY, Task.SOLVE)


def write_method(paper: Paper, subject: Subject) -> None:
    result, model = subject.result, subject.model
    trained = result.scored if result else model
    paper.heading(msg("Method"))
    learning = [*_training(subject, result), *_testing(result)] if result else []
    paper.paragraph(*_aim(model), *kind_sentences(trained), *_coding(model), *learning, *model.remarks)
    paper.heading(msg("Settings"), 2)
    paper.table(
        [msg("Setting"), msg("Value"), msg("Name in Python")],
        list(_settings(subject, trained)),
        msg("Settings and seed"),
        msg("* Picked automatically. Settings that are not listed have their defaults.")
        if result and result.chosen
        else msg("Settings that are not listed have their defaults."),
    )
    if isinstance(trained.network, Committee):
        seats = trained.network.seats
        total = sum(member.share for member in seats)
        rows: list[list[Text]] = [
            [str(at), member.learner.title, percent(member.share / total), str(member)]
            for at, member in enumerate(seats, 1)
        ]
        paper.table([msg("Member"), msg("Network"), msg("Share"), msg("Settings")], rows, msg("Members"))


def _aim(model: Trained) -> Iterator[Message]:
    task, inputs, targets = model.network.task, model.inputs.names, model.targets.names
    if task is Task.CLUSTER:
        yield msg("The rows were sorted into clusters by {inputs}.", inputs=inputs)
    elif task is Task.SERIES and inputs:
        yield msg(
            "A network was trained to follow {targets} over time, given {inputs}.", targets=targets, inputs=inputs
        )
    elif task is Task.SERIES:
        yield msg("A network was trained to forecast {targets} from past values.", targets=targets)
    elif task is Task.MEMORY:
        yield msg("Each row of the table was stored as a pattern of {n} cells.", n=len(inputs))
    elif task is Task.SOLVE:
        yield msg("Each row of the table is a city, with the coordinates {inputs}.", inputs=inputs)
    else:
        yield msg("A network was trained to predict {targets} from {inputs}.", targets=targets, inputs=inputs)


def _coding(model: Trained) -> Iterator[Message]:
    if model.network.task in _WHOLE_TABLE:
        return
    inputs, targets = (
        [code for code in side.codes if isinstance(code, NumberCode) and code.low < code.high]
        for side in (model.inputs, model.targets)
    )
    if numbers := inputs or targets:
        # A model keeps the scaling's numbers, and not its name.
        if all((code.centre, code.spread) == (0, 1) for code in numbers) and not _span_unit_range(numbers):
            yield msg("The numbers were used without scaling.")
        elif _span_unit_range(numbers) and (not targets or _span_unit_range(targets)):
            yield msg("Numeric columns were scaled to the range −1 to 1, using the training rows alone.")
        elif _span_unit_range(numbers):
            yield msg("Numeric inputs were scaled to −1 to 1 and targets to 0 to 1, using the training rows alone.")
        elif all(code.centre == code.low for code in numbers):
            yield msg("Numeric columns were scaled to the range 0 to 1, using the training rows alone.")
        else:
            yield msg("Numeric columns were standardised to mean 0 and deviation 1, using the training rows alone.")
    if categories := [code.name for code in model.inputs.codes if isinstance(code, CategoryCode)]:
        yield msg("The categories of {names} were coded as inputs of 0 or 1.", names=categories)


def _span_unit_range(codes: list[NumberCode]) -> bool:
    return all(isclose(code.spread, code.high / 2 - code.low / 2) for code in codes)


def _training(subject: Subject, result: Result) -> Iterator[Message]:
    network, parts, outcome = result.scored.network, result.dataset.parts, result.outcome
    if len(parts) > 1:
        yield from _split(result)
    if subject.searched:
        yield msg(
            "The kind of network and its settings were chosen by a search, which compared candidates by "
            "cross-validation on the training rows."
        )
    yield from _beginning(subject, result)
    if isinstance(network, Committee):
        return
    if network.key == "bp":
        yield msg("Error measure: {name}.", name=network.error_name(result.dataset.problem))
    if (starts := int(result.history["start"].max(initial=1))) > 1:
        if averages_starts(network):
            yield msg(
                "{n} starts were made and averaged, leaving out any poor ones. The best is described here.", n=starts
            )
        else:
            yield msg("{n} starts were made, and the best was kept.", n=starts)
    if "validation" in parts and (patience := network.schedule().patience):
        yield msg("Early stopping watched the validation error, with a patience of {n} epochs.", n=patience)
    reason = msg("it was stopped by hand") if outcome.stop.code == STOPPED.code else outcome.stop.reason
    if outcome.epochs == 1:
        yield msg("Training took a single step: {reason}.", reason=reason)
    else:
        yield msg("Training ended after {n} epochs, because {reason}.", n=outcome.epochs, reason=reason)
    if outcome.kept_epoch != outcome.epochs:
        yield msg("The best weights, from epoch {n}, were kept.", n=outcome.kept_epoch)


def _beginning(subject: Subject, result: Result) -> Iterator[Message]:
    before = result.before
    if not before.known:
        yield msg("The weights came from a saved network, whose training is not described here.")
    elif before.start:
        yield msg("The first weights were given, and not drawn at random.")
    elif not before.lessons:
        yield from starting_sentences(result.scored.network)
    if before.lessons:
        methods = [getattr(lesson.network, "trainer", lesson.network).title for lesson in before.lessons]
        yield counted(
            len(methods),
            "The network had already been trained once ({methods}).",
            "The network had already been trained {n} times ({methods}).",
            methods=methods,
        )
    if (earlier := further_from(subject.origin)) is not None:
        yield msg("Training went on from the weights of an earlier run (run {n}).", n=earlier)
    if result.continued:
        yield msg("The settings and epochs given here are those of the last run alone.")


def _split(result: Result) -> Iterator[Message]:
    parts, split = result.dataset.parts, result.split
    words = {"train": msg("{n} for training"), "validation": msg("{n} for validation"), "test": msg("{n} for testing")}
    counts = [Message(words[name].id, {"n": len(part.rows)}) for name, part in parts.items()]
    if result.requested.task is Task.SERIES:
        yield msg("The steps were divided in time order: {counts}.", counts=counts)
    elif any(part.table is not parts["train"].table for part in parts.values()):
        yield msg("The rows were divided as follows, with held-out rows from a second table: {counts}.", counts=counts)
    elif (column := split.get("split_by", "auto")) != "auto":
        yield msg("The rows were divided by the column “{name}”: {counts}.", name=column, counts=counts)
    elif not _drawn(result):
        yield msg("The rows were divided as follows: {counts}.", counts=counts)
    elif split.get("split") == "order":
        yield msg("The rows were divided in the table's order: {counts}.", counts=counts)
    elif split.get("split") == "representative":
        yield msg("The rows were divided by taking a share of each cluster of like rows: {counts}.", counts=counts)
    else:
        yield msg("The rows were divided at random: {counts}.", counts=counts)


def _drawn(result: Result) -> bool:
    """Whether the split's settings give these test rows. A mask from Python leaves no other trace."""
    data, setup = result.dataset, Setup().changed(result.split)
    table, network = data.parts["train"].table, result.requested
    if "test" not in data.parts:
        return False
    usable = np.zeros(table.rows, bool)
    for part in data.parts.values():
        usable[part.rows] = True
    classes = [code.name for code in data.targets.codes if isinstance(code, CategoryCode)]
    masks = part_masks(table, setup, data.roles, Plan(classes, tests=network.task is not Task.CLUSTER), usable)
    return "test" in masks and np.array_equal(np.flatnonzero(masks["test"]), data.parts["test"].rows)


def _testing(result: Result) -> Iterator[Message]:
    assessment = result.assessment
    if isinstance(assessment, Scored | Backtested) and assessment.judged != "test":
        yield msg("No rows were kept for testing, so the scores may flatter the network.")
    elif isinstance(assessment, Backtested):
        yield counted(
            result.model.horizon,
            "Forecasts {n} step ahead were scored on the test steps, beside simple baselines.",
            "Forecasts up to {n} steps ahead were scored on the test steps, beside simple baselines.",
        )
    elif isinstance(assessment, Scored):
        yield msg(
            "The network was scored on the test rows, beside two baselines: a linear model, and a constant answer "
            "(the mean, or the commonest class)."
        )


def _settings(subject: Subject, trained: Trained) -> Iterator[list[Text]]:
    network, chosen = trained.network, subject.result.chosen if subject.result else {}
    yield [msg("Kind of network"), network.title, network.key]
    unusual = network.unusual()
    for name, about, value in network.walk():
        if name != "members" and value is not None and (name in unusual or "." in name or not about.advanced):
            words = value_in_words(about, value)
            yield [about.label, f"{words} *" if name in chosen else words, name]
    seed, own = declared(Setup)["seed"].label, subject.model.split.get("seed", "0")
    yield [seed, own if subject.seed is None else str(subject.seed), "seed"]
    if subject.seed is not None and str(subject.seed) != own:
        yield [msg("Seed of the split"), own, ""]
