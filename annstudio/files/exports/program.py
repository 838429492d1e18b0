"""A whole model as one program, from the user's values to answers in the user's units. Every format prints this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.table import uniquely_named
from annstudio.core.text import Message, msg, percent
from annstudio.data.coding import Code, Coding
from annstudio.files.exports.columns import Answer, as_given, coded, decoded, filled, unknown_levels
from annstudio.files.exports.lowering import Lowering
from annstudio.files.exports.tracing import traced, vector_of
from annstudio.files.exports.vectors import (
    REDUCTIONS,
    Vector,
    apply,
    argument,
    by_rows,
    choose,
    constant,
    in_order,
    join,
    reduce,
)
from annstudio.networks.base import Task
from annstudio.networks.competitive.art1 import Art1
from annstudio.networks.competitive.clusterer import Clusterer
from annstudio.networks.memory.associator import Associator
from annstudio.networks.series.base import SeriesNetwork
from annstudio.numerics.stages import Distance
from annstudio.training.model import Model
from annstudio.training.tasks.cluster.scoring import COLUMN
from annstudio.training.tasks.memory.store import Store

_WILD = 1e100
"""Scaled inputs beyond this would overflow, so they get no answer, like infinity and an unknown category."""
_READ_WHOLE = {"slice", "pick", "dot", "distances", *REDUCTIONS}


@dataclass(frozen=True, eq=False)
class State:
    """What a step function carries from one step to the next."""

    start: Array
    before: Vector
    after: Vector


@dataclass(frozen=True, eq=False)
class Program:
    model: Model
    columns: Sequence[Code]
    """What is given: the inputs, and for a forecaster then the targets, in case they have been measured."""
    given: Vector
    """A number for each column, with NaN for a blank. A category is one of its `level_numbers`."""
    x: Vector
    """The inputs as the network sees them."""
    answers: Sequence[Answer]
    faults: Vector
    """Above 0 where the row gets no answer."""
    state: State | None = None
    rejection: Message | None = None
    """Which rows the kind itself gives no answer to, if there are any."""

    @cached_property
    def results(self) -> list[Vector]:
        return [self.faults, self.out, *([self.state.after] if self.state else [])]

    @cached_property
    def out(self) -> Vector:
        parts = tuple(answer.value for answer in self.answers)
        return Vector("join", len(parts), parts, name="answers", note=msg("The answers, in the table's own units"))

    @cached_property
    def vectors(self) -> list[Vector]:
        return in_order(self.results)

    @cached_property
    def whole(self) -> set[Vector]:
        """The vectors that are used as arrays, and not just element by element."""
        sources = {arg for vector in self.vectors if vector.op in _READ_WHOLE for arg in vector.args}
        return sources | set(self.results[1:])

    @cached_property
    def varying(self) -> set[Vector]:
        """The vectors that differ from row to row."""
        found: set[Vector] = set()
        for vector in self.vectors:
            if vector.op == "argument" or not found.isdisjoint(vector.args):
                found.add(vector)
        return found

    @cached_property
    def steps(self) -> list[Vector]:
        """The vectors that get a line of their own. The others are written out where they are used."""
        uses = Counter(arg for vector in self.vectors for arg in vector.args)

        def stands_alone(vector: Vector) -> bool:
            if vector.op in ("argument", "number", "constant", "slice"):
                return vector.op == "number" and vector in self.whole
            needed = vector in self.whole or vector is self.faults or vector.op in ("join", *REDUCTIONS)
            return needed or uses[vector] > 1 or vector.own_line

        return [vector for vector in self.vectors if stands_alone(vector)]

    @cached_property
    def _naming(self) -> tuple[dict[Vector, str], list[Vector]]:
        names = {vector: vector.name for vector in self.vectors if vector.op == "argument"}
        as_used = (arg for vector in self.vectors for arg in vector.args if arg.op == "constant")
        copies: Counter[str] = Counter()
        distinct: dict[tuple[str, tuple[int, ...], int], Vector] = {}
        for vector in [*dict.fromkeys(as_used), *self.steps]:
            # The steps of a recurrent network share their weights.
            if vector.op == "constant":
                twin = distinct.setdefault((vector.name, vector.values.shape, hash(vector.values.tobytes())), vector)
                if twin is not vector:
                    names[vector] = names[twin]
                    continue
            wanted = vector.name or {"largest": "top", "winner": "best"}.get(vector.op, "part")
            copies[wanted] += 1
            names[vector] = wanted if copies[wanted] == 1 else f"{wanted}_{copies[wanted]}"
        return names, list(distinct.values())

    @property
    def names(self) -> dict[Vector, str]:
        """Of the arguments, constants and steps. None of them comes from the user's text."""
        return self._naming[0]

    @property
    def constants(self) -> list[Vector]:
        return self._naming[1]

    @property
    def weights(self) -> list[Array]:
        return [vector.values for vector in self.vectors if vector.op in ("number", "constant")]

    @cached_property
    def size(self) -> int:
        """How many numbers it holds."""
        return sum(vector.values.size for vector in self.constants) + (self.state.start.size if self.state else 0)


def has_program(model: Model) -> bool:
    return model.network.task not in (Task.MEMORY, Task.SOLVE) or isinstance(model.network, Associator)


def program_of(model: Model) -> Program:
    network, inputs = model.network, model.inputs
    if isinstance(network, SeriesNetwork):
        return _step_function(model, network)
    given = argument("given", len(inputs.codes))
    usual = [as_given(code, code.fill) for code in inputs.codes]
    _, x, faults = _reading(inputs, given, constant("fill", usual, msg("What stands in for a blank"), inputs.names))
    rejection = None
    if isinstance(network, Clusterer):
        answers = _clusters(model, network, x)
        if isinstance(network, Art1):
            faults.append(apply("where", vector_of(network.rejects(traced(x, 1, -1))), 1, 0))
            rejection = msg("A row without any ones belongs to no cluster.")
    elif isinstance(network, Associator):
        *_, state = network.settle(model.weights, traced(x, -1).clip(-1, 1))
        cells = vector_of(state[x.size :]).called("cells", msg("The recalled cells: 1 is on, −1 off and 0 undecided"))
        answers = decoded(Store.of(model).answer, cells)
    else:
        outputs = Lowering().through(model.stages, x).shown_as("y", msg("The scaled answers"))
        answers = decoded(model.targets, outputs, network.gives_probabilities())
        answers += _interval_ends(model, answers)
    return Program(model, inputs.codes, given, x, _as_predict_names_them(answers), _total(faults), rejection=rejection)


def _reading(inputs: Coding, given: Vector, stand_in: Vector) -> tuple[Vector, Vector, list[Vector]]:
    """The inputs with their blanks filled in, the same as the network sees them, and what may be wrong with them."""
    if not inputs.codes:
        return join([]), join([]), []
    values = filled(inputs, given, stand_in).shown_as("filled", msg("Blanks are filled in"))
    x = coded(inputs, values, "x", msg("The inputs, scaled, with categories as 0 or 1"))
    return values, x, [_wild(x), *unknown_levels(inputs, values)]


def _interval_ends(model: Model, answers: Sequence[Answer]) -> list[Answer]:
    ends = []
    for answer in answers:
        if answer.main and model.intervals and (half := model.intervals.half_widths.get(answer.name)) is not None:
            about = msg(
                "Half the width of the {level} interval of “{name}”",
                level=percent(model.intervals.level),
                name=answer.name,
            )
            value, reach = answer.value.called("estimate", answer.name), constant("reach", [float(half)], about)
            ends += [Answer(f"{answer.name} low", value - reach, main=False)]
            ends += [Answer(f"{answer.name} high", value + reach, main=False)]
    return ends


def _clusters(model: Model, network: Clusterer, x: Vector) -> list[Answer]:
    lowering, stages, further = Lowering(), model.stages, []
    winner = lowering.through(stages[:2], x)
    if isinstance(stages[0], Distance):
        # The details go by the nearest unit, so each unit's own centre gives its entry.
        for name, values in network.details(model.weights, stages[0].weights):
            table = constant("detail", values[None], name)
            further.append(Answer(name, by_rows("dot", table, winner), main=False))
    return [Answer(COLUMN, reduce("winner", lowering.through(stages[2:], winner))), *further]


def _step_function(model: Model, network: SeriesNetwork) -> Program:
    """The state holds the last inputs as given, which stand in for blanks, and then the network's own memory."""
    inputs, targets, count = model.inputs, model.targets, len(model.inputs.codes)
    columns = [*inputs.codes, *(targets.codes if model.forecasts else ())]
    if model.forecasts:
        kept = [model.context["x"], model.context["t"]]
        last = [values[0] for values in inputs.decode(kept[0][-1:])]
    else:
        kept, last = [network.at_rest(model.weights, len(inputs.units))], [code.fill for code in inputs.codes]
    start = np.concatenate([[*map(as_given, inputs.codes, last)], *(array.ravel() for array in kept)])
    given, before = argument("given", len(columns)), argument("state", len(start))
    values, x, faults = _reading(inputs, given[:count], before[:count])
    memory = before[count:]
    if model.forecasts:
        steps = len(kept[1])
        past_x, past_t = memory[: kept[0].size], memory[kept[0].size :]
        window = join([past_x, x]).called("window", msg("The scaled inputs of the latest steps, oldest first"))
        y = network.next_by_stages(
            model.weights, traced(window, 1, steps + 1, x.size), traced(past_t, 1, steps, len(targets.codes))
        )
        answers = decoded(targets, vector_of(y).shown_as("y", msg("The scaled forecast")))
        forecast = join(answer.value for answer in answers).called("forecast")
        newest = filled(targets, given[count:], forecast).shown_as("newest", msg("As measured, or else as forecast"))
        t = coded(targets, newest, "t", msg("The same, scaled"), "target_")
        faults.append(_wild(t))
        carried = [window[x.size :], past_t[t.size :], t]
    else:
        y, onward = network.advance(model.weights, traced(memory, 1, memory.size), traced(x, 1, -1))
        answers, carried = decoded(targets, vector_of(y).shown_as("y", msg("The scaled answers"))), [vector_of(onward)]
    parts = tuple(part for part in (values, *carried) if part.size)
    after = Vector("join", len(start), parts, name="following", note=msg("The state for the next step"))
    return Program(model, columns, given, x, answers, _total(faults), State(start, before, after))


def _wild(scaled: Vector) -> Vector:
    return choose("less", reduce("sum", abs(scaled).called("sizes")).called("magnitude"), _WILD, 0, 1)


def _total(faults: Sequence[Vector]) -> Vector:
    total = faults[0] if len(faults) == 1 else reduce("sum", join(faults).called("fault"))
    return total.called("faults", msg("A row with a fault, such as an unknown category, gets no answer"))


def _as_predict_names_them(answers: Sequence[Answer]) -> list[Answer]:
    main, further = ([(one.name, one) for one in answers if one.main is side] for side in (True, False))
    named = uniquely_named([*main, ("warning", None), *further])
    return [replace(answer, name=name) for name, answer in named.items() if answer]
