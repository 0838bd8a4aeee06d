"""A cache for functions that are called for every word."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def forget_newest(cache: dict[Key, Value], kept: int) -> None:
    """Common words are met early, so the oldest entries are those most worth keeping."""
    for _ in range(len(cache) - kept):
        cache.popitem()


class _Memo(dict[Key, Value]):
    __slots__ = ("function", "limit")

    def __init__(self, function: Callable[[Key], Value], limit: int) -> None:
        self.function, self.limit = function, limit

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self.limit:
            forget_newest(self, self.limit * 3 // 4)
        value = self[key] = self.function(key)
        return value


def memo(limit: int) -> Callable[[Callable[[Key], Value]], Callable[[Key], Value]]:
    """Like `lru_cache` for one argument, but forgets the newest when full: counting no uses saves time and memory."""
    return lambda function: _Memo(function, limit).__getitem__
