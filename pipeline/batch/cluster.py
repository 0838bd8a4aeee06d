"""Runs tasks on a Dask cluster whose workers share OUT with this machine."""

import logging
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from pathlib import Path
from typing import Any

from clinseq.pipeline.batch.cores import lost
from clinseq.pipeline.batch.plan import Plan, program_digest
from clinseq.pipeline.batch.stages import Outcome, Task, process
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.models import model_digest

_SECONDS_TO_CONNECT = 10
_TASKS_A_THREAD = 3


def connect(address: str) -> Any:
    """A `distributed.Client`. `address` may also be the path of a scheduler file."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: pip install 'clinseq[dask]'") from None
    # The client logs a traceback for a lost scheduler, which the run reports itself.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    where = {"scheduler_file": address} if Path(address).is_file() else {"address": address}
    try:
        return Client(**where, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, KeyError) as error:
        raise UsageError(f"--scheduler {address}: no Dask scheduler answers there ({error})") from None


def on_cluster(plan: Plan, tasks: Iterator[Task], client: Any) -> Generator[Outcome]:
    """Dask gives the task of a worker that dies to another. Workers may also join while the run goes on."""
    from distributed import KilledWorker, as_completed

    running: dict[str, Task] = {}
    finished = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]
    try:
        while True:
            room = _TASKS_A_THREAD * max(sum(client.nthreads().values()), 1) - len(running)
            for task in islice(tasks, max(room, 0)):
                future = client.submit(_process_on_worker, _Sealed(plan, task), pure=False)
                running[future.key] = task
                finished.add(future)  # type: ignore[no-untyped-call]
            if not running:
                return
            for future in finished.next_batch():  # type: ignore[no-untyped-call]
                task = running.pop(future.key)
                try:
                    outcome = future.result()
                except KilledWorker:
                    outcome = lost(plan, task)
                yield outcome
    except (OSError, CancelledError):
        raise InputError("the Dask scheduler was lost; the same command goes on from here") from None


class _Sealed:
    """Dask writes a failed task's arguments into its logs. These show no note there."""

    def __init__(self, plan: Plan, task: Task) -> None:
        self.plan, self.task = plan, task


def _process_on_worker(work: _Sealed) -> Outcome:
    plan = work.plan
    if not plan.out.is_dir():
        raise UsageError(f"{plan.out}: a Dask worker does not see this folder; OUT must be on a shared file system")
    if (program_digest(), model_digest(plan.models)) != (plan.recipe.program, plan.recipe.models):
        raise UsageError("a Dask worker has another clinseq or other models; install the same, and restart the workers")
    return process(plan, work.task)
