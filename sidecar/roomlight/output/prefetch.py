"""Overlaps the stages of a chain of iterators, so that decoding, estimation and writing use separate cores."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_ItemT = TypeVar("_ItemT")
_ITEM_COUNT = 2


def prefetch_items(items: Iterator[_ItemT]) -> Iterator[_ItemT]:
    """Advances `items` on its own thread, `_ITEM_COUNT` ahead. Errors are raised in order. No item may be None."""
    with ThreadPoolExecutor(1, "prefetch") as executor:
        pending = deque(executor.submit(next, items, None) for _ in range(_ITEM_COUNT))
        while (item := pending.popleft().result()) is not None:
            pending.append(executor.submit(next, items, None))
            yield item
