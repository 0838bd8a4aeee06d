import json

from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.corpora.gold import read_gold
from clinseq.pipeline.corrections.actions import Add, Quote, Reject
from clinseq.pipeline.corrections.files import store_corrections
from clinseq.pipeline.records import Extraction, Note, Passage


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_three_files(out, export, text):
    folder = export("gold", "--all") / "ann"
    assert (folder / "ward" / "clinic.txt").read_bytes() == text.encode()
    gold = lines_of(folder / "gold.jsonl")
    assert [(each["label"], each["type"], each["date"], each["stop"], each["rank"]) for each in gold[:3]] == [
        ("aspirin", "medication", "2019", None, 0),
        ("heart attack", "problem", "2021-03-14", "2021-03-14", 1),
        ("admission", "encounter", "2021-03-14", "2021-03-18", 2),
    ]
    assert [(each["text"], each["doc_time"]) for each in gold[0]["mentions"]] == [("aspirin", "before_overlap")]
    assert [(each["text"], each["kind"]) for each in lines_of(folder / "not_events.jsonl")] == [
        ("fever", "negated"),
        ("gout", "other_person"),
        ("CT", "planned"),
    ]
    others = lines_of(folder / "other_mentions.jsonl")
    assert [(each["text"], each["kind"]) for each in others] == [("pneumonia", "hedged"), ("BP", "routine")]
    assert len(read_gold(folder).mentions) == 11


def test_only_reviewed_patients_are_taken_and_with_their_corrections(out, add_patient, run_export, tmp_path, text):
    add_patient("bob", Extraction([Note(id="a.txt", text="Well.")], [], [], []))
    refused = run_export("gold", tmp_path / "gold")
    assert (refused.exit_code, "no patient has been reviewed" in refused.stderr) == (2, True)

    def quote(words):
        return Quote("ward/clinic.txt", text.index(words), text.index(words) + len(words), words)

    aspirin, fever = store.read_timeline(out / "ann")[0], quote("fever")
    added = Passage(f"{fever.note}:{fever.start}-{fever.end}", fever.note, fever.start, fever.end, "fever")
    store_corrections(out / "ann", [Reject("ann", (quote("aspirin"),)), Add("ann", (fever,))])
    store.write_timeline(out / "ann", [replace(aspirin, label="fever", mentions=(added,))])
    result = run_export("gold", tmp_path / "gold")
    assert "left out as not reviewed (--all takes them too): bob" in result.stderr
    assert [path.name for path in (tmp_path / "gold").iterdir()] == ["ann"]
    labels = {text[each.start : each.end]: each for each in read_gold(tmp_path / "gold" / "ann").mentions}
    assert (labels["fever"].status, labels["fever"].polarity) == ("fact", "positive")
    assert "aspirin" not in labels


def test_notes_of_a_table_become_dated_files_inside_the_folder(add_patient, export):
    notes = [Note(id="901", date="2021-03-18", text="Well."), Note(id="../up.txt", text="Well.")]
    add_patient("bob", Extraction(notes, [], [], []))
    names = [note.id for note in read_gold(export("gold", "--all") / "bob").notes]
    assert names == ["2021-03-18_901.txt", "undated____up.txt"]
