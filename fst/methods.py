"""The one entry to all methods."""

from importlib import import_module

import numpy as np

from clinseq.fst.evidence import gather_evidence
from clinseq.fst.problem import Alignment, Dating, Problem, TooLongError
from clinseq.fst.settings import Settings
from clinseq.fst.timeline import Draft, finish

__all__ = ["TooLongError", "align"]


def align(problem: Problem, settings: Settings, dating: Dating | None = None) -> Alignment:
    """Merge the items into events and order them. Raises TooLongError if the method cannot take the record.

    `dating` is asked for the events' bounds once the merges are settled; without it they come from the items'.
    """
    if not len(problem.note):
        return Alignment(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0))
    evidence = gather_evidence(problem, settings)
    # Each method is the module of its name, imported late because SciPy and pynini are slow to load.
    draft: Draft = import_module(f"clinseq.fst.{settings.method}").propose(evidence, settings)
    return finish(draft, evidence, settings, dating)
