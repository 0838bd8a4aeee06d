"""Going through the patients of OUT, where one that cannot be read must neither stop the rest nor go unnoticed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from clinseq.pipeline import store
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.outputs.terminal import inert

Result = TypeVar("Result")


def folder_of(out: Path, patient: str) -> Path:
    """By the patient's id, or by the name of the folder."""
    folders = {folder.resolve().name if folder == out else folder.name: folder for folder in store.patient_folders(out)}
    if found := folders.get(store.patient_folder(out, patient).name) or folders.get(patient.rstrip("/")):
        return found
    close = get_close_matches(patient, folders, 1)
    raise UsageError(inert(f"{out}: has no patient {patient}" + (f"; did you mean {close[0]}?" if close else "")))


def each_patient(folders: Iterable[Path], read: Callable[[Path], Result], faults: list[str]) -> Iterator[Result]:
    """What `read` refuses is added to `faults`."""
    for folder in folders:
        try:
            result = read(folder)
        except InputError as error:
            faults.append(inert(str(error)))
        else:
            yield result


def gap_warnings(out: Path) -> list[str]:
    """A patient whose note could not be read has a timeline all the same, and it may lack what that note says."""
    listed = out / store.FAILURES
    return [inert(f"{listed} lists notes or patients that failed, and are missing here")] if listed.exists() else []


def raise_faults(faults: Sequence[str]) -> None:
    if faults:
        raise InputError("\n".join(faults))
