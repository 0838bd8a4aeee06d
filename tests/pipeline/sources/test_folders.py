import os

import pytest

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.records import Patient, SourceNote
from clinseq.pipeline.sources import charts
from clinseq.pipeline.sources.charts import LeftOut, Reading
from clinseq.pipeline.sources.inputs import open_input


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "in"

    return write


def notes_of(source, **reading):
    cohort = open_input(source, Reading(**reading))
    return {chart.patient.id: [note.id for note in chart.patient.notes] for chart in cohort.charts}


def only_chart(source, dates=None, **reading):
    (chart,) = open_input(source, Reading(**reading), dates).charts
    return chart


def test_one_patient_is_named_after_the_folder_and_keeps_line_ends(folder, monkeypatch):
    source = folder({"a.txt": "\ufeffCough.\r\nFever.\r\n", "B.TXT": "Rash."})
    patient = Patient("in", (SourceNote("B.TXT", "Rash."), SourceNote("a.txt", "Cough.\r\nFever.\r\n")))
    assert only_chart(source).patient == patient
    monkeypatch.chdir(source)
    assert only_chart(source.relative_to(source)).patient == patient


def test_other_files_are_left_out_and_only_likely_notes_warn(folder):
    chart = only_chart(folder({"a.txt": "Cough.", "gold.jsonl": "", "LICENSE.txt": "x", "._a.txt": b"\0", "b.pdf": ""}))
    assert chart.failures == ()
    assert chart.left_out[:2] == (LeftOut("._a.txt", "it is hidden"), LeftOut("LICENSE.txt", "it describes the folder"))
    assert [item.name for item in chart.left_out[2:]] == ["b.pdf", "gold.jsonl"]
    assert [warning.split(":")[0] for warning in chart.warnings] == ["b.pdf"]


def test_a_cohort_may_have_a_readme_and_nested_notes(folder):
    source = folder({"README.txt": "About", "ann/a.txt": "Cough.", "ann/old/b.txt": "Flu.", "bo/a.txt": "Rash."})
    assert notes_of(source) == {"ann": ["a.txt", "old/b.txt"], "bo": ["a.txt"]}


def test_notes_in_and_below_need_a_layout(folder):
    source = folder({"a.txt": "Cough.", "x/b.txt": "Rash."})
    with pytest.raises(UsageError, match=r"both in it \(a.txt\) and below it \(x/\).*--layout"):
        notes_of(source)
    assert notes_of(source, layout="patient") == {"in": ["a.txt", "x/b.txt"]}
    assert notes_of(source, layout="cohort") == {"x": ["b.txt"]}
    assert open_input(source, Reading("cohort")).warnings == ("a.txt: left out: it is in no patient's folder",)


def test_a_folder_of_cohorts_is_not_merged_by_accident(folder):
    source = folder({"site/ann/a.txt": "Cough.", "site/bo/a.txt": "Rash."})
    assert "may be several patients" in only_chart(source).failures[0].message
    assert notes_of(source, layout="cohort") == {"site": ["ann/a.txt", "bo/a.txt"]}


def test_missing_and_empty_inputs_are_wrong_calls(tmp_path, folder):
    with pytest.raises(UsageError, match=r"holds no \.txt notes"):
        notes_of(tmp_path)
    with pytest.raises(UsageError, match="gone: No such file"):
        notes_of(tmp_path / "gone")
    with pytest.raises(UsageError, match="give the folder that it is in"):
        notes_of(folder({"a.txt": "Cough."}) / "a.txt")


def test_an_empty_patient_fails_alone_and_out_is_no_patient(folder):
    source = folder({"ann/a.txt": "Cough.", "bo/gold.jsonl": "", "out/ann/notes.jsonl": ""})
    ann, bo = open_input(source, Reading(), out=source / "out").charts
    assert ann.failures == ()
    assert bo.failures[0].message == f"{source}/bo: holds no .txt notes"


def test_a_bad_note_costs_only_itself(folder):
    source = folder(
        {"a.txt": "Cough.", "b.txt": b"Caf\xe9", "c.txt": "x".encode("utf-16-le"), "d.txt": "x" * 2_000_001}
    )
    os.mkfifo(source / "e.txt")
    (source / "f.txt").symlink_to("gone")
    (source / "loop").symlink_to(".")
    chart = only_chart(source, layout="patient")
    assert [note.id for note in chart.patient.notes] == ["a.txt"]
    assert [failure.message.removeprefix(f"{source}/") for failure in chart.failures] == [
        "b.txt: not utf-8 text; name its encoding with --encoding",
        "c.txt: holds NUL bytes, so it is not plain text; if it is UTF-16, name that with --encoding",
        "d.txt: 2,000,001 bytes, over the limit of 2,000,000 for a note",
        "e.txt: not a regular file",
        "f.txt: No such file or directory",
    ]
    assert chart.left_out == (LeftOut("loop", "it is a link to a folder"),)
    assert str(source) not in " ".join(chart.warnings)


def test_another_encoding(folder):
    assert only_chart(folder({"a.txt": b"Caf\xe9"}), encoding="cp1252").patient.notes[0].text == "Café"


def test_too_many_notes_are_refused(folder, monkeypatch):
    monkeypatch.setattr(charts, "MAX_NOTES", 2)
    chart = only_chart(folder({f"{number}.txt": "Cough." for number in range(3)}))
    assert chart.patient.notes == ()
    assert chart.failures[0].message.endswith("3 notes, over the limit of 2 for a patient")


def test_empty_and_duplicate_notes_warn(folder):
    chart = only_chart(folder({"a.txt": "Cough.\nFever.", "b.txt": "Cough.\r\nFever.\r\n", "c.txt": " \n"}))
    assert chart.warnings == ("c.txt: left out: it is empty", "b.txt: is a duplicate of a.txt; both are read")


def test_note_dates(folder, tmp_path):
    source = folder({"a.txt": "Cough.", "b.txt": "Rash.", "c.txt": "Flu."})
    dates = tmp_path / "dates.csv"
    rows = ["in;a;03/04/2021", "in;b.txt;2021-01-01", "in;b.txt;2021-01-02", "in;z.txt;2021-01-01", "x;a;25/04/2021"]
    dates.write_text("\n".join(["Patient;Note;Date", *rows]))
    chart = only_chart(source, dates)
    assert [note.date for note in chart.patient.notes] == ["3-Apr-2021", None, None]
    assert chart.warnings == (
        "z.txt: --note-dates names it, but there is no such note",
        "b.txt: --note-dates gives it two dates, so neither is used",
    )


def test_note_dates_of_a_cohort_must_name_the_patient(folder, tmp_path):
    source = folder({"ann/a.txt": "Cough.", "bo/a.txt": "Rash."})
    dates = tmp_path / "dates.csv"
    dates.write_text("note,date\na.txt,2021-03-04\n")
    assert only_chart(source / "ann", dates).patient.notes[0].date == "2021-03-04"
    with pytest.raises(UsageError, match="no header with the columns patient, note, date"):
        open_input(source, Reading(), dates)


@pytest.mark.parametrize("below", ["", "ann"])
@pytest.mark.parametrize("out", ["out", "ann/out"])
def test_earlier_output_among_the_notes_is_passed_over(folder, out, below):
    written = (".lock", "index.html", "ann/manifest.json", "ann/timeline.html", "brat/ann/a.txt")
    source = folder({"ann/a.txt": "Cough."} | {f"{out}/{name}": "Cough." for name in written}) / below
    assert notes_of(source) == {"ann": ["a.txt"]}
    assert only_chart(source).warnings == ()


def test_a_patients_folder_cannot_be_the_output(folder):
    source = folder({"ann/a.txt": "Cough.", "bo/a.txt": "Rash."})
    with pytest.raises(UsageError, match="bo: holds notes of INPUT"):
        open_input(source, Reading(), out=source / "bo")
