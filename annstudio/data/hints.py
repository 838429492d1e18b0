"""What a careful colleague would point out in the training rows before anyone trusts a score."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table
from annstudio.core.text import Message, counted, msg
from annstudio.data.coding import CategoryCode, Code, Coding, NumberCode
from annstudio.data.roles import is_whole
from annstudio.numerics.metrics import correlation

_MOST_ROWS = 2000
_MOST_PAIRS = 10_000
_FEWEST_ROWS = 10
_ENOUGH_ROWS = 30
_MOST_CODES = 12
_PAIRED_INPUTS = range(5, 200)
"""With fewer inputs, a formula of two of them is likely to be the very thing that is to be learnt."""


def class_like(name: str, values: Array) -> list[Message]:
    """A hint, if a target that is predicted as a number holds only a few whole numbers, each many times."""
    if len(np.unique(values[:200])) > _MOST_CODES or not is_whole(values):
        return []
    distinct = np.unique(values)
    if not 3 <= len(distinct) <= _MOST_CODES or len(values) < max(15, 4 * len(distinct)):
        return []
    hint = msg(
        "“{name}” holds only {n} different whole numbers, and is predicted as a number. "
        "If they stand for classes, classify it.",
        name=name,
        n=len(distinct),
    )
    return [hint]


def give_aways(table: Table, rows: Indices, inputs: Coding, targets: Coding) -> Iterator[Message]:
    """For each target, the inputs that tell it almost perfectly on their own, and a pair that it is computed from."""
    # A lone input is meant to tell the target, and so are those of a network that reproduces its inputs.
    if len(inputs.codes) < 2 or not targets.codes or set(inputs.names) == set(targets.names):
        return
    sample = rows[thinned(len(rows), max(200, min(_MOST_ROWS, 500_000 // len(inputs.codes))))]
    # Shuffled, or a table sorted by class would look orderly wherever an input has ties.
    sample = np.random.default_rng(0).permutation(sample)
    columns = [column[sample] for column in inputs.read(table)]
    for target, answers in list(zip(targets.codes, targets.read(table), strict=True))[
        : _MOST_PAIRS // len(columns) + 1
    ]:
        truth = answers[sample]
        named = {f"“{code.name}”": (code, x) for code, x in zip(inputs.codes, columns, strict=True)}
        if names := [name for name, (code, x) in named.items() if _tells(code, x, target, truth, columns)]:
            yield counted(
                len(names),
                "{names} alone gives “{target}” away. "
                "Unless it will be known when you predict, leave it out: it flatters the score.",
                "Each of {names} gives “{target}” away. "
                "Unless they will be known when you predict, leave them out: they flatter the score.",
                names=names,
                target=target.name,
            )
        if isinstance(target, NumberCode) and len(columns) in _PAIRED_INPUTS and len(sample) >= _ENOUGH_ROWS:
            numbers = {
                name: x for name, (code, x) in named.items() if isinstance(code, NumberCode) and name not in names
            }
            if pair := _formula(numbers, truth):
                yield msg(
                    "{first} and {second} together give “{target}” exactly. "
                    "If one was worked out from it, leave that one out: it flatters the score.",
                    first=pair[0],
                    second=pair[1],
                    target=target.name,
                )


def _formula(columns: Mapping[str, Array], y: Array) -> tuple[str, str] | None:
    """Two columns of which y is a weighted sum or, seen through logarithms, a product or a ratio."""
    names = [name for name, x in columns.items() if np.isfinite(x).mean() > 0.9]
    values = np.array([*(columns[name] for name in names), y])
    values = values[:, np.isfinite(values).all(axis=0)]
    if len(names) < 2 or values.shape[1] < _ENOUGH_ROWS:
        return None
    # A constant column, or the logarithm of one that is not positive, gives NaN and so matches nothing.
    with np.errstate(all="ignore"):
        for scaled in (values / abs(values).max(axis=1, keepdims=True), np.log(values)):
            matrix = np.corrcoef(scaled)
            own, mutual = matrix[-1, :-1], matrix[:-1, :-1]
            explained = (own[:, None] ** 2 + own**2 - 2 * np.outer(own, own) * mutual) / (1 - mutual**2)
            if (found := np.argwhere((explained > 0.99999) & (mutual**2 < 0.9999))).size:
                return names[found[0, 0]], names[found[0, 1]]
    return None


def _tells(code: Code, x: Array, target: Code, y: Array, inputs: Sequence[Array]) -> bool:
    checkpoint()
    known = np.isfinite(x)
    if known.sum() < max(_FEWEST_ROWS, len(x) / 2):
        return False
    x, y = x[known], y[known]
    if x.min() == x.max() or y.min() == y.max():
        return False
    if isinstance(target, CategoryCode):
        return _tells_class(x, y.astype(np.intp), isinstance(code, CategoryCode))
    if isinstance(code, CategoryCode):
        return _explained(x.astype(np.intp), y) > 0.99
    straight = correlation(x, y) ** 2
    if len(x) < _ENOUGH_ROWS or straight < 0.1:
        return straight > 0.9999
    # Ranks see through a logarithm, and are not fooled by a few huge values that both columns share.
    ranked = correlation(_ranks(x), _ranks(y)) ** 2
    if ranked > 0.9999:
        return True
    return straight > 0.96 and ranked > 0.8 and not _others_matter(x, y, [column[known] for column in inputs])


def _others_matter(x: Array, y: Array, inputs: Sequence[Array]) -> bool:
    """Whether what x leaves of y follows the inputs. Then x is only the strongest cause, and no noisy copy of y."""
    # Among many inputs no row has a near neighbour.
    if len(inputs) >= _PAIRED_INPUTS.start:
        return False
    # A copy of y carries y's other causes in it, and so goes with them.
    others = [column for column in inputs if not np.array_equal(column, x) and np.ptp(_ranks(column))]
    if not others or any(correlation(_ranks(x), _ranks(column)) ** 2 > 0.2 for column in others):
        return False
    from scipy.spatial import KDTree

    x, y = x / abs(x).max(), y / abs(y).max()
    left = y - np.polyval(np.polyfit(x - x.mean(), y, 1), x - x.mean())
    order = np.argsort(x)
    places, first = np.unique(np.column_stack([_ranks(column) for column in inputs]), axis=0, return_index=True)
    nearest = first[KDTree(places).query(places, 2)[1][:, 1]]
    # Neighbours in x alone share the bend of a curved copy, so those in all inputs must agree better than they.
    return bool(np.mean((left[first] - left[nearest]) ** 2) < 0.6 * np.mean(np.diff(left[order]) ** 2))


def _tells_class(x: Array, classes: Indices, coded: bool) -> bool:
    """Sorted by a give-away, neighbouring rows hardly ever differ in class."""
    order = np.argsort(x, kind="stable")
    x, classes = x[order] / abs(x).max(), classes[order]
    steps, changes = np.diff(x), np.diff(classes) != 0
    counts = np.bincount(classes)
    by_chance, borders = 1 - np.sum((counts / len(x)) ** 2), np.count_nonzero(counts) - 1
    if coded or np.count_nonzero(steps) <= max(_MOST_CODES - 1, int(borders)):
        expected = by_chance * np.sum(steps == 0)
        return bool(expected >= 6 and changes[steps == 0].sum() <= 0.02 * expected)
    expected = by_chance * len(x) - borders
    if expected < 12 or changes.sum() - borders > 0.02 * expected:
        return False
    # Classes that lie well apart are an easy task. Classes that touch were cut from this very column.
    touching = float(steps[changes].max() / np.ptp(x)) <= max(0.02, 4 / len(x))
    return bool(touching or _explained(classes, x) > 0.99)


def _explained(groups: Indices, values: Array) -> float:
    """The share of the variance that lies between the groups, adjusted for their number."""
    values, sizes = values / abs(values).max(), np.bincount(groups)
    if (spare := len(values) - np.count_nonzero(sizes)) < _FEWEST_ROWS:
        return 0.0
    within = values - (np.bincount(groups, values) / np.maximum(sizes, 1))[groups]
    return float(1 - within @ within / spare / values.var(ddof=1))


def _ranks(values: Array) -> Array:
    _, member, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[member]
