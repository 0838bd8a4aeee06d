"""A damaged corpus is either refused with an InputError, or read into labels that fit their notes."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.errors import InputError

SAMPLES = {
    "brat": {
        "a.txt": "Gout, then a CT in May.",
        "a.ann": "T1\tProblem 0 4\tGout\nE1\tProblem:T1\nT2\tTest 11 12;13 15\ta CT\nT3\tDate 19 22\tMay\n"
        "A1\tPOLARITY E1 NEG\nR1\tBEFORE Arg1:E1 Arg2:T2\nR2\tIDENTICAL Arg1:T1 Arg2:T2\n*\tOVERLAP T2 T3\n",
    },
    "inline": {
        "a.note": "@ clinic 2021-03-14\n{Gout|gout ongoing} for {3 days|@P3D} in {May|@2020-05}, no {CT|test neg}.",
        "events.tsv": "id | type | rank | start | stop | label\ngout | problem | 1 | 2020-05 | ongoing | gout\n",
    },
    "gold": {
        "a.txt": "Gout, no CT.",
        "gold.jsonl": '{"id":"a","date":"2021-03","rank":1,"mentions":[{"note":"a.txt","start":0,"end":4}]}\n',
        "not_events.jsonl": '{"note":"a.txt","start":9,"end":11,"text":"CT","kind":"negated"}\n',
    },
}
PIECES = [*'{}|@\t\n\r ;:*-"[],019', "T1", "E1", "null", "9" * 30, "٣", "²", "\ufeff", "\x00", "\\ud800", ""]
INSERTS = st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3)
EDITS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 200), st.integers(0, 6), INSERTS), max_size=3)


@pytest.mark.parametrize("kind", SAMPLES)
@settings(derandomize=True, deadline=None, max_examples=150)
@given(edits=EDITS)
def test_damage(kind, edits):
    files = {name: text.encode() for name, text in SAMPLES[kind].items()}
    for which, place, length, inserted in edits:
        name = list(files)[which % len(files)]
        place %= len(files[name]) + 1
        files[name] = files[name][:place] + inserted + files[name][place + length :]
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            (Path(folder) / name).write_bytes(content)
        try:
            [patient] = read_corpus(Path(folder)).patients
        except InputError as error:
            assert edits
            assert folder in str(error)
            return
        links = patient.links
    texts = {note.id: note.text for note in patient.notes}
    assert all(0 <= mark.start < mark.end <= len(texts[mark.note]) for mark in [*patient.mentions, *patient.times])
    assert {mention.event for mention in patient.mentions} <= {None, *(event.id for event in patient.events)}
    assert all(link.first != link.second and max(link.first, link.second) < len(patient.mentions) for link in links)
