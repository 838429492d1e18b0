"""The record of what was skipped or guessed in one reading."""

from dataclasses import dataclass, field
from typing import Any

from annstudio.core.text import Message

_LONGEST_QUOTE = 60


@dataclass
class Notes:
    messages: list[Message] = field(default_factory=list)
    guesses: dict[str, Any] = field(default_factory=dict)
    """By the name of the option that would overrule each."""
    doubtful: bool = False

    def tell(self, message: Message) -> None:
        self.messages.append(message)

    def doubt(self, message: Message) -> None:
        """For what could well be meant another way, so that the user should look."""
        self.tell(message)
        self.doubtful = True


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
