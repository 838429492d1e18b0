"""Settings declared once, as dataclass fields. The panel, `--set`, the file format and the manual derive from them."""

import dataclasses
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from types import NoneType, UnionType
from typing import Any, ClassVar, Self, get_args, get_origin, get_type_hints

from annstudio.core.errors import SettingError, way_out
from annstudio.core.text import Message, Text, msg

AUTO = "auto"
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    """One setting. Its type is bool, int, float, str, a tuple of those, or a union of Option classes.

    A type that admits None makes the setting automatic: the program chooses unless the user does.
    """

    label: Message
    help: Message
    low: float = -math.inf
    high: float = math.inf
    choices: Mapping[str, Text] = field(default_factory=dict)
    matlab: str = ""
    advanced: bool = False
    telling: bool = False
    """Though advanced, it is named when it was picked automatically."""
    column: bool = False
    """The value names a column of the open table."""
    separator: str = ""
    """The value lists entries with this between them, and the panel gives each a line."""
    kind: Any = None
    automatic: bool = False
    options: Mapping[str, "type[Option]"] = field(default_factory=dict)

    def parse(self, given: Any) -> Any:
        """The value meant by `given`, which is a value or text as a user types it."""
        if self.automatic and (given is None or (isinstance(given, str) and given.strip().lower() in (AUTO, ""))):
            return None
        if self.options:
            return self._option(given)
        if get_origin(self.kind) is not tuple:
            return self._single(self.kind, given)
        item = get_args(self.kind)[0]
        if isinstance(given, str):
            parts = given.split(",") if item is str else re.split(r"[,，;\s]+", given.strip("()[] "))
            given = [part.strip() for part in parts if part.strip()]
            given = [one for part in given for one in _expanded(part)] if item is int else given
        return tuple(self._single(item, part) for part in (given if hasattr(given, "__iter__") else [given]))

    def _option(self, given: Any) -> "Option":
        if type(given) in self.options.values():
            return given
        for option in self.options.values():
            if str(given).strip().lower() in (option.key, *option.aliases):
                return option()
        raise self._unknown(given)

    def _single(self, kind: Any, given: Any) -> Any:
        text = str(given).strip().lower()
        if kind is bool:
            if text not in _TRUTHS:
                raise SettingError(msg("{setting} must be yes or no, not “{value}”.", setting=self.label, value=text))
            return _TRUTHS[text]
        if kind is not str:
            return self._number(kind, text)
        if self.choices and text not in self.choices:
            raise self._unknown(given)
        return text if self.choices else str(given)

    def _number(self, kind: Any, text: str) -> float:
        try:
            value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            value = math.nan
        if math.isfinite(value) and self.low <= value <= self.high and (kind is float or value.is_integer()):
            return kind(value)
        raise SettingError(
            msg("{setting} must be {allowed}, not “{value}”.", setting=self.label, allowed=self.allowed, value=text)
        )

    def _unknown(self, given: Any) -> SettingError:
        hint = way_out(str(given), self.choices)
        return SettingError(msg("{setting} cannot be “{value}”. {hint}", setting=self.label, value=given, hint=hint))

    def in_brief(self, value: Any) -> Text:
        """A value for reading. A list of long entries gives the first word of each, such as 8 × bp."""
        if isinstance(value, bool):
            return msg("yes") if value else msg("no")
        if self.separator:
            words = Counter(word for entry in value.split(self.separator) for word in entry.split()[:1])
            return " + ".join(f"{count} × {word}" for word, count in words.items())
        return self.choices.get(spelled(value), spelled(value))

    @property
    def allowed(self) -> Message:
        """The range of a numeric setting, in words."""
        what = msg("a number") if float in (self.kind, *get_args(self.kind)) else msg("a whole number")
        if self.high < math.inf:
            return msg("{what} from {low} to {high}", what=what, low=self.low, high=self.high)
        return msg("{what} of at least {low}", what=what, low=self.low) if self.low > -math.inf else what


def setting(default: Any, label: Message, help: Message, **details: Any) -> Any:
    """Declare a field of a Settings class. `details` are the fields of Setting: low, high, choices and so on."""
    return field(default=default, metadata={"setting": Setting(label, help, **details)})


def spelled(value: Any) -> str:
    """A setting's value as the text that gives it back."""
    if value is None:
        return AUTO
    if isinstance(value, Option):
        return value.key
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ",".join(_runs(value) if value and type(value[0]) is int else map(spelled, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A frozen group of settings, checked when it is made."""

    def __post_init__(self) -> None:
        for name, about in declared(type(self)).items():
            object.__setattr__(self, name, about.parse(getattr(self, name)))

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Setting, Any]]:
        """Dotted name, declaration and value of every setting that applies, each option before its own settings."""
        for name, about in declared(type(self)).items():
            value = getattr(self, name)
            yield prefix + name, about, value
            if isinstance(value, Option):
                yield from value.walk(f"{prefix}{name}.")

    def as_text(self) -> dict[str, str]:
        return {name: spelled(value) for name, _, value in self.walk()}

    def unusual(self, prefix: str = "") -> dict[str, str]:
        """The settings that differ from their defaults, as text."""
        defaults, found = type(self)(), {}
        for name in declared(type(self)):
            value = getattr(self, name)
            if spelled(value) != spelled(getattr(defaults, name)):
                found[prefix + name] = spelled(value)
            if isinstance(value, Option):
                found |= value.unusual(f"{prefix}{name}.")
        return found

    def changed(self, values: Mapping[str, Any]) -> Self:
        """A copy with these values, by dotted name."""
        own = declared(type(self))
        updates = {name: own[name].parse(value) for name, value in values.items() if name in own}
        for name, value in values.items():
            if name in own:
                continue
            head, _, rest = name.partition(".")
            if head not in own or not own[head].options:
                hint = way_out(name, self.as_text())
                raise SettingError(msg("There is no setting “{name}”. {hint}", name=name, hint=hint))
            option = updates.get(head, getattr(self, head))
            if rest.partition(".")[0] not in declared(type(option)):
                raise _misplaced(head, rest, option, own[head])
            updates[head] = option.changed({rest: value})
        return dataclasses.replace(self, **updates)


@dataclass(frozen=True, kw_only=True)
class Option(Settings):
    """One of several named alternatives, each with settings of its own: a network, a trainer, a design."""

    key: ClassVar[str]
    title: ClassVar[Message]
    summary: ClassVar[Message]
    aliases: ClassVar[tuple[str, ...]] = ()
    """MATLAB's names for the same thing."""


def declared(group: type) -> dict[str, Setting]:
    """The settings of a class by name, completed from their annotations."""
    return _declared(group)


@cache
def _declared(group: type) -> dict[str, Setting]:
    hints = get_type_hints(group)
    found = {}
    for declaration in dataclasses.fields(group):
        if (about := declaration.metadata.get("setting")) is None:
            continue
        hint = hints[declaration.name]
        members = get_args(hint) if isinstance(hint, UnionType) else (hint,)
        options = {kind.key: kind for kind in members if isinstance(kind, type) and issubclass(kind, Option)}
        found[declaration.name] = dataclasses.replace(
            about,
            kind=members[0],
            automatic=NoneType in members,
            options=options,
            choices={key: option.title for key, option in options.items()} or about.choices,
        )
    return found


def _expanded(text: str) -> Iterable[object]:
    """1-4 stands for 1,2,3,4."""
    ends = re.fullmatch(r"(\d{1,5})-(\d{1,5})", text)
    return range(int(ends[1]), int(ends[2]) + 1) if ends and int(ends[1]) < int(ends[2]) else [text]


def _runs(numbers: tuple[int, ...]) -> Iterator[str]:
    for _, entries in groupby(enumerate(numbers), lambda entry: entry[1] - entry[0]):
        run = [str(number) for _, number in entries]
        yield from [f"{run[0]}-{run[-1]}"] if len(run) > 3 and len(run[-1]) < 6 else run


def _misplaced(head: str, name: str, option: Option, about: Setting) -> SettingError:
    if owners := [key for key, other in about.options.items() if name in declared(other)]:
        hint = msg("Set {head} to one of: {names}.", head=head, names=owners)
    else:
        hint = way_out(f"{head}.{name}", [head, *(f"{head}.{own}" for own in option.as_text())])
    return SettingError(
        msg(
            "With {head}={key} there is no setting “{head}.{name}”. {hint}",
            head=head,
            key=option.key,
            name=name,
            hint=hint,
        )
    )
