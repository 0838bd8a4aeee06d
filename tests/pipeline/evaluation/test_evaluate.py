import json

import pytest

TEXT = "gout, gout, gout, asthma, anemia, stroke, no fever, no cough"
GOUT_1, GOUT_2, GOUT_3, ASTHMA, ANEMIA, STROKE, FEVER, COUGH = (
    {"note": "n.txt", "start": start, "end": end, "text": TEXT[start:end]}
    for start, end in [(0, 4), (6, 10), (12, 16), (18, 24), (26, 32), (34, 40), (45, 50), (55, 60)]
)
GOLD = [
    {"id": "gout", "label": "gout", "date": "2019", "rank": 1, "mentions": [GOUT_1, GOUT_2, GOUT_3]},
    {"id": "asthma", "label": "asthma", "date": "2020-03", "rank": 2, "mentions": [ASTHMA]},
    {"id": "anemia", "label": "anemia", "date": "2021-05-06", "rank": 3, "mentions": [ANEMIA]},
    {"id": "stroke", "label": "stroke", "date": "2022", "rank": 4, "mentions": [STROKE]},
]
# Gout is split and dated too exactly, anemia is misdated and so comes too early, and a denied fever is listed.
FLAWED = [
    {"rank": 1, "start": {"date": "2019-07"}, "mentions": [GOUT_1, GOUT_2]},
    {"rank": 2, "start": {"date": "2020-01-01"}, "mentions": [ANEMIA]},
    {"rank": 3, "start": {"date": "2020-03"}, "mentions": [ASTHMA, GOUT_3]},
    {"rank": 4, "start": {}, "mentions": [FEVER]},
]


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


@pytest.fixture
def evaluate(tmp_path, invoke):
    write(tmp_path / "gold/p/gold.jsonl", GOLD)
    write(tmp_path / "gold/p/not_events.jsonl", [span | {"kind": "negated"} for span in (FEVER, COUGH)])
    (tmp_path / "gold/p/n.txt").write_text(TEXT)

    def evaluate(timeline, *options, patient="p", status=0):
        write(tmp_path / "out" / patient / "timeline.jsonl", timeline)
        return invoke("evaluate", tmp_path / "gold", tmp_path / "out", *options, status=status)

    return evaluate


def test_figures_worked_out_by_hand(evaluate):
    figures = json.loads(evaluate(FLAWED, "--json").stdout)
    expected = {
        "event_recall": 0.75,  # all but the stroke
        "mention_recall": 0.833,  # 5 of 6
        "merge_precision": 0.8,  # (1 + 1 + 1 + 1/2 + 1/2) / 5
        "merge_f1": 0.693,  # with a recall of (2/3 + 2/3 + 1/3 + 1 + 1) / 6
        "order_accuracy": 0.667,  # of 3 pairs, asthma and anemia are swapped
        "date_accuracy": 0.5,  # gout and asthma, of 4
        "wrong_dates": 0.333,  # anemia, of the 3 found
        "invented_dates": 0.333,  # gout
        "edit_accuracy": 0.5,  # 2 edits in 4 events
        "false_facts": 0.5,
        "events_per_gold": 1.0,
    }
    assert {name: figures[name] for name in expected} == expected
    assert {name: figures["patients"]["p"][name] for name in expected} == expected
    assert "0.693" in evaluate(FLAWED).stdout


def test_the_gold_itself_scores_full_marks(evaluate):
    timeline = [{"rank": e["rank"], "start": {"date": e["date"]}, "mentions": e["mentions"]} for e in GOLD]
    figures = json.loads(evaluate(timeline, "--json").stdout)
    assert [figures[name] for name in ("merge_f1", "order_accuracy", "date_accuracy", "edit_accuracy")] == [1] * 4
    assert [figures[name] for name in ("wrong_dates", "invented_dates", "false_facts")] == [0] * 3
    assert evaluate(timeline, "--errors").stdout == ""


def test_errors_are_listed_with_their_words(evaluate):
    errors = map(json.loads, evaluate(FLAWED, "--errors").stdout.splitlines())
    assert sorted((error["kind"], error["text"]) for error in errors if error["kind"] != "wrong_merge") == [
        ("false_fact", "fever"),
        ("invented_date", "gout"),
        ("missed", "stroke"),
        ("split", "gout"),
        ("wrong_date", "anemia"),
    ]


def test_an_empty_prediction_scores_nothing(evaluate):
    figures = json.loads(evaluate([], "--json").stdout)
    assert [figures[name] for name in ("event_recall", "merge_f1", "order_accuracy", "edit_accuracy")] == [0] * 4


def test_the_wrong_folder_and_a_damaged_timeline_are_refused(evaluate):
    assert "none of the patients" in evaluate(FLAWED, patient="other", status=2).stderr
    assert "timeline.jsonl, line 1" in evaluate([{"rank": "first"}], status=1).stderr
