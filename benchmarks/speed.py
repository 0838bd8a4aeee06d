"""Time clinseq on the patients of CORPUS, against medspaCy and against itself. docs/speed.md gives the method."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import click
from msgspec.structs import replace

from clinseq.pipeline.corpora.inline import read_inline
from clinseq.pipeline.records import Patient, SourceNote
from clinseq.pipeline.sources.charts import MAX_NOTE_BYTES, Reading
from clinseq.pipeline.sources.inputs import open_input
from clinseq.pipeline.vocabulary.tables import read_entries

CLINSEQ = str(Path(sys.executable).with_name("clinseq"))
WHOLE_JOB = ("run", "--no-report")
TERMS = 4000
WARM_UP_PATIENTS = 5
PATIENTS_A_TURN = 5
EXISTING = click.Path(exists=True, path_type=Path)

Rows = Iterator[tuple[str, str]]


class Cost(NamedTuple):
    """`megabytes` is the peak of the largest process."""

    wall: float
    cpu: float
    megabytes: float


def cost_of(*arguments: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([CLINSEQ, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"clinseq {' '.join(arguments)} ended with {process.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def run(patients: Sequence[Patient], command: Sequence[str] = WHOLE_JOB, jobs: int = 1) -> Cost:
    """The real command, from a table to a fresh folder."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "notes.jsonl")
        with table.open("w") as rows:
            for patient in patients:
                for note in patient.notes:
                    row = {"patient": patient.id, "note_id": note.id, "text": note.text, "date": note.date}
                    print(json.dumps(row), file=rows)
        return cost_of(*command, str(table), "--out", str(Path(folder, "out")), "--jobs", str(jobs))


def texts(patients: Sequence[Patient]) -> list[str]:
    return [note.text for patient in patients for note in patient.notes]


def words(patients: Sequence[Patient]) -> int:
    return sum(len(text.split()) for text in texts(patients))


def tenfold(small: Cost, large: Cost) -> str:
    return (
        f"{large.cpu / small.cpu:.1f} times ({small.cpu:.1f} s, {large.cpu:.1f} s); "
        f"{small.megabytes:.0f} MB, {large.megabytes:.0f} MB"
    )


def start_rows(patients: Sequence[Patient]) -> Rows:
    yield "`clinseq --help`, median of 5", f"{sorted(cost_of('--help').wall for _ in range(5))[2]:.2f} s"
    five = next(replace(patient, notes=patient.notes[:5]) for patient in patients if len(patient.notes) >= 5)
    yield "five notes from cold, median of 5", f"{sorted(run([five], ['run']).wall for _ in range(5))[2]:.2f} s"


def scaling_rows(patients: Sequence[Patient]) -> Rows:
    tenth = len(patients) // 10
    yield f"{10 * tenth} patients against {tenth}", tenfold(run(patients[:tenth]), run(patients[: 10 * tenth]))
    one, two = run(patients).wall, run(patients, jobs=2).wall
    yield "two jobs against one", f"{one / two:.2f} times ({one:.1f} s, {two:.1f} s)"


def long_note_rows(patients: Sequence[Patient]) -> Rows:
    prose = "\n".join(texts(patients)).encode("ascii", "ignore").decode()
    notes = {
        "one unbroken line of 1 MB": ("".join(prose.split()), 1_000_000),
        "1 MB of digits and slashes": ("".join(random.Random(0).choices("0123456789// ", k=1_000_000)), 1_000_000),
        "a 2 MB note of sentences": (prose, MAX_NOTE_BYTES),
    }
    for name, (text, size) in notes.items():
        filled = text * (size // len(text) + 1)
        small, large = (run([Patient("long", (SourceNote("note", filled[:cut]),))]) for cut in (size // 10, size))
        yield f"{name}, against a tenth of it", tenfold(small, large)


def long_record_rows(fhir: Path) -> Rows:
    longest = max((chart.patient for chart in open_input(fhir, Reading()).charts), key=lambda each: len(each.notes))
    notes = tuple(sorted(longest.notes, key=lambda note: note.date or ""))
    tenth = len(notes) // 10
    small, large = (run([replace(longest, notes=notes[:count])]) for count in (tenth, 10 * tenth))
    yield f"one record's {10 * tenth} notes against its first {tenth}", tenfold(small, large)


def cohort_rows(patients: Sequence[Patient], size: int) -> Rows:
    cohort: list[Patient] = []
    for patient in cycle(patients):
        if size <= 0:
            break
        cohort.append(replace(patient, id=f"{patient.id}-{len(cohort)}", notes=patient.notes[:size]))
        size -= len(patient.notes)
    name = f"{len(texts(cohort)):,} notes, {words(cohort):,} words ({len(patients)} patients repeated under new ids)"
    walls = []
    for jobs in (2, 1):
        cost = run(cohort, jobs=jobs)
        walls.append(cost.wall)
        yield f"{name}, --jobs {jobs}", f"{cost.wall:.0f} s ({cost.cpu:.0f} s of CPU), {cost.megabytes:.0f} MB"
    yield "two jobs against one, on these", f"{walls[1] / walls[0]:.2f} times"


def medspacy_rows(patients: Sequence[Patient], python: Path) -> Rows:
    """The two take turns, so that a change in the machine's load falls on both."""
    warm_up, timed = patients[:WARM_UP_PATIENTS], patients[WARM_UP_PATIENTS:]
    ours = {
        f"`clinseq {' '.join(command)}`": run(patients, command).cpu - run(warm_up, command).cpu
        for command in (("extract",), WHOLE_JOB)
    }
    # Imported late: a child process's peak memory counts that of its parent.
    from clinseq.pipeline.extract import extract
    from clinseq.pipeline.models import load_models
    from clinseq.pipeline.settings import load_settings

    settings = load_settings()
    models = load_models(None, settings)
    names = sorted({name for entry in read_entries().values() for name in (entry.concept, *entry.synonyms)})
    timer = [str(python), str(Path(__file__).with_name("medspacy_timer.py"))]
    with subprocess.Popen(timer, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as medspacy:
        print(json.dumps(random.Random(0).sample(names, TERMS)), file=medspacy.stdin, flush=True)

        def turn(batch: Sequence[Patient]) -> tuple[float, float]:
            print(json.dumps(texts(batch)), file=medspacy.stdin, flush=True)
            answer = medspacy.stdout.readline() if medspacy.stdout else ""
            start = time.process_time()
            for patient in batch:
                extract(patient, models, settings)
            return float(answer), time.process_time() - start

        turn(warm_up)
        turns = [turn(timed[first : first + PATIENTS_A_TURN]) for first in range(0, len(timed), PATIENTS_A_TURN)]
    theirs, extracting = map(sum, zip(*turns, strict=True))
    count = words(timed)
    yield f"medspaCy on {len(texts(timed))} notes, {count:,} words", f"{1e6 * theirs / count:.0f} µs a word"
    for name, seconds in ({"`extract`, in memory": extracting} | ours).items():
        yield f"{name}, against medspaCy", f"{theirs / seconds:.1f} times ({1e6 * seconds / count:.0f} µs a word)"


@click.command(help=__doc__)
@click.argument("corpus", type=EXISTING)
@click.option("--medspacy", type=EXISTING, help="A Python interpreter that has medspaCy 1.3.1.")
@click.option("--fhir", type=EXISTING, help="A FHIR export, whose longest record is timed.")
@click.option("--long-notes", is_flag=True, help="Also time notes of 1 and 2 MB.")
@click.option("--notes", type=click.IntRange(1), help="Also run a cohort of this many notes, by repeating patients.")
def main(corpus: Path, medspacy: Path | None, fhir: Path | None, long_notes: bool, notes: int | None) -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    patients = [read_inline(folder).unlabelled() for folder in sorted(corpus.iterdir()) if folder.is_dir()]
    random.Random(0).shuffle(patients)
    parts = [start_rows(patients), scaling_rows(patients)]
    parts += [long_note_rows(patients)] if long_notes else []
    parts += [long_record_rows(fhir)] if fhir else []
    parts += [cohort_rows(patients, notes)] if notes else []
    parts += [medspacy_rows(patients, medspacy)] if medspacy else []
    print("| what | measured | load |\n|---|---|---|")
    for part in parts:
        for name, figure in part:
            print(f"| {name} | {figure} | {os.getloadavg()[0]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
