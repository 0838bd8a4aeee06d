from collections import defaultdict
from pathlib import Path

import pytest

from clinseq.pipeline.corpora.inline import read_inline

CORPUS = Path(__file__).parents[3] / "corpus"
NOTE = "@ clinic 2021-03-14\nHad {gout|g past} in {2019|@2019}, then {asthma|a ongoing}.\n"
EVENTS = "g|problem|1|2019|ended|gout\na|problem|2|2020-05|ongoing|asthma\n"


def test_every_patient_reads_without_fault_and_no_note_stands_in_two_splits():
    splits = defaultdict(set)
    for split in filter(Path.is_dir, CORPUS.iterdir()):
        for folder in filter(Path.is_dir, split.iterdir()):
            patient = read_inline(folder)
            assert patient.notes, folder
            for key in (patient.id, *(" ".join(note.text.lower().split()) for note in patient.notes)):
                splits[key].add(split.name)
    assert set().union(*splits.values()) >= {"train", "dev", "test"}
    assert [names for names in splits.values() if len(names) > 1] == []


def test_a_sound_patient_passes(tmp_path, invoke):
    (tmp_path / "n.note").write_text(NOTE)
    (tmp_path / "events.tsv").write_text(EVENTS)
    assert "1 notes, 6 words, 2 mentions, 2 events" in invoke("corpus", "check", tmp_path).stdout


@pytest.mark.parametrize(
    ("sound", "broken", "message"),
    [
        ("{gout|g past}", "{gout|g past", "n.note, line 2: a mark is"),
        ("{gout|g past}", "{gout}", "n.note, line 2: a mark is"),
        ("{gout|", "{gout |", "n.note, line 2: a mark is"),
        ("g past", "g pats", "unknown label"),
        ("g past", "x past", "neither a type nor an event"),
        ("g past", "g past neg", "takes one of"),
        ("{gout|g past}", "gout", "g has no mention"),
        ("@2019", "@2019-02-30", "a date must be a real"),
        ("@ clinic", "@ memo", "n.note, line 1"),
        ("|1|2019", "|3|2019", "g is dated before a but not ranked before it"),
        ("|1|2019", "|2|2019", "g is dated before a but not ranked before it"),
        ("|1|2019", "|-|2019", "g has a date but no rank"),
        ("2019|ended", "2019|2018", "g stops before it starts"),
        ("a|problem", "g|problem", "g is listed twice"),
    ],
)
def test_faults_are_rejected(tmp_path, invoke, sound, broken, message):
    (tmp_path / "n.note").write_text(NOTE.replace(sound, broken))
    (tmp_path / "events.tsv").write_text(EVENTS.replace(sound, broken))
    assert message in invoke("corpus", "check", tmp_path, status=1).stderr
