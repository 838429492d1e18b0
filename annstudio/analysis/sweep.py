"""From the values that a user types to the contenders of a comparison."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import product

from annstudio.analysis.standings import Contender
from annstudio.core.errors import SettingError, TooLargeError, way_out
from annstudio.core.settings import declared, spelled
from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.networks.base import Network
from annstudio.training.tasks import handler_of

MOST_TRIALS = 5000
_MOST_VALUES = 200

_UNSWEPT = frozenset({"task", "test", "split_by", "horizon", "time"})
"""These change what is scored, and not how well."""


def sweep_values(name: str, text: str) -> tuple[str, ...]:
    """The values in `2, 4, 8`, in `2:11`, in `0.1:0.1:1` (first, step, last) or, where they hold commas, `8; 16,8`."""
    text = re.sub(r"\s*[:：]\s*", ":", text)
    parts = re.split(r"[;；]" if re.search("[;；]", text) else r"[,，\s]+", text)
    values: list[str] = []
    for part in filter(None, map(str.strip, parts)):
        values += _range(name, part) if ":" in part else [part]
        _require_few(name, len(values))
    if not values:
        raise SettingError(msg("Give the values of “{name}” to try, such as 2, 4, 8 or 2:11.", name=name))
    return tuple(dict.fromkeys(values))


def sweepable(network: Network) -> list[str]:
    """The names of the settings that can be swept: the network's, then those of the data."""
    unused = handler_of(network).unused
    names = [*network.as_text(), *(name for name in declared(Setup) if name not in unused)]
    return [name for name in names if name not in _UNSWEPT]


def contenders_of(networks: Sequence[Network], sweep: Mapping[str, Sequence[str]]) -> list[Contender]:
    """Each network with each combination of values. A network that lacks a swept setting goes without it."""
    if fixed := [name for name in sweep if name in _UNSWEPT]:
        raise SettingError(
            msg("“{name}” changes what is scored, so its values cannot be ranked. Sweep another.", name=fixed[0])
        )
    found: dict[object, Contender] = {}
    for network, values in product(networks, product(*sweep.values())):
        one = _contender(network, dict(zip(sweep, values, strict=True)))
        found.setdefault((one.network, *one.data.items()), one)
    for at, name in enumerate(sweep):
        if not any(one.values[at] for one in found.values()):
            if name.partition(".")[0] in networks[0].as_text():
                # Its own refusal says which trainers or designs have the setting.
                networks[0].changed({name: sweep[name][0]})
            hint = way_out(name, dict.fromkeys(own for network in networks for own in sweepable(network)))
            raise SettingError(msg("There is no setting “{name}” to sweep. {hint}", name=name, hint=hint))
    return list(found.values())


def _contender(network: Network, wanted: Mapping[str, str]) -> Contender:
    data: dict[str, str] = {}
    # A trainer comes before its rate.
    for name in sorted(wanted, key=lambda name: name.count(".")):
        if name in network.as_text():
            network = network.changed({name: wanted[name]})
        elif name in sweepable(network):
            data[name] = spelled(declared(Setup)[name].parse(wanted[name]))
    own = network.as_text() | data
    return Contender(network.title, network, data, tuple(own.get(name, "") for name in wanted))


def _range(name: str, text: str) -> list[str]:
    try:
        numbers = [Decimal(part) for part in text.split(":")]
        first, step, last = numbers if len(numbers) == 3 else (numbers[0], Decimal(1), *numbers[1:])
        steps = (last - first) / step
    except (ArithmeticError, ValueError):
        steps = Decimal(-1)
    if not steps.is_finite() or steps < 0 or not step.is_finite():
        raise SettingError(
            msg("“{text}” is not a range. Write first:last or first:step:last, such as 2:11 or 0.1:0.1:1.", text=text)
        )
    _require_few(name, steps + 1)
    return [spelled(float(first + at * step)) for at in range(int(steps) + 1)]


def _require_few(name: str, count: int | Decimal) -> None:
    if count >= _MOST_VALUES + 1:
        raise TooLargeError(msg("“{name}” can take at most {n} values. Use larger steps.", name=name, n=_MOST_VALUES))
