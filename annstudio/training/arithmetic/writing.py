"""Numbers, indices and sums in the way of a textbook."""

from collections.abc import Callable

from annstudio.core.arrays import Array

MOST_TERMS = 16

Number = float | Array
"""An entry of an array is typed as an array."""

_LOW, _HIGH = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"), str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def six(value: float) -> str:
    """A result, to six decimals."""
    text = f"{round(value, 6) + 0.0:.6f}" if abs(value) < 1e9 else f"{value:.6e}"
    return text.replace("-", "−")


def short(value: Number) -> str:
    """The same without idle zeros."""
    text = six(float(value))
    return text if "e" in text else text.rstrip("0").removesuffix(".")


def term(value: Number) -> str:
    """A number that follows an operator."""
    text = short(value)
    return f"({text})" if text.startswith("−") else text


def times(*factors: Number) -> str:
    return " × ".join(map(term, factors))


def total(count: int, spell: Callable[[int], str]) -> str:
    """A sum, with the middle of a long one left out."""
    if count <= MOST_TERMS:
        return " + ".join(map(spell, range(count)))
    return " + ".join([*map(spell, range(MOST_TERMS - 2)), "…", spell(count - 1)])


def dot(left: Array, right: Array) -> str:
    return total(len(left), lambda at: times(left[at], right[at]))


def below(*indices: int) -> str:
    """Indices as a subscript that counts from 1."""
    return ("," if any(index > 8 for index in indices) else "").join(str(at + 1).translate(_LOW) for at in indices)


def above(layer: int) -> str:
    return f"⁽{str(layer).translate(_HIGH)}⁾"
