import pytest

from clinseq.cli.export import FORMATS
from clinseq.pipeline.records import Extraction, Note


def contents(path):
    return {each.relative_to(path): each.read_bytes() for each in [path, *path.rglob("*")] if each.is_file()}


@pytest.mark.parametrize("format", FORMATS)
def test_exports_are_private_and_repeatable(out, export, format):
    path = export(format, "--all")
    assert contents(path) == contents(export(format, "--all", name="again")) != {}
    assert {each.stat().st_mode & 0o077 for each in [path, *path.rglob("*")] if each == path or each.is_file()} == {0}


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_patient_is_named_and_the_rest_are_written(out, add_patient, run_export, tmp_path, format):
    add_patient("abe", Extraction([Note(id="a.txt", text="Well.")], [], [], []))
    (out / "abe" / "timeline.jsonl").unlink()
    result = run_export(format, tmp_path / "exported", "--all")
    assert (result.exit_code, "Wrote 1 patient " in result.stderr, "abe/timeline.jsonl" in result.stderr) == (
        1,
        True,
        True,
    )
    assert any(b"aspirin" in content for content in contents(tmp_path / "exported").values())


def test_edits_to_an_earlier_export_are_not_overwritten_unasked(out, export, run_export):
    edited = export("brat") / "ann" / "ward_clinic.ann"
    edited.write_text("")
    assert (run_export("brat", edited.parents[1]).exit_code, edited.read_text()) == (2, "")
    export("brat", "--force")
    assert edited.read_text().startswith("T1\t")


def test_a_file_and_a_folder_are_not_taken_for_each_other(out, export, run_export):
    assert "this export is a folder" in run_export("brat", export("csv")).stderr
    assert "this export is one file" in run_export("csv", out).stderr


@pytest.mark.parametrize(
    ("format", "name", "message"),
    [
        ("csv", "events.xlsx", "is a .csv file, not a .xlsx file"),
        ("fhir", "all.ndjson", "is a folder, not a .ndjson file"),
        ("csv", "-", "not written to stdout"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(out, run_export, tmp_path, monkeypatch, format, name, message):
    monkeypatch.chdir(tmp_path)
    result = run_export(format, name)
    assert (result.exit_code, message in result.stderr, (tmp_path / name).exists()) == (2, True, False)
