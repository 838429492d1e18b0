"""Storing patterns, and recalling them from damaged or partial copies."""

from collections.abc import Hashable, Iterator

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Options, Page, Picture
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, texts
from annstudio.core.text import Message, counted, tr
from annstudio.data.coding import Coding
from annstudio.data.dataset import Dataset
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.networks.equal_rows import equal_rows
from annstudio.networks.memory.base import Memory, nearest_pattern
from annstudio.numerics.blocks import row_blocks
from annstudio.training.assessment import Assessment
from annstudio.training.tasks.base import Answers
from annstudio.training.tasks.memory import pictures, scoring
from annstudio.training.tasks.memory.patterns import pattern_codings, pattern_roles
from annstudio.training.tasks.memory.recall_page import recall_page
from annstudio.training.tasks.memory.store import Store
from annstudio.training.tasks.whole_table import WholeTable


class Remembering(WholeTable):
    task = Task.MEMORY
    completes_blanks = True

    def view(self, network: Network) -> Hashable:
        return self.task, isinstance(network, Memory) and network.pairs

    def roles(self, network: Network, table: Table, setup: Setup) -> Roles:
        assert isinstance(network, Memory)
        return pattern_roles(table, setup, network.pairs)

    def plan(self, network: Network, table: Table, setup: Setup, roles: Roles) -> Plan:
        return Plan(codings=pattern_codings(table, setup, roles))

    def answer(self, trained: Trained, table: Table) -> Answers:
        """A memory that recalls both ways runs backwards when it is given answers and no cues."""
        back = Store.of(trained).backwards()
        if back and not any(map(table.find, back.answer.names)) and any(map(table.find, back.cue.names)):
            label = trained.targets.codes[len(back.cue.codes) :]
            trained = Trained(trained.network, back.weights, back.cue, Coding((*back.answer.codes, *label)))
        return super().answer(trained, table)

    def answers(self, trained: Trained, x: Array, outputs: Array) -> Answers:
        store = Store.of(trained)
        cells = outputs[:, : len(store.answer.codes)]
        nearest = nearest_pattern(store.weights, x, cells)
        # All that is said of a row follows from these, so it is worked out once for the rows that share them.
        oddities = np.empty((len(x), 2))
        for rows in row_blocks(*x.shape):
            oddities[rows] = np.column_stack([np.sum(x[rows] == 0, axis=1), np.sum(abs(x[rows]) > 1, axis=1)])
        firsts, sets = equal_rows(cells, nearest[:, None], oddities)
        reached, names, distance = texts([""] * len(firsts)), texts([""] * len(firsts)), np.full(len(firsts), np.nan)
        doubts: dict[str, tuple[Message, list[int]]] = {}
        for at, row in enumerate(firsts.tolist()):
            checkpoint()
            if np.isnan(cells[row]).any():
                continue
            ending = store.ending(x[row], cells[row])
            names[at], distance[at] = str(store.names[ending.nearest]), ending.distance
            reached[at] = tr("spurious") if ending.fault else names[at]
            for doubt in [*_oddities(*map(int, oddities[row])), *filter(None, [ending.fault])]:
                doubts.setdefault(str(doubt), (doubt, []))[1].append(at)
        main = []
        for at, code in enumerate(store.answer.codes):
            checkpoint()
            main.append((code.name, code.decode(cells[:, at : at + 1])))
        members = np.split(np.argsort(sets), np.cumsum(np.bincount(sets))) if doubts else []
        return Answers(
            main,
            [("reached", reached[sets]), ("nearest", names[sets]), ("cells off", distance[sets])],
            # Sorted, so that a row's warnings come in the same order whatever rows stand before it.
            [(np.concatenate([members[at] for at in own]), doubt) for _, (doubt, own) in sorted(doubts.items())],
        )

    def assess(self, trained: Trained, dataset: Dataset) -> Assessment:
        return scoring.assess(Store.of(trained), dataset.problem.rows)

    def live_pictures(self, scene: Scene, portrait: Picture | None) -> list[Picture]:
        return [portrait] if portrait else pictures.live_pictures(Store.of(scene))

    def result_pages(self, scene: Scene, assessment: Assessment) -> list[Page]:
        return self.model_pages(scene, scene.options)

    def model_pages(self, trained: Trained, options: Options) -> list[Page]:
        store = Store.of(trained)
        return [recall_page(store, options), *pictures.other_pages(store)]


def _oddities(unknown: int, beyond: int) -> Iterator[Message]:
    if unknown:
        yield counted(unknown, "{n} cell was unknown", "{n} cells were unknown")
    if beyond:
        yield counted(
            beyond,
            "{n} cell lay outside the patterns' two values, and was taken as the nearer one",
            "{n} cells lay outside the patterns' two values, and were taken as the nearer one",
        )
