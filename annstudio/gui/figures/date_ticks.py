"""Round times for an axis, in seconds since 1970. They are written in figures, which read alike in every language."""

import numpy as np

from annstudio.core.arrays import Array

WIDEST = "0000-00-00 00"

_DAY = 86_400
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "D": _DAY, "M": 30.44 * _DAY, "Y": 365.25 * _DAY}
_COUNTS = {
    "ms": (1, 2, 5, 10, 20, 50, 100, 200, 500),
    "s": (1, 2, 5, 10, 15, 30),
    "m": (1, 2, 5, 10, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "D": (1, 2, 3, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
}
# Of 2026-01-31 23:59:59.999
_SHOWN = {
    "ms": slice(14, 23),
    "s": slice(11, 19),
    "m": slice(5, 16),
    "h": slice(5, 16),
    "D": slice(10),
    "M": slice(7),
    "Y": slice(4),
}
_FIRST_MONDAY = 4
_YEARS_1_TO_9999 = (-62_135_596_800, 253_402_300_799)


def date_ticks(low: float, high: float, rough: float) -> dict[float, str]:
    """Places and their labels, at least `rough` seconds apart."""
    steps = ((unit, count) for unit, counts in _COUNTS.items() for count in counts if count * _SECONDS[unit] >= rough)
    unit, count = next(steps, ("Y", 10_000))
    ends = (np.clip([low, high], *_YEARS_1_TO_9999) * 1000).astype(np.int64).astype("M8[ms]")
    first, last = ends.astype(f"M8[{unit}]").astype(np.int64).tolist()
    origin = {"D": _FIRST_MONDAY, "Y": -1970}.get(unit, 0)
    times: Array = np.arange(first + (origin - first) % count, last + 1, count).astype(f"M8[{unit}]").astype("M8[ms]")
    places = (times.astype(np.int64) / 1000).tolist()
    return {
        place: str(time).replace("T", " ")[_SHOWN[unit]]
        for place, time in zip(places, times, strict=True)
        if low <= place <= high
    }
