"""Cycles in a series, and the lags that suit them."""

import math
from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint

_LONGEST_SOUGHT = 400
_LONGEST_RUN = 24


def autocorrelation(series: Array, most: int) -> Array:
    """For the lags 0 to `most`."""
    checkpoint()
    centred = series - series.mean()
    most = min(most, len(series) - 1)
    # Padded far enough for no lag to wrap round, and to a length that is quick to transform.
    length = 1 << (len(series) + most).bit_length()
    spectrum = np.fft.rfft(centred / (abs(centred).max() or 1), length)
    checkpoint()
    sums = np.fft.irfft(np.square(spectrum.real) + np.square(spectrum.imag))[: most + 1]
    return sums / (sums[0] or 1)


def seasons_of(series: Array, calendar: Sequence[int] = ()) -> tuple[int, ...]:
    """The cycles that show in the steps from row to row, where a trend cannot pass for one. Shortest first.

    The calendar's cycles need less evidence, since they are not picked out of hundreds of lags.
    """
    changes = np.diff(series)
    longest = len(series) // 3 if not calendar else len(changes) // 2
    if longest < 2 or np.ptp(changes) <= 1e-9 * abs(series).max():
        return ()
    # A few wild steps would otherwise drown every other.
    changes = changes.clip(*np.quantile(changes, (0.01, 0.99)))
    alike = autocorrelation(changes, min(longest, max([_LONGEST_SOUGHT, *calendar])) + 1)
    noise = 1 / math.sqrt(len(changes))
    peaks = np.flatnonzero((alike[1:-1] > alike[:-2]) & (alike[1:-1] >= alike[2:])) + 1
    # A cycle comes back after a dip; mere persistence only fades.
    rise = alike - np.minimum.accumulate(alike)
    # The top of a long, smooth cycle is so flat that noise decides which of its lags is the highest.
    shown = (season for season in calendar if season < len(alike) - 1 and alike[season] > 2.5 * noise)
    if found := tuple(
        season
        for season in shown
        if season in peaks or (rise[season] > 0.3 and alike[season] > 0.8 * alike[season // 2 : 3 * season // 2].max())
    ):
        return found
    if calendar and _shows_in_levels(series, calendar[0]):
        return (calendar[0],)
    peaks = peaks[(alike[peaks] > max(0.2, 4 * noise)) & (rise[peaks] > 0.3) & (peaks <= len(series) // 3)]
    return (int(peaks[alike[peaks] > 0.8 * alike[peaks].max()][0]),) if peaks.size else ()


def _shows_in_levels(series: Array, season: int) -> bool:
    """Steps magnify noise, which can hide a smooth cycle. It still shows around the series' moving average."""
    if len(series) < 4 * season:
        return False
    sums = np.append(0, np.cumsum(series - series.mean()))
    swing = series[season // 2 :][: len(sums) - season] - (sums[season:] - sums[:-season]) / season
    alike = autocorrelation(swing, season)
    bartlett = math.sqrt((1 + 2 * np.square(alike[1:season]).sum()) / len(swing))
    return bool(alike[season] > 3 * bartlett)


def usual_lags(seasons: Sequence[int], rows: int) -> Indices:
    """Every lag up to just past the first season, and those around longer seasons, as far as the rows allow."""
    run = min(seasons[0], _LONGEST_RUN) + 1 if seasons else int(np.clip(math.sqrt(rows) / 2, 2, 12))
    lags = np.unique([*range(1, run + 1), *(season + shift for season in seasons for shift in (-1, 0, 1))])
    return lags[(lags >= 1) & (lags <= max(1, rows // 2))]


def bridged(series: Array, known: Array, season: int = 0) -> Array:
    """One column with its gaps filled from the past alone, so that no later value can leak into a forecast.

    A gap repeats the season before it, shifted to join on; without a season, it holds the last value.
    """
    filled = series.copy()
    edges = np.flatnonzero(np.diff(np.concatenate([[True], known, [True]])))
    for first, end in edges.reshape(-1, 2).tolist():
        if season and first > season:
            ahead = np.arange(end - first)
            shift = filled[first - 1] - filled[first - 1 - season]
            filled[first:end] = filled[first - season + ahead % season] + shift * 0.9**ahead
        elif first:
            filled[first:end] = filled[first - 1]
    return filled
