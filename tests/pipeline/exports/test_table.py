import csv

import pytest

from clinseq.pipeline.records import Event, Extraction, Note, Passage


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_for_each_event(out, export):
    path = export("csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfpatient,event,label,")
    columns = ("label", "start", "start_precision", "start_latest", "stop_status", "modality", "mentions")
    rows = [tuple(row[name] for name in columns) for row in rows_of(path)]
    assert len(rows) == 6
    assert rows[0] == ("aspirin", "2019", "year", "2019-12-31", "ongoing", "actual", "1")
    assert rows[1] == ("heart attack", "2021-03-14", "day", "2021-03-14", "ended", "actual", "2")
    assert rows[5] == ("pneumonia", "", "", "2021-03-18", "unknown", "hedged", "1")


@pytest.mark.parametrize(
    ("words", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+ve culture", "'+ve culture"),
        ("\t- cough", "'- cough"),
        ("@home", "'@home"),
        ("cough;=1+1", "cough;'=1+1"),
        ('x-ray, "PA"\nview', 'x-ray, "PA" view'),
    ],
)
def test_no_cell_is_a_formula(add_patient, export, words, cell):
    mentions = (Passage("m", words, 0, len(words), words),)
    event = Event(id="e", label=words, type="problem", concept=words, rank=0, mentions=mentions)
    add_patient(words, Extraction([Note(id=words, text=words)], [], [], []), [event])
    (row,) = rows_of(export("csv"))
    assert {row[name] for name in ("patient", "label", "concept", "first_note", "passage")} == {cell}
