"""Where a run came from, in the cases that its report and its script must recognise. Projects store these ids."""

from annstudio.core.text import Message, msg

FOUND_BEST = msg("found best")
BEST_SINGLE = msg("best single network")


def further(run: int) -> Message:
    return msg("further from run {n}", n=run)


def further_from(origin: Message | None) -> int | None:
    """The number of the run whose weights a run of this origin went on from."""
    return int(origin.arguments["n"]) if origin and origin.id == further(0).id else None


def from_a_search(origin: Message | None) -> bool:
    return origin in (FOUND_BEST, BEST_SINGLE)
