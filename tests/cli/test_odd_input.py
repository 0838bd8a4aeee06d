"""What real exports, other tools and bad copies hand to `clinseq run`."""

import json
import shutil
from pathlib import Path

import pytest

from clinseq.pipeline.models import SHIPPED

TEXT = "Date of visit: 2021-03-04\n\nShe has pneumonia today. She had an appendectomy at age 12.\n"
START = TEXT.index("pneumonia")


@pytest.fixture(autouse=True)
def patient(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ann").mkdir()
    Path("ann/a.txt").write_text(TEXT)


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def give(*spans):
    usual = {"patient": "ann", "note": "a.txt", "start": START, "end": START + 9, "excluded": None}
    Path("spans.jsonl").write_text("\n".join(json.dumps(usual | span) for span in spans))
    return "run", "ann", "-o", "out", "--spans", "spans.jsonl"


def test_spans_of_one_event_may_share_their_start(invoke):
    invoke(*give({}, {"end": START + 10}, {"end": START + 15}))
    assert sum(len(event["mentions"]) for event in lines("out/ann/timeline.jsonl")) == 3


def test_a_given_date_gets_its_bounds(invoke):
    invoke(*give({"when": {"start": {"date": "2020-02"}}}))
    start = lines("out/ann/mentions.jsonl")[0]["when"]["start"]
    assert (start["earliest"], start["latest"]) == ("2020-02-01", "2020-02-29")


@pytest.mark.parametrize(
    "point",
    [
        {"date": "2021-02-30"},
        {"date": "2021-13"},
        {"latest": "0000-01-01"},
        {"earliest": "2021-02-01", "latest": "2021-01-01"},
    ],
)
@pytest.mark.parametrize("edge", ["start", "stop"])
def test_an_impossible_given_date_is_named(invoke, edge, point):
    assert "a.txt 35-44: its `when`" in invoke(*give({"when": {edge: point}}), status=1).stderr


@pytest.mark.parametrize(
    ("born", "used"), [("9999-12-31", False), ("0001-01-01", False), ("2030-01-01", False), ("1950-01-01", True)]
)
def test_an_impossible_birth_date_is_not_used(invoke, born, used):
    Path("t.jsonl").write_text(json.dumps({"patient": "ann", "dob": born, "text": TEXT}))
    assert ("the birth date is not used" not in invoke("run", "t.jsonl", "-o", "out").stderr) == used
    assert json.loads(Path("out/ann/manifest.json").read_text())["birth_date"] == (born if used else None)


def test_a_patient_with_only_blank_notes_is_told_so(invoke):
    Path("ann/a.txt").write_text(" \n")
    assert "every note of ann is empty" in invoke("run", "ann", "-o", "out", status=1).stderr


def test_a_model_that_is_damaged_inside_is_named(invoke):
    models = Path(shutil.copytree(SHIPPED, "models")).absolute()
    content = (models / "order.npz").read_bytes()
    (models / "order.npz").write_bytes(content[:59] + b"\xff" * 40 + content[99:])
    result = invoke("run", "ann", "-o", "out", "--models", models, status=2)
    assert "order.npz: not a clinseq model, or a damaged one" in result.stderr


@pytest.mark.parametrize("group", [[], ["corpus"]])
def test_no_summary_is_cut_short_in_the_help(invoke, group):
    listed = invoke(*group, "--help").stdout.partition("Commands:\n")[2].splitlines()
    assert listed
    assert [line for line in listed if line.endswith("...")] == []
