"""Training tasks side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

from tqdm import tqdm

_Result = TypeVar("_Result")
# Forked workers inherit the tasks, so that the corpus is not serialised for each of them.
_tasks: list[Callable[[], Any]] = []


def _run(number: int) -> Any:
    return _tasks[number]()


def in_parallel(tasks: Sequence[Callable[[], _Result]], jobs: int, title: str) -> list[_Result]:
    if not tasks:
        return []
    if jobs == 1:
        return [task() for task in tqdm(tasks, title, unit="model")]
    _tasks[:] = tasks
    try:
        with ProcessPoolExecutor(min(jobs, len(tasks)), get_context("fork")) as pool:
            return list(tqdm(pool.map(_run, range(len(tasks))), title, len(tasks), unit="model"))
    finally:
        _tasks.clear()
