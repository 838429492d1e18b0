"""Short names that tell contenders apart, for legends and verdicts."""

from collections.abc import Sequence
from functools import reduce

from annstudio.analysis.standings import Contender
from annstudio.core.text import Text, msg
from annstudio.data.setup import Setup


def setting_label(contenders: Sequence[Contender], name: str) -> Text:
    """What the settings panel calls the setting of this dotted name."""
    groups = (*(one.network for one in contenders if one.network), Setup())
    return next((about.label for group in groups for own, about, _ in group.walk() if own == name), name)


def with_value(label: Text, value: str) -> Text:
    return msg("{setting} = {value}", setting=label, value=value)


def listed(parts: Sequence[Text]) -> Text:
    return reduce(lambda first, second: msg("{first} {second}", first=first, second=second), parts) if parts else ""


def labels_of(contenders: Sequence[Contender], brief: bool = False) -> list[Text]:
    """Each network by the settings in which it differs from others of its kind, after its key if the kinds differ.

    Brief labels give the settings' values without their names.
    """
    names = [one.name for one in contenders]
    if len(set(map(str, names))) == len(names):
        return names
    settings = [{**one.network.as_text(), **one.data} if one.network else {} for one in contenders]
    seen: dict[tuple[str, str], set[str]] = {}
    for one, own in zip(contenders, settings, strict=True):
        for name, text in own.items():
            seen.setdefault((one.network.key if one.network else "", name), set()).add(text)
    several = len({key for key, _ in seen}) > 1

    def label(one: Contender, own: dict[str, str]) -> Text:
        if one.network is None:
            return one.name
        key, unusual = one.network.key, one.network.unusual()
        differing: list[Text] = [
            text if brief else with_value(setting_label([one], name), text)
            for name, text in own.items()
            # The defaults of two trainers differ too, but the trainers' names say that.
            if len(seen[key, name]) > 1 and (name in unusual or name in one.data or text in one.values)
        ]
        return listed([*[key] * several, *differing]) if differing or (brief and several) else one.name

    return [label(one, own) for one, own in zip(contenders, settings, strict=True)]
