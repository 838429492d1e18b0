"""How the textbooks' remedies fit in with the other settings: what is refused, and what is settled."""

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from annstudio.core.errors import SettingError
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning
from annstudio.networks.multilayer import bp_auto
from annstudio.networks.multilayer.bp_reduce import AllInputs, Reduction
from annstudio.networks.multilayer.bp_resize import FixedSize, Growing, Resizing
from annstudio.networks.multilayer.bp_start import SEARCHES
from annstudio.networks.multilayer.bp_weights import hidden_sizes
from annstudio.numerics.trainers import Trainer
from annstudio.numerics.trainers.minibatch import Stochastic

if TYPE_CHECKING:
    from annstudio.networks.multilayer.bp import Bp

B = TypeVar("B", bound="Bp")

_TYPICAL_GROWN = 12


def check(network: "Bp", problem: Problem) -> list[Message]:
    if isinstance(network.reduce, Reduction) and (network.reduce.components or 1) > problem.inputs:
        raise SettingError(msg("There cannot be more components than inputs. Use {n} or fewer.", n=problem.inputs))
    if not isinstance(network.resize, Resizing):
        return []
    if len(network.sizes) > 1:
        raise SettingError(msg("Growing and pruning need one hidden layer. Give one number of hidden units."))
    if network.transfer == "softmax":
        raise SettingError(msg("Softmax units cannot be added or removed singly. Choose another transfer function."))
    if problem.validation is None:
        raise SettingError(
            msg("Growing and pruning are judged on validation rows, and there are none. Set a validation share.")
        )
    if isinstance(network.resize, Growing) and network.sizes[0] >= network.resize.most:
        return [msg("It starts with {n} hidden units, so it cannot grow. Raise Most units.", n=network.sizes[0])]
    return []


def settle(asked: B, problem: Problem, planning: Planning) -> B:
    """Settle the plain network on the inputs that it will see, and then put the remedies back."""
    if planning.start is not None:
        asked = _continued(asked, planning)
        check(asked, problem)
    reduce, resize, bred = asked.reduce, asked.resize, asked.initialise in SEARCHES
    plain = replace(asked, reduce=AllInputs(), resize=FixedSize(), initialise=None if bred else asked.initialise)
    if isinstance(reduce, Reduction):
        scores = reduce.scores(problem.train.x)
        reduce, problem = replace(reduce, components=len(scores.projection)), scores.problem(problem)
    if isinstance(resize, Resizing):
        # The trainer and the decay have to suit the sizes that the search will reach.
        typical = min(resize.largest(asked.sizes[0]), max(asked.sizes[0], _TYPICAL_GROWN))
        plain = replace(plain, hidden=(typical,), epochs=None)
    settled = bp_auto.settle(plain, problem, planning)
    if isinstance(resize, Resizing):
        spell = resize.epochs or _spell_epochs(settled)
        resize = replace(resize, epochs=spell)
        if isinstance(settled.trainer, Stochastic) and not isinstance(asked.trainer, Trainer):
            settled = replace(settled, trainer=replace(settled.trainer, fade=bp_auto.fade_over(spell)))
        own = {name: getattr(asked, name) for name in ("hidden", "epochs", "restarts", "keep", "tolerance")}
        settled = replace(settled, **own)
    return replace(settled, reduce=reduce, resize=resize, initialise=asked.initialise if bred else settled.initialise)


def _spell_epochs(plain: "Bp") -> int:
    if isinstance(plain.rule, Stochastic):
        # Where `auto` can afford only few passes over the rows, each size gets fewer still.
        return max(3, min(25, (plain.epochs or 1000) // 4))
    return 25 if plain.rule.matrices else 100


def _continued(network: B, planning: Planning) -> B:
    """Training further: no search for a start, the size that the weights have, and the scores that they read."""
    previous = planning.previous if isinstance(planning.previous, type(network)) else network
    if network.initialise in SEARCHES:
        network = replace(network, initialise=None)
    if isinstance(network.resize, Resizing) or isinstance(previous.resize, Resizing):
        network = replace(network, hidden=hidden_sizes(planning.start or {}) or network.hidden)
    if not isinstance(network.reduce, Reduction):
        return network
    if previous.reduce.key != network.reduce.key or (network.reduce.components and network.reduce != previous.reduce):
        raise SettingError(
            msg("These weights were not learnt from these components. To train them further, do not reduce the inputs.")
        )
    return replace(network, reduce=previous.reduce)
