"""What a search may try. A recipe becomes a network once the rows and the effort, in rough seconds, are known."""

from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

from annstudio.core.text import Text, msg
from annstudio.data.dataset import Problem
from annstudio.networks import network
from annstudio.networks.multilayer.bp import Bp
from annstudio.networks.multilayer.bp_effort import affordable, epoch_effort
from annstudio.networks.multilayer.committee_inputs import knots_of, logarithm_of
from annstudio.networks.multilayer.committee_members import Member
from annstudio.numerics.layers import Layers
from annstudio.numerics.trainers import Adam, Br, Lbfgs

_BR = Br(min_gradient=1e-10, warm_up=10, mu_decrease=0.5, mu_increase=2, by_evidence=True)
_EPOCHS = {"br": (50, 150), "lbfgs": (60, 800), "adam": (1, 600)}
"""The fewest that are worth running, and the most that pay."""
_LAST_RATE = 0.03
"""Adam's rate in its last epoch, as a share of the first."""
_MOST_LAYERS = 5
_FEW_ROWS = 300
_MOST_ROWS_TO_GROW = 200
_RAMPS, _MOST_RAMPS = 16, 64
_MOST_RAMP_CELLS = 2e7
_ramp_counts: WeakKeyDictionary[Problem, dict[int, int]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Designed:
    """A kind that settles its own size or spread, and gives about the same from any seed."""

    key: str
    logarithms: bool = False
    fickleness = 0.0

    @property
    def name(self) -> Text:
        return _named(network(self.key).title, self.logarithms)

    def member(self, problem: Problem, effort: float) -> Member:
        settings: dict[str, str] = {}
        if self.key == "rbf" and problem.rows > _MOST_ROWS_TO_GROW:
            settings["design"] = "kmeans"
        if self.key == "gmdh":
            # A polynomial of higher degree can pass every fold, and still be wild on one new row in a thousand.
            settings["epochs"] = "2"
        return Member(network=network(self.key, **settings), logarithms=self.logarithms)

    def neighbours(self) -> list["Recipe"]:
        return []


@dataclass(frozen=True)
class Layered:
    """A BP network."""

    method: Literal["br", "lbfgs", "adam"]
    hidden: tuple[int, ...]
    transfer: str = "tansig"
    strength: float = 0.0
    """The decay against the summed error, which suits any number of rows. `br` finds its own."""
    relevance: bool = False
    logarithms: bool = False
    ramps: int = 0

    @property
    def name(self) -> Text:
        facts = {"hidden": "-".join(map(str, self.hidden)), "transfer": self.transfer, "trainer": self.method}
        name = msg("BP {hidden} {transfer}, {trainer}", **facts)
        if self.strength:
            name = msg("{name}, decay ×{strength}", name=name, strength=self.strength)
        if self.relevance:
            name = msg("{name}, decay for each input", name=name)
        if self.ramps:
            name = msg("{name}, {n} ramps", name=name, n=self.ramps)
        return _named(name, self.logarithms)

    @property
    def fickleness(self) -> float:
        """The share of its error that more starts and all the rows typically remove, where it fits its rows exactly."""
        return 0.45 if self.method == "br" else 0.15

    def _inputs(self, problem: Problem) -> int:
        if not self.ramps:
            return problem.inputs
        counts = _ramp_counts.setdefault(problem, {})
        if self.ramps not in counts:
            counts[self.ramps] = knots_of(problem.train.x, self.ramps).shape[1]
        return counts[self.ramps]

    def _layers(self, problem: Problem) -> Layers:
        return Bp(hidden=self.hidden).layers(self._inputs(problem), problem.heads)

    def too_large(self, problem: Problem) -> bool:
        return self.ramps * problem.inputs * max(problem.rows, problem.inputs) > _MOST_RAMP_CELLS

    def epoch_effort(self, problem: Problem) -> float:
        layers = self._layers(problem)
        # That estimate is for tansig, which costs more than the poslin that Adam mostly gets here.
        return epoch_effort(layers, self._trainer(problem.rows, 1), problem.rows) * (
            0.7 if self.method == "adam" else 1
        )

    def too_flexible(self, problem: Problem) -> bool:
        """On few rows, `br` lets a deep or very wide network fit the noise, and the folds may not show it."""
        weights = self._layers(problem).count
        large = len(self.hidden) > 1 or (self.hidden[0] > 8 and weights > problem.rows)
        return self.method == "br" and large and problem.rows < _FEW_ROWS

    def least_effort(self, problem: Problem) -> float:
        return _EPOCHS[self.method][0] * self.epoch_effort(problem)

    def member(self, problem: Problem, effort: float) -> Member:
        epochs = affordable(effort, self.epoch_effort(problem), *_EPOCHS[self.method])
        # Numbers that vary little have small errors, and need a decay to match.
        scale = 1.0 if problem.classifies else 4 * float(problem.train.t.var(axis=0).mean())
        # Nguyen-Widrow's large weights saturate large networks, and hide from `br` which inputs matter.
        tiled = {"br": not self.relevance, "lbfgs": self._inputs(problem) <= 3, "adam": False}[self.method]
        built = Bp(
            hidden=self.hidden,
            transfer=self.transfer,
            trainer=self._trainer(problem.rows, epochs),
            epochs=epochs,
            decay=float(f"{self.strength * scale / (problem.rows * len(problem.heads)):.2g}") or None,
            initialise=None if tiled else "glorot",
            balance=True,
            # With no validation rows to set aside, every candidate learns from the same rows.
            patience=0,
            tolerance=None if self.method == "adam" else 1e-3,
        )
        return Member(network=built, logarithms=self.logarithms, ramps=self.ramps)

    def _trainer(self, rows: int, epochs: int) -> Adam | Br | Lbfgs:
        if self.method == "adam":
            batch = 32 if rows < 200 else 64 if rows < 3000 else 128 if rows < 50_000 else 512
            return Adam(rate=0.007, batch=batch, fade=round(_LAST_RATE ** (1 / epochs), 6))
        return replace(_BR, relevance=self.relevance) if self.method == "br" else Lbfgs()

    def neighbours(self) -> list["Recipe"]:
        """The recipes that are one step away, the most promising first."""
        hidden, near = self.hidden, []
        if self.method == "br":
            near.append(replace(self, relevance=not self.relevance))
        else:
            near += [replace(self, strength=float(f"{self.strength * by:.1g}")) for by in (3, 1 / 3)]
        near += [replace(self, hidden=tuple(max(1, round(units * by)) for units in hidden)) for by in (1.5, 0.6)]
        if self.ramps:
            near += [replace(self, ramps=n) for n in (2 * self.ramps, self.ramps // 2) if 2 <= n <= _MOST_RAMPS]
        if len(hidden) < _MOST_LAYERS:
            near.append(replace(self, hidden=(*hidden, hidden[-1])))
        if len(hidden) > 1:
            near.append(replace(self, hidden=hidden[:-1]))
        other = "tansig" if self.transfer != "tansig" else "logsig" if self.method == "br" else "poslin"
        return [*near, replace(self, transfer=other)]


Recipe = Designed | Layered


def opening(problem: Problem, sampled: bool) -> list[Recipe]:
    """A spread of recipes, the likeliest first. Where trials see only a sample, just those that scale to all rows."""
    wide = max(affordable(8000, problem.inputs, 8, 32), min(3 * problem.outputs, 64))
    averaging = Designed("pnn" if all(head.classes for head in problem.heads) else "grnn")
    recipes: list[Recipe]
    if problem.classifies:
        recipes = [
            Layered("lbfgs", (wide,), strength=0.3),
            Layered("adam", (64, 64), "poslin", 0.1),
            Layered("lbfgs", (wide,), strength=2),
            Layered("adam", (64, 64), "poslin", 0.3, ramps=_RAMPS // 2),
            Layered("lbfgs", (wide,), strength=0.03),
            averaging,
            Layered("lbfgs", (max(4, problem.outputs),), strength=0.5),
            Layered("adam", (128,), "poslin", 0.5),
            Layered("adam", (64, 64, 64), "poslin", 0.01),
            Layered("lbfgs", (wide, wide // 2), strength=0.1),
            Designed("rbf"),
        ]
    else:
        units = affordable(330, problem.inputs + problem.outputs + 1, 8, min(20, max(8, problem.rows // 8)))
        recipes = [
            Layered("br", (units,)),
            Layered("adam", (64, 64), "poslin", 0.1, ramps=_RAMPS),
            Layered("adam", (128, 128), "poslin", 0.04),
            Layered("lbfgs", (32,), strength=0.01, ramps=_RAMPS),
            Layered("br", (units * 3 // 5,) * 2),
            Layered("br", (units,), relevance=True),
            Layered("adam", (64, 64), "poslin", 0.5, ramps=2 * _RAMPS),
            Layered("adam", (64, 64), "poslin", 0.02),
            Layered("br", (units,), "logsig", relevance=True),
            Layered("br", (5,), relevance=problem.inputs > 1),
            averaging,
            Layered("lbfgs", (wide,), strength=1),
            Layered("br", (2,)),
            Layered("adam", (32, 32, 32), "poslin", 1),
            Designed("rbf"),
            Designed("gmdh"),
        ]
    if sampled:
        recipes = [Layered("adam", (64, 32), strength=0.1), *(one for one in recipes if isinstance(one, Layered))]
    recipes = [Designed("linear"), *recipes]
    if not is_skewed(problem):
        return recipes
    plain = next(one for one in recipes if isinstance(one, Layered) and one.method == "adam" and not one.ramps)
    return [recipes[0], *map(turned, (*recipes[1:], recipes[0])), plain]


def turned(recipe: Recipe) -> Recipe:
    """With logarithms if it had none, and the other way round. Ramps have no use for them."""
    return recipe if isinstance(recipe, Layered) and recipe.ramps else replace(recipe, logarithms=not recipe.logarithms)


def is_skewed(problem: Problem) -> bool:
    return bool(logarithm_of(problem.train.x).columns.size)


def _named(name: Text, logarithms: bool) -> Text:
    return msg("{name}, logarithms", name=name) if logarithms else name
