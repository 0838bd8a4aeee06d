import doctest
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import clinseq
from clinseq.cli.main import main

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "api.md"


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    """The two notes of the manual's first example, as a patient's folder."""
    folder = tmp_path_factory.mktemp("notes") / "ann"
    folder.mkdir()
    for name, text in re.findall(r'"(\w+\.txt)": "(.+)",', PAGE.read_text()):
        (folder / name).write_text(text.replace(r"\n", "\n"))
    return folder


@pytest.fixture(scope="module")
def out(notes):
    out = notes.parent / "out"
    result = CliRunner().invoke(main, ["run", str(notes), "-o", str(out), "--no-report"])
    assert result.exit_code == 0, result.output
    return out


def test_the_manuals_examples(out, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, globs={"out": out})
    assert (failed, attempted) == (0, PAGE.read_text().count(">>> "))


def test_the_api_and_the_command_give_the_same_timeline(notes, out):
    texts = {path.name: path.read_text() for path in notes.iterdir()}
    assert list(clinseq.timelines(notes)) == list(clinseq.load(out)) == [clinseq.timeline(texts, patient="ann")]


def test_importing_loads_nothing():
    code = "import sys, clinseq; print([name for name in sys.modules if name.startswith(('clinseq.', 'msgspec'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_every_public_name_is_there():
    assert [getattr(clinseq, name).__name__ for name in clinseq.__all__] == clinseq.__all__


def test_ids_and_dates_as_a_database_gives_them():
    timeline = clinseq.timeline(
        [clinseq.SourceNote(17, "Well.", date(2020, 5, 2))], patient=7, birth_date=date(1950, 2, 3)
    )
    assert timeline.patient == "7"
    assert (timeline.notes[0].id, timeline.notes[0].date, timeline.birth_date) == ("17", "2020-05-02", "1950-02-03")


@pytest.mark.parametrize(
    ("notes", "options", "message"),
    [
        ([], {}, "no note of patient can be read"),
        ([float("nan")], {}, "note note1: Expected `str`, got `float`"),
        ("cough \ud800", {}, "lone surrogate"),
        (pd.DataFrame({"text": ["Cough."]}), {}, "give its column of texts"),
        (Path("notes"), {}, "call clinseq.timelines"),
        ([clinseq.SourceNote("a", "Cough."), clinseq.SourceNote("a", "Fever.")], {}, "the same id"),
        ("Cough.", {"date_order": "ymd"}, "must be mdy or dmy"),
        ("Cough.", {"birth_date": "1950"}, "birth_date"),
    ],
)
def test_bad_input(notes, options, message):
    with pytest.raises(clinseq.InputError, match=message):
        clinseq.timeline(notes, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "nope"}, "nope is no text encoding"),
        ({"columns": {"txt": "words"}}, "a role: must be text or patient"),
        ({"source": pd.DataFrame()}, "source: must be a path"),
    ],
)
def test_bad_options_for_a_cohort(notes, options, message):
    with pytest.raises(clinseq.InputError, match=message):
        clinseq.timelines(**{"source": notes} | options)


def test_a_window_needs_its_unit(out):
    with pytest.raises(clinseq.InputError, match="180d"):
        clinseq.query(out, "MI", within=180)


def test_a_byte_order_mark_is_no_part_of_a_note(tmp_path):
    (tmp_path / "a.txt").write_text("Has asthma.", "utf-8-sig")
    (timeline,) = clinseq.timelines(tmp_path, encoding="UTF8")
    assert timeline.notes[0].text == "Has asthma."


def test_a_note_that_cannot_be_read_is_warned_of(tmp_path):
    (tmp_path / "a.txt").write_text("Has asthma.")
    (tmp_path / "b.txt").write_bytes(b"caf\xe9")
    with pytest.warns(UserWarning, match=r"b\.txt"):
        (timeline,) = clinseq.timelines(tmp_path)
    assert [note.id for note in timeline.notes] == ["a.txt"]


def test_an_empty_frame_has_its_columns():
    frame = clinseq.to_frame([])
    assert (len(frame), str(frame.start_earliest.dtype)) == (0, "datetime64[s]")
