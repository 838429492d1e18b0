"""What each task does with a table: its defaults for the data, its answers, its scores and its general figures."""

from annstudio.networks.base import Network, Task
from annstudio.training.tasks.base import Handler
from annstudio.training.tasks.supervised import Supervised

_HANDLERS: dict[Task, Handler] = {
    Task.SUPERVISED: Supervised(),
    Task.CLASSIFY: Supervised(task="classify"),
}


def handler_of(network: Network) -> Handler:
    return _HANDLERS[network.task]
