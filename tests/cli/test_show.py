import pytest
from click.testing import CliRunner

from clinseq.cli.main import main
from clinseq.pipeline import store
from clinseq.pipeline.records import Conflict, Event, Extraction, Passage, Point, PossiblySame, Stop


def event(id, label, type="problem", notes=("a.txt",), **fields):
    mentions = tuple(Passage(note, note, 4, 4 + len(label), label) for note in notes)
    return Event(id=id, label=label, type=type, concept=label, rank=1, mentions=mentions, **fields)


def write(out, patient, events):
    store.write_extraction(out / patient, patient, Extraction([], [], [], [], birth_date="1950-02-03"))
    store.write_timeline(out / patient, events)


def show(*arguments):
    return CliRunner().invoke(main, ["show", *map(str, arguments)])


@pytest.fixture
def out(tmp_path):
    march = Point("2021-03", "2021-03-01", "2021-03-31")
    events = [
        event("e1", "gout", start=Point(None, "1950-02-03", "2021-03-17"), side="left"),
        event("e2", "aspirin", "medication", "abc", start=march, stop=Stop(earliest="2022-01-05", status="ongoing")),
        event("e3", "pneumonia", start=march, modality="hedged", conflicts=(Conflict("date", ()),),
              possibly_same=(PossiblySame("e1", 0.3),)),
    ]  # fmt: skip
    write(tmp_path, "ann", events)
    write(tmp_path, "bob", [])
    return tmp_path


def test_timeline(out):
    assert show(out, "ann").stdout.splitlines() == [
        "ann: 3 events",
        "#  Start           Type        Event                                  Stop                   Notes",
        "1  by 17 Mar 2021  problem     gout (left)                                                   a.txt",
        "2  Mar 2021        medication  aspirin                                ongoing at 5 Jan 2022  a, b +1",
        "3  Mar 2021        problem     pneumonia [suspected] [date conflict]                         a.txt",
        "                               [same as #1?]",
    ]


def test_mentions_are_quoted_on_request(out):
    assert '     a.txt:4 "gout"\n' in show(out, "ann", "--mentions").stdout


def test_a_patients_own_folder_serves_as_out(out):
    assert show(out / "bob").stdout == show(out / "bob", "bob").stdout == "bob: 0 events\n"


def test_unknown_patient_is_a_wrong_call(out):
    result = show(out, "anne")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "has no patient anne; did you mean ann?" in result.stderr


def test_a_damaged_patient_is_named_and_the_rest_are_shown(out):
    (out / "ann" / "timeline.jsonl").write_text("{")
    result = show(out)
    assert (result.exit_code, result.stdout) == (1, "bob: 0 events\n")
    assert "timeline.jsonl, line 1" in result.stderr


def test_control_characters_are_spelled_out(tmp_path):
    write(tmp_path, "p", [event("e1", "a\x1b[2J\r\nb\x9b\u202e", notes=["n\x07"])])
    text = show(tmp_path, "--mentions").stdout
    assert r'n\x07:4 "a\x1b[2J b\x9b\u202e"' in text
    assert text.replace("\n", "").isprintable()
