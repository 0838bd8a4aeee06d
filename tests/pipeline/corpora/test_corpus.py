import json
from collections import Counter
from pathlib import Path

import pytest

from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.corpora.gold import read_gold, write_gold
from clinseq.pipeline.corpora.inline import read_inline
from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention, GoldNote, GoldPatient
from clinseq.pipeline.errors import InputError, UsageError

DEV = Path(__file__).parents[3] / "corpus" / "dev"
NEGEX = """line number\tCondition\tsentence\tnegation_status\ttemporality\texperiencer
1\tleft DVT\tUltrasound shows no LEFT   DVT.\tNegated\tRecent\tPatient
2\tgout\tHer brother has GOUT.\tAffirmed\tHistorical\tFamily member
3\tasthma\tLungs clear.\tAffirmed\tRecent\tPatient
4\tpain\tCall from Spain for PAIN.\tAffirmed\tNot particular\tPatient
"""
GOLD = (
    '{"id": "a", "date": "2021-03", "rank": 1, "mentions": [{"note": "a.txt", "start": 0, "end": 4, "text": "Gout"}]}'
)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def test_negex_undoes_the_capitals_and_counts_what_it_cannot_place(tmp_path):
    corpus = read_corpus(write(tmp_path, {"kit.tsv": NEGEX}))
    assert [(p.notes[0].text, m.start, m.end, m.status) for p in corpus.patients for m in p.mentions] == [
        ("Ultrasound shows no left DVT.", 20, 28, "negated"),
        ("Her brother has gout.", 16, 20, "other_person"),
        ("Call from Spain for pain.", 20, 24, "hypothetical"),
    ]
    assert (corpus.format, corpus.licence, corpus.patients[0].exhaustive) == ("negex", "Apache-2.0", False)
    assert "1 of 4 rows are not used" in corpus.warnings[0]


def test_gold_written_from_inline_labels_reads_back(tmp_path):
    patient = read_inline(DEV / "lupus_nephritis_us")
    write_gold(patient, tmp_path)
    again = read_gold(tmp_path)
    assert [note.text for note in again.notes] == [note.text for note in patient.notes]
    assert (Counter(again.mentions), again.events) == (Counter(patient.mentions), patient.events)
    assert again.exhaustive and again.dated


def test_an_event_that_is_only_ever_hedged_is_in_neither_gold_file(tmp_path):
    mentions = [GoldMention("a.txt", 1, 4, event="pe", status="hedged"), GoldMention("a.txt", 9, 12, status="negated")]
    write_gold(GoldPatient("p", [GoldNote("a.txt", "?PTE, no DVT")], mentions, [GoldEvent("pe")]), tmp_path)
    lines = {path.stem: [*map(json.loads, path.read_text().splitlines())] for path in tmp_path.glob("*.jsonl")}
    assert lines == {
        "gold": [],
        "not_events": [{"note": "a.txt", "start": 9, "end": 12, "text": "DVT", "kind": "negated"}],
        "other_mentions": [{"note": "a.txt", "start": 1, "end": 4, "text": "PTE", "kind": "hedged"}],
    }


def test_plain_gold_is_not_exhaustive_and_an_unlabelled_folder_is_reported(tmp_path):
    files = {"b/a.txt": "Gout", "b/gold.jsonl": GOLD, "c/a.txt": "Gout", "LICENSE": "MIT License\n"}
    corpus = read_corpus(write(tmp_path, files))
    [patient] = corpus.patients
    assert (corpus.format, corpus.licence, patient.id, patient.exhaustive) == ("gold", "MIT", "b", False)
    assert patient.events == [GoldEvent("a", rank=1, start="2021-03")]
    assert corpus.warnings == (f"{tmp_path / 'c'}: no labels, so not used",)


def test_brat_documents_of_one_name_stay_apart(tmp_path):
    files = {
        f"{name}/ed.{end}": text for name in "ba" for end, text in [("txt", "Gout"), ("ann", "T1\tProblem 0 4\tGout")]
    }
    assert [patient.id for patient in read_corpus(write(tmp_path, files)).patients] == ["a/ed", "b/ed"]


@pytest.mark.parametrize(
    ("files", "error", "cause"),
    [
        ({"a.txt": "Gout"}, UsageError, "no labels found"),
        ({"train/a.ann": "", "test/b.ann": ""}, UsageError, "a train and a test split"),
        ({"a.ann": "", "gold.jsonl": ""}, UsageError, "mixes brat"),
        ({"a.ann": ""}, InputError, "a.txt: No such file"),
        ({"a.ann": "T1\tDrug 0 4\tGout", "a.txt": "Gout"}, InputError, "no problem, test"),
        ({"a.txt": "Cold", "gold.jsonl": GOLD}, InputError, "quotes other words"),
        ({"b.txt": "Gout", "gold.jsonl": GOLD}, InputError, "names no .txt note"),
        ({"a.txt": "Gout", "gold.jsonl": f"{GOLD}\n{GOLD}"}, InputError, "listed twice"),
        ({"a.txt": "Gout", "gold.jsonl": GOLD.replace("-03", "-13")}, InputError, "not in the calendar"),
        ({"kit.tsv": NEGEX.replace("Negated", "No")}, InputError, "line 2: expected"),
    ],
)
def test_faults(tmp_path, files, error, cause):
    with pytest.raises(error, match=cause):
        read_corpus(write(tmp_path, files))
