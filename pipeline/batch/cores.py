"""Runs tasks on this machine's cores."""

import os
import signal
import threading
from collections.abc import Generator, Iterator
from itertools import islice

from clinseq.pipeline.batch.plan import Plan
from clinseq.pipeline.batch.stages import Outcome, Task, process


def lost(plan: Plan, task: Task) -> Outcome:
    """The outcome of a task that keeps ending the process that runs it."""
    outcome = Outcome(task.patient, "extract" if task.chart else "align", changed=True)
    outcome.fail(f"{plan.out / task.name}: the process working on it died, perhaps for want of memory")
    return outcome


def on_cores(plan: Plan, tasks: Iterator[Task], jobs: int) -> Generator[Outcome]:
    """Outcomes come as they are ready. Only a few tasks are held at a time, however many there are."""
    if jobs == 1:
        yield from (process(plan, task) for task in tasks)
        return
    while suspects := (yield from _until_broken(plan, tasks, jobs)):
        # Any of them may have killed its worker, so they are tried again one at a time.
        retries = iter(suspects)
        while culprits := (yield from _until_broken(plan, retries, 1)):
            yield lost(plan, culprits[0])


def _until_broken(plan: Plan, tasks: Iterator[Task], jobs: int) -> Generator[Outcome, None, list[Task]]:
    """Returns the tasks that were under way if a worker died."""
    # Imported here, so that a run of one job does not wait for them.
    from concurrent.futures import FIRST_COMPLETED, Future, wait
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _end_with_parent)
    running: dict[Future[Outcome], Task] = {}
    unsent: list[Task] = []
    try:
        while True:
            unsent = list(islice(tasks, 2 * jobs - 1 - len(running)))
            while unsent:
                running[pool.submit(process, plan, unsent[0])] = unsent[0]
                del unsent[0]
            if not running:
                return []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                del running[future]
    except BrokenProcessPool:
        return [*running.values(), *unsent]
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """A worker ends quietly on Ctrl-C, and does not outlive a run that was killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
