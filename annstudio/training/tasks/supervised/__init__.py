"""Learning to predict targets, as numbers or as classes."""

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.figures import Control, Page, Picture
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.coding import CategoryCode, NumberCode
from annstudio.data.dataset import Dataset
from annstudio.data.partition import open_rows
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles, is_class, last_usable, named, useful_inputs
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.networks.pictures.fit import fit_picture, target_choice
from annstudio.training.assessment import Assessment
from annstudio.training.tasks.base import Answers, Handler
from annstudio.training.tasks.supervised import pages
from annstudio.training.tasks.supervised.scoring import Scored, score


class Supervised(Handler):
    task = Task.SUPERVISED

    def roles(self, network: Network, table: Table, setup: Setup) -> Roles:
        rows = open_rows(table, setup)
        inputs = None if setup.inputs is None else named(table, setup.inputs)
        divider = table.require(setup.split_by) if setup.split_by else None
        notes: list[Message] = []
        if setup.targets is None:
            target, notes = last_usable(table, rows, _others(table, divider, *(inputs or ())))
            targets: tuple[str, ...] = (target,)
        else:
            targets = named(table, setup.targets)
        if inputs is None:
            inputs, left_out = useful_inputs(table, rows, _others(table, divider, *targets))
            notes += left_out
        return Roles(inputs, targets, notes=tuple(notes))

    def plan(self, network: Network, table: Table, setup: Setup, roles: Roles) -> Plan:
        if not roles.targets:
            raise DataError(msg("Choose a target: the column to predict."))
        if not roles.inputs:
            raise DataError(msg("Choose at least one input: a column to predict from."))
        forced = "classify" if self.task is Task.CLASSIFY else None
        if forced and setup.task not in (None, forced):
            raise DataError(
                msg("{network} can only classify. To predict a number, use a BP network.", network=network.title)
            )
        rows = open_rows(table, setup)
        classes = [name for name in roles.targets if is_class(table, name, rows, forced or setup.task)]
        return Plan(classes, reach=network.reach(), tests=True, validates=network.uses_validation(len(rows)))

    def answers(self, trained: Trained, x: Array, outputs: Array) -> Answers:
        targets = trained.targets
        blank = np.isnan(outputs).any(axis=1)
        # An input far past anything seen can overflow, and its row carries a warning already.
        with np.errstate(over="ignore", invalid="ignore"):
            decoded = targets.decode(outputs)
        main, doubts = [], []
        further: list[tuple[str, Array]] = []
        for code, head, values in zip(targets.codes, targets.heads, decoded, strict=True):
            checkpoint()
            values = np.where(blank, np.nan, values)
            if not isinstance(code, CategoryCode):
                main.append((code.name, values))
                if code.low < code.high:
                    doubts.append((code.far_out(values), _far_answer(code)))
                continue
            main.append((code.name, code.column(values)))
            if trained.network.gives_probabilities():
                names = (f"P({code.name}={level})" for level in code.levels)
                further += zip(names, head.shares(outputs).T, strict=True)
        return Answers(main, further, doubts)

    def assess(self, trained: Trained, dataset: Dataset) -> Assessment:
        return score(trained, dataset)

    def live_pictures(self, scene: Scene, portrait: Picture | None) -> list[Picture]:
        return [portrait or fit_picture(scene), pages.live_agreement(scene)]

    def live_controls(self, scene: Scene) -> list[Control]:
        return [target_choice(scene)]

    def result_pages(self, scene: Scene, assessment: Assessment) -> list[Page]:
        assert isinstance(assessment, Scored)
        return pages.result_pages(scene, assessment)


class ClassifyOnly(Supervised):
    task = Task.CLASSIFY


def _far_answer(code: NumberCode) -> Message:
    return msg(
        "the answer is far outside the training range of {name}, {low} to {high}",
        name=code.name,
        low=code.shown(code.low),
        high=code.shown(code.high),
    )


def _others(table: Table, *taken: str | None) -> list[str]:
    spoken_for = set(taken)
    return [name for name in table if name not in spoken_for]
