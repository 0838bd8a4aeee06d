"""`align --from pairs`, on the least that another tool would write."""

import json

import pytest

from clinseq.cli.options import METHODS

NOTES = {"a.txt": "Has gout and asthma.", "b.txt": "Has anemia."}
GOUT, ASTHMA, ANEMIA = "a.txt:4-8", "a.txt:13-19", "b.txt:4-10"


def write(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def sequence(note, ranks):
    return {
        "note": note,
        "items": [{"id": name, "mentions": [name]} for name in ranks],
        "endpoints": [{"item": name, "edge": "start", "rank": rank} for name, rank in ranks.items()],
    }


A, B = sequence("a.txt", {ASTHMA: 0, GOUT: 1}), sequence("b.txt", {ANEMIA: 0})


@pytest.fixture
def align(tmp_path, invoke):
    (tmp_path / "p").mkdir()
    for name, text in NOTES.items():
        (tmp_path / "p" / name).write_text(text)
    spans = [("a.txt", 4, 8), ("a.txt", 13, 19), ("b.txt", 4, 10)]
    write(
        tmp_path / "spans", [{"patient": "p", "note": n, "start": s, "end": e, "excluded": None} for n, s, e in spans]
    )
    invoke("extract", tmp_path / "p", "-o", tmp_path / "out", "--spans", tmp_path / "spans")

    def align(sequences, pairs, *options, status=0):
        write(tmp_path / "out/p/sequences.jsonl", sequences)
        write(tmp_path / "out/p/pairs.jsonl", pairs)
        result = invoke("align", tmp_path / "out", "--from", "pairs", *options, status=status)
        if status:
            return result.stderr
        events = map(json.loads, (tmp_path / "out/p/timeline.jsonl").read_text().splitlines())
        return {tuple(passage["text"] for passage in event["mentions"]): event for event in events}

    return align


@pytest.mark.parametrize("method", METHODS)
def test_the_given_scores_decide_what_merges(align, method):
    events = align([A, B], [{"a": GOUT, "b": ANEMIA, "corefer": 0.99}], "--method", method)
    assert list(events) == [("asthma",), ("gout", "anemia")]


def test_the_given_scores_decide_the_order(align):
    pairs = [{"a": ANEMIA, "b": other, "order": {"start-start": {"before": 1}}} for other in (GOUT, ASTHMA)]
    assert list(align([A, B], pairs)) == [("anemia",), ("asthma",), ("gout",)]


@pytest.mark.parametrize("method", METHODS)
def test_ties_stay_ties(align, method):
    events = align([sequence("a.txt", {GOUT: 0, ASTHMA: 0}), B], [], "--method", method)
    assert events["gout",]["rank"] == events["asthma",]["rank"]


def test_a_close_call_keeps_both_and_each_names_the_other(align):
    events = align([A, B], [{"a": GOUT, "b": ANEMIA, "corefer": 0.4}])
    gout, anemia = events["gout",], events["anemia",]
    assert [other["event"] for other in gout["possibly_same"]] == [anemia["id"]]
    assert [other["event"] for other in anemia["possibly_same"]] == [gout["id"]]


@pytest.mark.parametrize(
    ("sequences", "pairs", "file"),
    [
        ([A, B], [{"a": GOUT, "b": "nothing"}], "pairs.jsonl"),
        ([A, B], [{"a": GOUT, "b": ANEMIA, "corefer": 2}], "pairs.jsonl"),
        ([A, B], [{"a": GOUT}], "pairs.jsonl"),
        ([A, B, B], [], "sequences.jsonl"),
        ([A, B | {"note": "c.txt"}], [], "sequences.jsonl"),
        ([A, B | {"endpoints": A["endpoints"]}], [], "sequences.jsonl"),
        ([A, sequence("b.txt", {"b.txt:0-3": 0})], [], "sequences.jsonl"),
        ([A, B | {"items": [{"id": ANEMIA, "mentions": []}]}], [], "sequences.jsonl"),
        ([A, B | {"items": [{"id": ANEMIA, "mentions": [ANEMIA, GOUT]}]}], [], "sequences.jsonl"),
    ],
    ids=[
        "unknown item",
        "no probability",
        "half a pair",
        "item twice",
        "unknown note",
        "another note's item",
        "unknown mention",
        "no mentions",
        "mention in two items",
    ],
)
def test_nonsense_is_refused_with_its_file(align, sequences, pairs, file):
    assert file in align(sequences, pairs, status=1)
