"""What each task does with a table: its defaults for the data, its answers, its scores and its general figures."""

from functools import cache

from annstudio.core.discovery import subclasses_in
from annstudio.networks.base import Network, Task
from annstudio.training.tasks.base import Handler


def handler_of(network: Network) -> Handler:
    return _handlers()[network.task]


@cache
def _handlers() -> dict[Task, Handler]:
    found: set[type[Handler]] = subclasses_in(__name__, Handler, "task")
    return {handler.task: handler() for handler in found}
