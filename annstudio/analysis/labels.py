"""Short names that tell contenders apart, for legends and verdicts."""

from collections.abc import Sequence

from annstudio.analysis.standings import Contender
from annstudio.core.text import Text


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
        differing = [
            text if brief else f"{name.rpartition('.')[2]}={text}"
            for name, text in own.items()
            # The defaults of two trainers differ too, but the trainers' names say that.
            if len(seen[key, name]) > 1 and (name in unusual or name in one.data or text in one.values)
        ]
        return " ".join([key] * several + differing) if differing or (brief and several) else one.name

    return [label(one, own) for one, own in zip(contenders, settings, strict=True)]
