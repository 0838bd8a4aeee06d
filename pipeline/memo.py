"""A cache for functions that are called for every word."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class _Memo(dict[Key, Value]):
    __slots__ = ("function", "limit")

    def __init__(self, function: Callable[[Key], Value], limit: int) -> None:
        self.function, self.limit = function, limit

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self.limit:
            self.clear()
        value = self[key] = self.function(key)
        return value


def memo(limit: int) -> Callable[[Callable[[Key], Value]], Callable[[Key], Value]]:
    """Like `lru_cache` for one argument, but forgets all when it is full: keeping no order saves time and memory."""
    return lambda function: _Memo(function, limit).__getitem__
