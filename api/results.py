"""Reading and questioning what `clinseq run` wrote. No model is loaded."""

from collections.abc import Iterator
from datetime import date
from os import PathLike
from pathlib import Path

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.exports.patients import Timeline, read_patient
from clinseq.pipeline.query.answers import Answer, answer, pose, vocabulary_of
from clinseq.pipeline.store import patient_folders


def load(out: str | PathLike[str]) -> Iterator[Timeline]:
    """The timelines in OUT, or in one patient's folder, one at a time and with their corrections."""
    return map(read_patient, patient_folders(Path(out)))


def query(
    out: str | PathLike[str],
    term: str,
    *,
    as_of: date | str | None = None,
    within: str | None = None,
    active: bool = False,
    at_least: int = 1,
    before: str | None = None,
    after: str | None = None,
    config: str | PathLike[str] | None = None,
) -> list[Answer]:
    """An answer for each patient, as `clinseq query` gives it."""
    try:
        # By way of text, so that a datetime or a pandas Timestamp loses its time of day.
        day = None if as_of is None else date.fromisoformat(str(as_of)[:10])
    except ValueError:
        raise UsageError("as_of: is not a day; write it as YYYY-MM-DD") from None
    within = None if within is None else str(within)
    vocabulary = vocabulary_of(None if config is None else Path(config))
    question = pose(
        vocabulary, term, as_of=day, within=within, active=active, at_least=at_least, before=before, after=after
    )
    return [answer(question, folder) for folder in patient_folders(Path(out))]
