import gzip
from contextlib import suppress
from datetime import date, datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.records import Patient, SourceNote
from clinseq.pipeline.sources.charts import Reading
from clinseq.pipeline.sources.inputs import open_input
from clinseq.pipeline.sources.table_dates import birth_day
from clinseq.pipeline.times.note_dates import date_notes

TEXT = 'Pain, "sharp".\nCafé.'
EXPECTED = [Patient("7", (SourceNote("1", TEXT, "2021-03-04"),))]
CSV = 'patient_id,note_id,date,text\n7,1,2021-03-04,"Pain, ""sharp"".\nCafé."\n'


@pytest.fixture
def table(tmp_path):
    def read(content, name="notes.csv", **reading):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return open_input(tmp_path / name, Reading(**reading))

    return read


def patients(cohort):
    return [chart.patient for chart in cohort.charts]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.csv", CSV),
        ("notes.csv", CSV.replace("7,1,", "7.0,1.0,")),
        ("notes.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        (
            "NOTES.CSV",
            '\ufeffNotes\r\n\r\nMRN;Note ID;Date;Text;\r\n;;;\r\n7;1;2021-03-04;"Pain, ""sharp"".\nCafé.";\r\n',
        ),
        ("notes.csv", '"patient", "id", "date", "note"\r7, 1, 2021-03-04, "Pain, ""sharp"".\nCafé."'),
        ("notes.csv", CSV + "patient_id,note_id,date,text\n"),
        ("note.tsv", 'note_id\tperson_id\tnote_date\tnote_text\n1\t7\t2021-03-04\t"Pain, ""sharp"".\nCafé."'),
        ("notes.jsonl", '{"patient": 7, "note": 1.0, "date": "2021-03-04", "text": "Pain, \\"sharp\\".\\nCafé."}\n\n'),
        (
            "notes.json",
            '[{"patient": 7, "id": 1, "date": "2021-03-04", "text": "Pain, \\"sharp\\".\\nCafé.", "x": []}]',
        ),
    ],
)
def test_tables_as_people_save_them(table, name, content):
    cohort = table(content, name)
    assert (patients(cohort), cohort.failures) == (EXPECTED, ())


def test_excel(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet("Notes")
    for row in (
        ["Notes"],
        [],
        [None, "MRN", "Note ID", "Date", "Text"],
        [],
        [None, 7.0, 1, datetime(2021, 3, 4), TEXT],
    ):
        sheet.append(row)
    book.save(tmp_path / "notes.xlsx")
    assert patients(open_input(tmp_path / "notes.xlsx", Reading())) == EXPECTED


def test_omop_as_parquet(tmp_path):
    columns = {"note_id": [1], "person_id": [7.0], "note_date": [date(2021, 3, 4)], "note_title": [None]}
    pyarrow.parquet.write_table(pyarrow.table(columns | {"note_text": [TEXT]}), tmp_path / "note.parquet")
    assert patients(open_input(tmp_path / "note.parquet", Reading())) == EXPECTED


def test_named_columns_and_encoding(table):
    content = CSV.replace("patient_id,note_id,date,text", "who,patient_id,when,words").encode("utf-16")
    columns = {"patient": "who", "note": "patient_id", "date": "When", "text": "words"}
    assert patients(table(content, columns=columns, encoding="utf-16")) == EXPECTED


def test_columns_cannot_be_named_for_fhir(table):
    with pytest.raises(UsageError, match="is FHIR, and the column options are for a table"):
        table('{"resourceType": "Patient"}', "export.ndjson", columns={"text": "words"})


def test_leading_spaces_count_in_offsets(table):
    assert patients(table("patient,text\n7,  Cough."))[0].notes[0].text == "  Cough."


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.csv", "", "no header with a patient and a text column"),
        ("notes.csv", "id,text\n1,Cough.\n", "--patient-column"),
        ("notes.csv", "patient,text\n", "no rows below the header"),
        ("notes.csv", "patient,text,Text\n1,a,b\n", "two columns are named text"),
        ("notes.csv", 'patient,text\n1,"Cough.\n2,"Rash."\n', "line 2: a quote is not closed"),
        ("notes.csv", CSV.encode("utf-16"), "not utf-8 text; name its encoding with --encoding"),
        ("notes.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-9], "not a whole gzip file"),
        ("notes.xlsx", CSV, "not a whole Excel file"),
        ("notes.parquet", CSV, "not a whole Parquet file"),
        ("notes.xls", CSV, "save it as .xlsx"),
        ("notes.csv.zip", b"PK\3\4\0", "unpack it first"),
        ("note.pdf", "%PDF-1.4", "save notes as .txt files"),
        ("notes.json", '{"patient": {"0": 7}, "text": {"0": "Cough."}}', "write an object for each row"),
        ("notes.json", '{"notes": [{"patient": 7, "text": "Cough."}]}', "write an object for each row"),
        ("notes.jsonl", "{\n", "line 1: "),
        ("notes.json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_table_that_cannot_be_read_names_the_cause(table, name, content, message):
    with pytest.raises(UsageError, match=f"{name}.*{message}"):
        table(content, name)


def test_a_bad_row_costs_only_itself(table):
    rows = b"1,a,Cough.\n1,b,Caf\xe9\n,c,Flu.\n1.2E+11,d,Flu.\n2,e,Pain, sharp.\nsecret words, torn off\n"
    cohort = table(b"patient,id,text\n" + rows)
    assert [failure.message.partition(", ")[2].split(";")[0] for failure in cohort.failures] == [
        "line 4: no patient id",
        "line 5: a spreadsheet has rounded the patient id",
        "line 6: more cells than the header has",
        "line 7: fewer cells than the header has",
    ]
    (chart,) = cohort.charts
    assert chart.patient.notes == (SourceNote("a", "Cough."),)
    assert chart.failures[0].message.endswith("line 3: not utf-8 text; name its encoding with --encoding")


def test_one_patient_needs_no_patient_column_but_must_be_declared(table):
    assert table("Notes\ndate,text\n2021-03-04,Cough.", "ann.csv", layout="patient").patients == ["ann"]
    with pytest.raises(UsageError, match="patient names 2 patients"):
        table("patient,text\n1,Cough.\n2,Rash.", layout="patient")


def test_a_note_split_over_rows(table):
    (patient,) = patients(table("PAT_ID,NOTE_ID,LINE,NOTE_TEXT\n1,a,10,Rash.\n1,a,2,Cough."))
    assert patient.notes == (SourceNote("a", "Cough.\nRash."),)


def test_repeated_ids_lose_no_note(table):
    (chart,) = table("patient,id,text\n1,a,Cough.\n1,a,Rash.\n1,b,Flu.\n1,b,Flu.").charts
    assert sorted(note.text for note in chart.patient.notes) == ["Cough.", "Flu.", "Rash."]
    assert len({note.id for note in chart.patient.notes}) == 3
    assert chart.warnings == (
        "a: 2 different notes have this id; each is read under a longer one",
        "b: is a duplicate, given more than once; it is read once",
    )


@pytest.mark.parametrize(("other", "day"), [("25/04/2021", "2021-04-03"), ("04/25/21 10:30", "2021-03-04")])
@pytest.mark.parametrize("spelled", ["03/04/2021", "3.4.21"])
def test_other_patients_rows_settle_the_date_order(table, spelled, other, day):
    first, _ = patients(table(f"patient,date,text\n1,{spelled},Cough.\n2,{other},Rash."))
    assert date_notes(first).notes[0].date == day


@pytest.mark.parametrize(
    ("spelled", "order", "day"),
    [
        ("1950-02-03T00:00:00", None, "1950-02-03"),
        ("1950/02/03", None, "1950-02-03"),
        ("3 Feb 1950", None, "1950-02-03"),
        ("03/02/1950", "dmy", "1950-02-03"),
        ("03/02/1950", None, None),
        ("03/02/50", "dmy", None),
        ("1950", None, None),
    ],
)
def test_birth_dates_are_never_guessed(spelled, order, day):
    assert birth_day(spelled, order) == day


@pytest.mark.parametrize(("other", "day"), [("25/01/1961", "1950-04-03"), ("1/25/1961", "1950-03-04")])
def test_other_patients_rows_settle_the_order_of_birth_dates(table, other, day):
    first, _ = patients(table(f"patient,dob,date,text\n1,3/4/1950,2021-06-01,Cough.\n2,{other},2021-06-01,Rash."))
    assert first.birth_date == day


def test_differing_birth_dates_warn(table):
    (chart,) = table("patient,dob,text\n1,1950-02-03,Cough.\n1,1961-01-01,Rash.").charts
    assert chart.patient.birth_date is None
    assert "different birth dates" in chart.warnings[0]


ROWS = ["1,,2021-01-01,Cough.", "2,a,2021-01-01,Flu.", "1,,2021-01-02,Cough.", "2,a,,Rash.", "2,a,,Rash.", "1,b,,"]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.permutations(ROWS))
def test_the_order_of_rows_does_not_count(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "shuffled.csv"

    def read(lines):
        path.write_text("\n".join(["patient,id,date,text", *lines]))
        return list(open_input(path, Reading()).charts)

    assert read(rows) == read(ROWS)


PIECES = [b",", b'"', b"\n", b"\r", b"\0", b"\xff", b"7", b"1950", b"/", b"-", b"a", b" ", b"99999999999999999999"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_no_bytes_crash_the_reader(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_bytes(b"patient,text,dob,date,line\n1,Cough.," + b"".join(pieces))
    with suppress(UsageError):
        assert all(chart.patient.notes or chart.failures for chart in open_input(path, Reading()).charts)
