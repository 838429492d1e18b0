"""Compiles the few rules that must go row by row. numba is slow to import, so that waits for the first call."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg

P = ParamSpec("P")
R = TypeVar("R")

CHUNK_NUMBERS = 2**22
"""Multiplications for one call of a compiled loop, which cannot be stopped from outside."""


def prefetch(matrix: Array, row: int, column: int) -> None:
    """In a compiled loop, asks the processor to fetch this number from memory, and goes on without waiting for it."""


def fetch_ahead(matrix: Array, order: Indices, at: int) -> None:
    """Shuffled rows lie all over memory, and waiting for one takes longer than learning it. Asks for a coming one."""
    coming = order[min(at + 8, len(order) - 1)]
    for column in range(0, matrix.shape[1] + 7, 8):
        prefetch(matrix, coming, column)


def tanh(n: float) -> float:
    """Right to 4e-16, and in plain arithmetic, so that a compiled loop can do several at once."""
    y = (-20.0 if n < -20 else 20.0 if n > 20 else n) / 8
    # Lambert's continued fraction gives tanh y as p / q. Then y is doubled three times.
    s = y * y
    p = y * (2027025 + s * (270270 + s * (6930 + s * 36)))
    q = 2027025 + s * (945945 + s * (51975 + s * (630 + s)))
    p, q = 2 * p * q, p * p + q * q
    p, q = 2 * p * q, p * p + q * q
    return 2 * p * q / (p * p + q * q)


@cache
def _numba() -> Any:
    import numba
    from llvmlite import ir
    from numba.core import cgutils
    from numba.extending import lower_builtin, register_jitable, type_callable

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, whole = signature.args[0], ir.IntType(32)
        matrix = context.make_array(kind)(context, builder, arguments[0])
        place = cgutils.get_item_pointer(context, builder, kind, matrix, arguments[1:])
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        # For reading, into every level of the cache, as data.
        builder.call(fetch, [builder.bitcast(place, cgutils.voidptr_t), whole(0), whole(3), whole(1)])
        return context.get_dummy_value()

    type_callable(prefetch)(lambda context: lambda matrix, row, column: numba.void)
    lower_builtin(prefetch, numba.types.Array, numba.intp, numba.intp)(emit)
    for helper in (fetch_ahead, tanh):
        register_jitable(inline="always")(helper)
    return numba


def compiled(loop: Callable[P, R]) -> Callable[P, R]:
    @cache
    def machine_code() -> Callable[P, R]:
        checkpoint(msg("Preparing…"))
        # Reordering sums lets the inner products use vector instructions; NaN and infinity keep their meaning.
        # So does division by zero, as in numpy: a check for it would keep a loop from using them.
        code = _numba().njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})(loop)
        # Where neither the package's folder nor the user's can be written to, it is compiled at every start.
        with suppress(RuntimeError):
            code.enable_caching()
        return code

    @wraps(loop)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        return machine_code()(*args, **kwargs)

    return call
