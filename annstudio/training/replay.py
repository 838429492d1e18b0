"""The weights of some of a start's epochs, kept so that the user can go back through them."""

from annstudio.core.arrays import Weights, copied

_MOST = 200
_MOST_BYTES = 32 * 2**20


class Replay:
    """The first epochs, where most happens, all stay. The later ones thin out evenly as the run goes on."""

    def __init__(self) -> None:
        self.kept: dict[int, Weights] = {}
        self._stride = 1

    def offer(self, epoch: int, weights: Weights) -> None:
        if epoch % self._stride:
            return
        room = min(_MOST, _MOST_BYTES // max(1, sum(array.nbytes for array in weights.values())))
        if room < 3:
            return
        self.kept[epoch] = copied(weights)
        while len(self.kept) > room:
            self._stride *= 2
            self.kept = {at: own for at, own in self.kept.items() if at <= room // 10 or not at % self._stride}
