"""Cross-validation of candidate networks within the training rows."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Planning
from annstudio.networks.multilayer.bp_effort import affordable

if TYPE_CHECKING:
    from annstudio.networks.multilayer.bp import Bp

_FEWEST_ROWS = 500
_NEGLIGIBLE = 0.005


class Trials:
    """Scores every candidate on the same folds, from the same seed."""

    def __init__(self, problem: Problem, planning: Planning, epochs: int, share: float) -> None:
        """`share` is how many fits on all rows each candidate may cost. Below one, a sample stands in for the rows."""
        self._problem, self._fit, self._epochs = problem, planning.fit, epochs
        folds = 10 if problem.rows < 60 else 5
        fold_of = folds_of(problem, folds, planning.rng)
        order = planning.rng.permutation(problem.rows)
        most = max(_FEWEST_ROWS, int(share * problem.rows))
        self._splits = [
            (order[fold_of[order] != fold][:most], np.flatnonzero(fold_of == fold))
            for fold in range(affordable(share, 1 - 1 / folds, 1, folds))
        ]
        self._known: dict[Bp, Array] = {}

    def error(self, candidate: "Bp") -> float:
        """On rows that it did not learn from, as a share of the error of always guessing the mean."""
        return float(self._row_errors(candidate).mean())

    def beats(self, candidate: "Bp", rival: "Bp", standard_errors: float = 1) -> bool:
        """Whether its lead is more than the luck of a few rows."""
        lead = self._row_errors(rival) - self._row_errors(candidate)
        luck = standard_errors * lead.std() / np.sqrt(len(lead))
        return bool(lead.mean() > max(luck, _NEGLIGIBLE * self.error(rival)))

    def _row_errors(self, candidate: "Bp") -> Array:
        if candidate not in self._known:
            checkpoint(msg("Trying settings on the training rows…"))
            t, heads = self._problem.train.t, self._problem.heads
            size = np.abs if candidate.loss == "absolute" else np.square
            own = size(np.concatenate([self._misses(candidate, *split) for split in self._splits]))
            guessed = size(t - t.mean(axis=0)).mean(axis=0)
            shares = [own[:, head.units].sum(axis=1) / (guessed[head.units].sum() or 1) for head in heads]
            self._known[candidate] = np.mean(shares, axis=0)
        return self._known[candidate]

    def _misses(self, candidate: "Bp", learnt: Indices, held: Indices) -> Array:
        rows, heads = self._problem.train, self._problem.heads
        # Decay is set against the mean error, so the same belief about the weights needs more of it on fewer rows.
        decay = candidate.decay and candidate.decay * len(rows.x) / len(learnt)
        trial = replace(candidate, decay=decay, epochs=self._epochs, restarts=1, goal=0, seconds=None)
        weights = self._fit(trial, Problem(Samples(rows.x[learnt], rows.t[learnt]), None, heads))
        return trial.respond(weights, heads, rows.x[held]) - rows.t[held]


def folds_of(problem: Problem, folds: int, rng: np.random.Generator) -> Indices:
    """Each row's fold, with the classes dealt out evenly."""
    marks = np.einsum("ij,j->i", problem.train.x, rng.standard_normal(problem.inputs))
    # Copies of a row share a fold, or memorising would score well. Where copies are the rule, it is the right answer.
    _, first, copy_of = np.unique(marks, return_index=True, return_inverse=True)
    if len(first) < max(problem.rows / 2, 30):
        first = copy_of = np.arange(problem.rows)
    head = max(problem.heads, key=lambda head: head.classes)
    order = np.lexsort((rng.random(len(first)), head.winners(problem.train.t[first])))
    return (np.argsort(order) % folds)[copy_of]
