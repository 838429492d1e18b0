"""A typed formula as numbers, names and signs, each with its place in the text."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from annstudio.core.errors import DataError
from annstudio.core.text import Message, msg

MOST_CHARACTERS = 500

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = str.maketrans(_RAISED, "0123456789-")
_SPELLINGS = {
    "**": "^", ".^": "^", ".*": "*", "./": "/", "×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-",
    "≤": "<=", "≥": ">=", "≠": "!=", "~=": "!=", "<>": "!=", "[": "(", "]": ")", "【": "(", "】": ")", "、": ",",
    "&&": "and", "&": "and", "||": "or",
}  # fmt: skip
_SIGNS = sorted([*_SPELLINGS, "<=", ">=", "==", "!=", *"+-*/^%<>=(),√"], key=len, reverse=True)
_WORDS = {"and": "and", "or": "or", "not": "not", "且": "and", "或": "or", "非": "not"}
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<number>(?:[0-9]+(?:\.(?![*/^])[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<raised>[{_RAISED}]+)
    |(?P<name>π|[^\W\dπ{_RAISED}][^\Wπ{_RAISED}]*)
    |(?P<sign>{"|".join(map(re.escape, _SIGNS))})""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "name", "sign", "end"]
    text: str
    start: int
    end: int


class FormulaError(DataError):
    """A mistake in a formula. `start` and `end` are its place in the text, as for a slice."""

    def __init__(self, problem: Message, start: int, end: int) -> None:
        super().__init__(msg("At character {n}: {problem}", n=start + 1, problem=problem))
        self.start, self.end = start, end


def tokens_of(text: str) -> list[Token]:
    """The last one marks the end. x² comes as x ^ 2."""
    if len(text) > MOST_CHARACTERS:
        problem = msg("A formula may have {n} characters at most. Shorten it.", n=MOST_CHARACTERS)
        raise FormulaError(problem, MOST_CHARACTERS, len(text))
    plain, found, at = "".join(map(_narrowed, text)), [], 0
    while at < len(plain):
        if not (match := _TOKEN.match(plain, at)):
            hint = msg("Write abs(x) for |x|, and “or” between comparisons.") if plain[at] == "|" else msg("Remove it.")
            raise FormulaError(msg("“{sign}” means nothing here. {hint}", sign=text[at], hint=hint), at, at + 1)
        word, place, at = match[0], match.span(), match.end()
        if match.lastgroup == "raised":
            if not re.fullmatch(r"-?[0-9]+", power := word.translate(_LOWERED)):
                raise FormulaError(msg("A raised power must be a whole number, as in x² or x⁻¹."), *place)
            found += [Token("sign", "^", *place), Token("number", power, *place)]
        elif match.lastgroup == "number":
            found.append(Token("number", word, *place))
        elif match.lastgroup == "sign":
            found.append(Token("sign", _SPELLINGS.get(word, word), *place))
        elif match.lastgroup == "name":
            sign = _WORDS.get(word.lower())
            found.append(Token("sign", sign, *place) if sign else Token("name", word, *place))
    return [*found, Token("end", "", len(text), len(text))]


def _narrowed(character: str) -> str:
    """The plain form of a full-width or lowered character. Always one for one, so that places stay true."""
    if character == "。":
        return "."
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 and character not in _RAISED else character
