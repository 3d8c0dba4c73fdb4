"""A cache of traced scenes. Tracing costs much more than shading, so each scene is reused."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from models.training.synth.sampling import Rng, choose_item

_WARM_UP_SIZE = 60


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


T = TypeVar("T", bound=Sized)


class Pool(Generic[T]):
    """Adds a scene for every `reuse` draws, and evicts the oldest above `max_bytes`."""

    def __init__(self, rng: Rng, make: Callable[[], list[T]], reuse: float, max_bytes: float = 1.5e9) -> None:
        self._rng, self._make, self._reuse, self._max_bytes = rng, make, reuse, max_bytes
        self._items: list[T] = []
        self._bytes = 0

    def draw(self) -> T:
        rng = self._rng
        # A small pool grows faster, so that training does not overfit its first scenes.
        while not self._items or rng.random() < max(
            1 / self._reuse, 0.5 * _WARM_UP_SIZE / (_WARM_UP_SIZE + len(self._items))
        ):
            made = self._make()
            self._items += made
            self._bytes += sum(item.nbytes for item in made)
            while self._bytes > self._max_bytes:
                self._bytes -= self._items.pop(0).nbytes
            if self._reuse == 1 and made:
                return choose_item(rng, made)
        return choose_item(rng, self._items)
