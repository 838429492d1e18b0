"""A stand-in for an array, which writes down what a kind's own numpy code does to it."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from annstudio.core.arrays import Array
from annstudio.core.text import msg
from annstudio.files.exports.lowering import Lowering
from annstudio.files.exports.vectors import ELEMENTWISE, Vector, apply, by_rows, choose, constant, join, number, reduce
from annstudio.numerics.stages import Stage, StandIn


class Traced(NDArrayOperatorsMixin, StandIn):
    """The elements of `source` at `places`, which has the array's shape. It stands for a batch of one row."""

    def __init__(self, source: Vector, places: Array) -> None:
        self.source, self.places, self.shape = source, places, places.shape

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, where: Any) -> "Traced":
        return Traced(self.source, self.places[where])

    def reshape(self, *shape: int) -> "Traced":
        return Traced(self.source, self.places.reshape(shape))

    def clip(self, min: Any = None, max: Any = None) -> Array:
        raised = cast(Array, self) if min is None else _elementwise("maximum", self, min)
        return raised if max is None else np.minimum(raised, max)

    def max(self, axis: int) -> Array:
        return traced(reduce("largest", vector_of(self)), 1)

    def through(self, stages: Sequence[Stage]) -> Array:
        seen = vector_of(self).called("seen", msg("What the network is given"))
        return traced(Lowering().through(stages, seen).shown_as("output", ""), 1, -1)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **_: Any) -> Array:
        if ufunc is np.matmul:
            rows, matrix = operands
            return traced(
                by_rows("dot", constant("W", matrix.T), vector_of(rows).called("terms")), *rows.shape[:-1], -1
            )
        if ufunc is np.sign:
            return traced(choose("greater", own := vector_of(self), 0, 1, choose("less", own, 0, -1)), *self.shape)
        return _elementwise(ufunc.__name__, *operands)

    def __array_function__(self, function: Callable[..., Any], types: Any, args: Any, kwargs: Any) -> Array:
        if function is np.where:
            return _where(*args)
        if function is np.diff:
            whole = np.moveaxis(self.places, axis := kwargs["axis"], 0)
            later, earlier = (Traced(self.source, np.moveaxis(part, 0, axis)) for part in (whole[1:], whole[:-1]))
            return later - earlier
        if function not in (np.hstack, np.concatenate, np.append):
            return NotImplemented
        parts = args if function is np.append else args[0]
        vectors = [vector_of(part) for part in parts]
        starts = np.cumsum([0, *(vector.size for vector in vectors)])
        places = [starts[at] + np.arange(vectors[at].size).reshape(part.shape) for at, part in enumerate(parts)]
        arranged = np.append(*places) if function is np.append else function(places, **kwargs)
        return cast(Array, Traced(join(vectors), arranged))


def traced(vector: Vector, *shape: int) -> Array:
    return cast(Array, Traced(vector, np.arange(vector.size).reshape(shape)))


def vector_of(array: Any) -> Vector:
    """A traced or a real array, flattened."""
    if isinstance(array, Traced):
        return array.source[array.places.ravel()]
    return constant("k", np.ravel(array).astype(float))


def _where(condition: Any, then: Any, otherwise: Any) -> Array:
    if isinstance(condition, Traced):
        return _elementwise("where", condition, then, otherwise)
    if condition.all() or not condition.any():
        return then if condition.all() else otherwise
    shape = np.broadcast_shapes(*(np.shape(_layout(operand)) for operand in (condition, then, otherwise)))
    return traced(
        choose("equal", _spread(condition, shape), 1, _spread(then, shape), _spread(otherwise, shape)), *shape
    )


def _elementwise(op: str, *operands: Any) -> Array:
    assert op in ELEMENTWISE, op
    shape = np.broadcast_shapes(*(np.shape(_layout(operand)) for operand in operands))
    if not (size := int(np.prod(shape))):
        return np.empty(shape)
    result = apply(op, *(_spread(operand, shape) for operand in operands))
    assert result.size == size
    return traced(result, *shape)


def _layout(operand: Any) -> Any:
    return operand.places if isinstance(operand, Traced) else operand


def _spread(operand: Any, shape: tuple[int, ...]) -> Vector:
    if isinstance(operand, Traced):
        return operand.source[np.broadcast_to(operand.places, shape).ravel()]
    return number(np.ravel(operand)[0]) if np.size(operand) == 1 else vector_of(np.broadcast_to(operand, shape))
