"""A queue that drops stale items, so that a slow consumer never builds a backlog."""

import threading
from collections.abc import Callable, Hashable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class LatestValueQueue(Generic[T]):
    """Holds the latest item of each key. Keys are dequeued in FIFO order, so none starves another."""

    def __init__(self, get_key: Callable[[T], Hashable] = type) -> None:
        self._get_key = get_key
        self._item_by_key: dict[Hashable, T] = {}
        self._condition = threading.Condition()
        self._is_closed = False

    def put(self, item: T) -> None:
        with self._condition:
            self._item_by_key[self._get_key(item)] = item
            self._condition.notify()

    def close(self) -> None:
        with self._condition:
            self._is_closed = True
            self._condition.notify_all()

    def __iter__(self) -> Iterator[T]:
        """Blocks while the queue is empty, and stops when it is closed."""
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._item_by_key or self._is_closed)
                if self._is_closed:
                    return
                item = self._item_by_key.pop(next(iter(self._item_by_key)))
            yield item
