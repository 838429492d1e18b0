"""How well a memory holds its patterns, found by recalling them clean and with noise."""

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.text import Message, counted, msg, percent
from annstudio.training.assessment import Assessment, Tone, Verdict
from annstudio.training.tasks.memory.store import Store, flipped

NOISE = 0.1
_PROBES = 200
_RELIABLE = 0.8
_CHEAP_WEIGHTS = 100_000


def affordable(store: Store, probes: int) -> int:
    """Fewer probes for a large network, where each costs more."""
    return max(4, min(probes, probes * _CHEAP_WEIGHTS // store.weights["W"].size))


def noisy_probes(store: Store, flips: int, count: int) -> tuple[Indices, Array]:
    """Probes spread evenly over the patterns, each with the pattern that it came from."""
    sources = np.arange(count) * len(store.cues) // count
    return sources, flipped(store.cues[sources], flips, np.random.default_rng(0))


def recalled(store: Store, sources: Indices, probes: Array) -> Array:
    return (store.recall(probes) == store.answers[sources]).all(axis=1)


def assess(store: Store, rows: int) -> Assessment:
    count, cells = store.cues.shape
    held = recalled(store, np.arange(count), store.cues)
    scores = {"accuracy": float(held.mean())}
    sentences = [_holding(store, held)]

    flips = max(1, round(NOISE * cells))
    sources, probes = noisy_probes(store, flips, affordable(store, _PROBES))
    if (share := _fair_share(store, sources, probes)) is not None:
        sentence = msg(
            "With {n} of the {cells} cells flipped, {share} of probes are recalled exactly.",
            n=flips,
            cells=cells,
            share=percent(share),
        )
    elif (share := _fair_share(store, sources, (probes + store.cues[sources]) / 2)) is not None:
        sentence = msg(
            "With {n} of the {cells} cells unknown, {share} of probes are recalled exactly.",
            n=flips,
            cells=cells,
            share=percent(share),
        )
    else:
        sentence = msg("The patterns lie too close together for a damaged one to be put right.")
    sentences.append(sentence)
    if share is not None:
        scores["damaged_accuracy"] = share

    tone: Tone = "good"
    if not held.all():
        tone = "bad" if held.mean() < 0.5 else "mixed"
        sentences.append(_clash(store) or store.memory.advice(store.weights))
    elif share is not None and share < _RELIABLE:
        tone = "mixed"
        sentences += [msg("More is stored than can be recalled reliably."), store.memory.advice(store.weights)]
    if repeats := rows - count:
        sentences.append(counted(repeats, "{n} row repeats an earlier one.", "{n} rows repeat earlier ones."))
    headline = msg("{held} of {n} recalled", held=int(held.sum()), n=count)
    return Assessment({"train": {"patterns": scores}}, Verdict(tone, tuple(sentences)), None, headline)


def _fair_share(store: Store, sources: Indices, probes: Array) -> float | None:
    """The share recalled, leaving out probes that damage has brought as near to another pattern or the negative."""
    likeness = probes @ store.cues.T
    own = likeness[np.arange(len(probes)), sources]
    fair = (np.sum(likeness >= own[:, None], axis=1) == 1) & (own > 0)
    return float(recalled(store, sources[fair], probes[fair]).mean()) if fair.any() else None


def _holding(store: Store, held: Array) -> Message:
    if held.all():
        return counted(len(held), "The stored pattern is recalled.", "Each of the {n} stored patterns is recalled.")
    if not held.any():
        return msg("More is stored than can be recalled: no pattern comes back, even without noise.")
    return msg(
        "More is stored than can be recalled: of {n} patterns, it loses {names} even without noise.",
        n=len(held),
        names=[msg("“{name}”", name=store.names[at]) for at in np.flatnonzero(~held)],
    )


def _clash(store: Store) -> Message | None:
    if len(np.unique(store.cues, axis=0)) == len(store.cues):
        return None
    return msg("Some rows have the same cue and different answers, so they cannot all be recalled.")
