"""The sizes past which a job is refused before it starts."""

from annstudio.core.errors import TooLargeError
from annstudio.core.text import Message, msg

MOST_WORKING_BYTES = 4 * 10**9


def require_memory(numbers: float, job: Message, instead: Message) -> None:
    """Refuse a job that would hold this many float64 numbers at once."""
    if 8 * numbers > MOST_WORKING_BYTES:
        raise TooLargeError(
            msg(
                "{job} would need {needed} GB of memory, and the limit is {limit} GB. {instead}",
                job=job,
                needed=8 * numbers / 1e9,
                limit=MOST_WORKING_BYTES // 10**9,
                instead=instead,
            )
        )
