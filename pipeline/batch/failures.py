"""OUT/failures.jsonl: what stands failed in OUT, over all the runs that wrote into it."""

from collections.abc import Iterable, Set
from pathlib import Path

from msgspec.structs import replace

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_jsonl, write_jsonl
from clinseq.pipeline.sources.charts import Failure
from clinseq.pipeline.store import FAILURES, remove_files


def record_failures(out: Path, source: str | None, patients: Set[str], failures: Iterable[Failure]) -> None:
    """Replaces what was said of these patients and of this input. With no `source`, the run only aligned.

    The caller holds the lock.
    """
    try:
        earlier = read_jsonl(out / FAILURES, Failure) if (out / FAILURES).exists() else []
    except InputError as error:
        raise InputError(f"{error}; delete this file and run again") from None
    if source is None:
        kept = [old for old in earlier if old.patient not in patients or old.stage in ("read", "extract")]
        # Why a patient could not be extracted says more than that it cannot be aligned.
        unextracted = {old.patient for old in kept if old.note is None}
        new = [failure for failure in failures if failure.patient not in unextracted]
    else:
        kept = [old for old in earlier if old.patient not in patients and old.input != source]
        new = [replace(failure, input=source) for failure in failures]
    standing = sorted(kept + new, key=lambda failure: (failure.patient or "", failure.note or "", failure.input))
    if standing:
        write_jsonl(out / FAILURES, standing)
    else:
        remove_files(out, [FAILURES])
