"""A comparison's or a search's standings, as a project file holds them."""

from typing import Any

import numpy as np

from annstudio.analysis.standings import Contender, Standings
from annstudio.core.text import Message
from annstudio.files.archive import messages_from
from annstudio.files.network_file import network_content, network_from, verdict_content, verdict_from


def standings_content(standings: Standings) -> dict[str, Any]:
    return {
        "measure": standings.measure,
        "swept": standings.swept,
        "verdict": standings.verdict and verdict_content(standings.verdict),
        "contenders": [
            {
                **{name: getattr(one, name) for name in ("name", "values", "seconds", "note", "epochs")},
                "network": one.network and network_content(one.network),
                "data": dict(one.data),
                "errors": one.errors.tolist(),
                "curve": one.curve,
            }
            for one in standings.contenders
        ],
    }


def standings_from(content: dict[str, Any]) -> Standings:
    standings = Standings(
        messages_from([content["measure"]])[0],
        [_contender_from(one) for one in content["contenders"]],
        tuple(map(str, content["swept"])),
        content["verdict"] and verdict_from(content["verdict"]),
    )
    assert standings.board
    return standings


def _contender_from(content: dict[str, Any]) -> Contender:
    name = content["name"]
    return Contender(
        name if isinstance(name, Message) else str(name),
        content["network"] and network_from(content["network"]),
        dict(content["data"]),
        tuple(map(str, content["values"])),
        np.array(content["errors"], float).ravel(),
        float(content["seconds"]),
        content["curve"].reshape(-1, 2),
        content["note"] and messages_from([content["note"]])[0],
        float(content["epochs"]),
    )
