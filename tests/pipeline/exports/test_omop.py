import csv

import pytest
from omop_cdm.regular.cdm54 import tables

from clinseq.pipeline.records import Extraction, Mention, Note


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("table", [tables.NoteNlp.__table__, tables.Note.__table__], ids=str)
def test_columns_types_and_widths_are_those_of_cdm_5_4(out, add_patient, export, table):
    name, words = "n" * 3000, "pain " * 100
    notes = [Note(id=name, date="2020-01-01", text=words * 3)]
    add_patient("long", Extraction(notes, [], [], [Mention("m", name, 500, 1000, words)]))
    rows = rows_of(export("omop") / f"{table.name}.csv")
    assert list(rows[0]) == [column.name for column in table.columns]
    for column in table.columns:
        cells = [row[column.name] for row in rows]
        assert column.nullable or all(cells)
        assert not column.primary_key or len(set(cells)) == len(cells)
        kind = column.type.python_type
        for cell in filter(None, cells):
            assert str(getattr(kind, "fromisoformat", kind)(cell)) == cell
            assert len(cell) <= (getattr(column.type, "length", None) or len(cell))


def test_only_what_the_patient_has_or_had_exists(out, export, text):
    rows = {row["lexical_variant"]: row for row in rows_of(export("omop", name="note_nlp.csv"))}
    assert [words for words, row in rows.items() if row["term_exists"] == "N"] == ["fever", "gout", "pneumonia", "CT"]
    assert [rows[words]["term_temporal"] for words in ("heart attack", "aspirin", "CT")] == ["past", "present", ""]
    assert text.startswith("aspirin", int(rows["aspirin"]["offset"]))
    assert rows["fever"]["term_modifiers"] == (
        "negated=true,subject=patient,modality=actual,doc_time=overlap,excluded=negated,type=problem,"
        "patient=ann,note=ward/clinic.txt,concept=fever"
    )


@pytest.mark.parametrize(("second", "note_ids"), [("902", ["901", "902"]), ("901", ["1", "2"]), ("a.txt", ["1", "2"])])
def test_integer_ids_are_kept_where_they_can_be(add_patient, export, second, note_ids):
    for patient, note in (("17", "901"), ("18", second)):
        add_patient(patient, Extraction([Note(id=note, text="MI")], [], [], [Mention("m", note, 0, 2, "MI")]))
    folder = export("omop")
    assert [row["note_id"] for row in rows_of(folder / "note_nlp.csv")] == note_ids
    assert [tuple(row.values()) for row in rows_of(folder / "ids.csv")] == [
        (note_ids[0], "17", "17", "901"),
        (note_ids[1], "18", "18", second),
    ]


def test_an_undated_note_is_warned_of(add_patient, run_export, tmp_path):
    add_patient("bob", Extraction([Note(id="a.txt", text="Well.")], [], [], []))
    assert "bob: a.txt has no date" in run_export("omop", tmp_path / "omop").stderr
