"""Storing patterns, and recalling them from damaged or partial copies."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Options, Page, Picture
from annstudio.core.table import Table, texts
from annstudio.core.text import Message, counted, tr
from annstudio.data.coding import Coding
from annstudio.data.dataset import Dataset, Plan
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.networks.memory.base import Memory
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
        reached, nearest, distance = texts([""] * len(x)), texts([""] * len(x)), np.full(len(x), np.nan)
        doubts: dict[str, list[int]] = defaultdict(list)
        messages: dict[str, Message] = {}
        for row in np.flatnonzero(~np.isnan(cells).any(axis=1)).tolist():
            ending = store.ending(x[row], cells[row])
            nearest[row], distance[row] = str(store.names[ending.nearest]), ending.distance
            reached[row] = tr("spurious") if ending.fault else nearest[row]
            for doubt in [*_oddities(x[row]), *filter(None, [ending.fault])]:
                messages[text := str(doubt)] = doubt
                doubts[text].append(row)
        return Answers(
            list(zip(store.answer.names, store.answer.decode(cells), strict=True)),
            [("reached", reached), ("nearest", nearest), ("cells off", distance)],
            # Sorted, so that a row's warnings come in the same order whatever rows stand before it.
            [(np.array(doubts[text]), messages[text]) for text in sorted(doubts)],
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


def _oddities(probe: Array) -> Iterator[Message]:
    if unknown := int(np.sum(probe == 0)):
        yield counted(unknown, "{n} cell was unknown", "{n} cells were unknown")
    if beyond := int(np.sum(abs(probe) > 1)):
        yield counted(
            beyond,
            "{n} cell lay outside the patterns' two values, and was taken as the nearer one",
            "{n} cells lay outside the patterns' two values, and were taken as the nearer one",
        )
