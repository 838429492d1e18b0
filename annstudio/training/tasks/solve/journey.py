"""The cities of a table, with what a matrix of neurons says about their order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.table import Table, cell_text
from annstudio.core.text import msg, percent
from annstudio.data.dataset import Dataset
from annstudio.networks.stochastic.tours import best_by_two_opt, distances_between, tour_length
from annstudio.networks.stochastic.tsp import tour_in
from annstudio.training.assessment import Assessment, Tone, Verdict

_CLOSE = 0.05


@dataclass(frozen=True, eq=False)
class Journey:
    dataset: Dataset
    neurons: Array
    """Cities x stops."""

    @property
    def places(self) -> Array:
        return self.dataset.problem.train.x

    @cached_property
    def distances(self) -> Array:
        return distances_between(self.places)

    @cached_property
    def names(self) -> list[str]:
        part, label = self.dataset.parts["train"], self.dataset.roles.label
        return [(cell_text(part.table[label][row]) if label else "") or str(row + 1) for row in part.rows]

    @cached_property
    def tour(self) -> Indices | None:
        return tour_in(self.neurons)

    def table(self, tour: Indices) -> Table:
        part = self.dataset.parts["train"]
        return part.table.take(part.rows[tour])

    def assessment(self) -> Assessment:
        if (tour := self.tour) is None:
            sentence = msg(
                "There is no valid tour yet: the neurons do not visit each city exactly once. "
                "Let it run to the end; if it did, give it more starts or a lower distance weight."
            )
            return Assessment({"train": {}}, Verdict("bad", (sentence,)), None, msg("no valid tour"))
        length = tour_length(self.distances, tour)
        rival = tour_length(self.distances, best_by_two_opt(self.distances, tour))
        excess = float(np.round(length / rival - 1, 9))
        sentences = [
            msg(
                "A valid tour of all {n} cities, of length {length}, in straight lines over {axes}.",
                n=len(tour),
                length=length,
                axes=self.dataset.inputs.names,
            ),
            msg("That is {share} longer than a conventional search (2-opt) finds.", share=percent(max(excess, 0.001)))
            if excess > 0
            else msg("A conventional search (2-opt) finds none shorter."),
        ]
        tone: Tone = "good" if excess <= _CLOSE else "mixed"
        if tone == "mixed":
            sentences.append(msg("More starts or more epochs may shorten it."))
        scores = {"train": {"tour": {"length": length, "excess": excess}}}
        headline = msg("length {length}", length=length)
        return Assessment(scores, Verdict(tone, tuple(sentences)), None, headline, table=self.table(tour))
