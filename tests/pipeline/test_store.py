from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline import store
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.records import Event, Extraction, Mention, Note

EXTRACTION = Extraction([Note(id="a.txt", text="Cough.")], [], [], [Mention("m", "a.txt", 0, 5, "Cough")], "1950-02-03")
EVENTS = [Event(id="e", label="cough", type="problem", concept="cough", rank=1, mentions=())]


@pytest.fixture
def folder(tmp_path):
    store.write_extraction(tmp_path / "ann", "ann", EXTRACTION)
    store.write_timeline(tmp_path / "ann", EVENTS, ([], []))
    return tmp_path / "ann"


def test_what_is_written_is_read(folder):
    assert (store.read_extraction(folder), store.read_timeline(folder)) == (EXTRACTION, EVENTS)
    assert store.patient_folders(folder.parent) == store.patient_folders(folder) == [folder]
    assert {path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())} == {0o700, 0o600}


def test_no_output_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="holds no output of clinseq"):
        store.patient_folders(tmp_path)


def test_extracting_again_removes_all_that_followed_but_the_corrections(folder):
    (folder / "corrections.jsonl").touch()
    store.write_extraction(folder, "ann", EXTRACTION)
    assert {path.name for path in folder.iterdir()} == {"manifest.json", "corrections.jsonl", *store.EXTRACTED}
    with pytest.raises(InputError, match="has no timeline yet"):
        store.read_timeline(folder)
    store.clear_extraction(folder, "ann")
    with pytest.raises(InputError, match="failed or was cut short"):
        store.read_extraction(folder)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("mentions.jsonl", "", "mentions.jsonl: changed since"),
        ("corrections.jsonl", "{}", "corrections.jsonl: changed since"),
        ("timeline.jsonl", "", "timeline.jsonl: changed since"),
        ("timeline.jsonl", '{"id"', "timeline.jsonl, line 1: "),
        ("manifest.json", '{"format": 99}', "has format 99.*upgrade clinseq"),
        ("manifest.json", "{", "manifest.json: "),
    ],
)
def test_a_stale_or_damaged_timeline_is_refused(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        store.read_timeline(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"a.txt"', '"b.txt"', "has no note b.txt"), (":5", ":9", "is not within"), (":5", ":4", "the text is not that")],
)
def test_mentions_must_fit_the_notes(folder, old, new, message):
    path = folder / "mentions.jsonl"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"mentions.jsonl, line 1: .*{message}"):
        store.read_extraction(folder)


@pytest.mark.parametrize(
    ("patient", "name"),
    [("Zoë 7.b", "Zoë 7.b"), ("../x", "%2E.%2Fx"), ("/x", "%2Fx"), ("index.html", "index%2Ehtml"), ("%2F", "%252F")],
)
def test_folder_names(patient, name):
    assert store.patient_folder(Path("out"), patient) == Path("out", name)


IDS = st.builds(str.__mul__, st.text("./\\%2Fé\0 ", max_size=5), st.sampled_from([1, 100]))


@settings(derandomize=True, deadline=None)
@given(IDS, IDS)
def test_each_id_has_its_own_folder_inside_out(one, other):
    folder = store.patient_folder(Path("out"), one)
    assert folder.parent == Path("out")
    assert not folder.name.startswith(".")
    assert len(folder.name.encode()) <= 255
    assert (folder == store.patient_folder(Path("out"), other)) == (one == other)
