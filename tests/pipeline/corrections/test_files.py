import json

import pytest

from clinseq.pipeline.corrections.actions import Merge, Quote, Reject
from clinseq.pipeline.corrections.files import read_corrections, store_corrections, stored_corrections
from clinseq.pipeline.errors import InputError

GOUT = {"note": "a.txt", "start": 0, "end": 4, "text": "gout"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"action": "delete"}, "Invalid value 'delete'"),
        ({"action": "merge"}, "at least two mentions"),
        ({"action": "split", "rest": [GOUT]}, "both sides"),
        ({"action": "redate"}, "needs a `start` or a `stop`"),
        ({"action": "redate", "start": "2021-02-30"}, "`start` is not a date"),
        ({"action": "redate", "start": "ongoing"}, "`start` is not a date"),
        ({"action": "add", "stop": "20210314"}, "`stop` is not a date"),
        ({"action": "add", "start": "2021-03-02", "stop": "2021-02"}, "`stop` is before `start`"),
        ({"action": "reject", "event": "e-1"}, "unknown field `event`"),
        ({"action": "reject", "mentions": []}, "length >= 1"),
        ({"action": "reject", "mentions": [GOUT | {"end": 9}]}, "as long as"),
    ],
)
def test_a_bad_line_is_named(tmp_path, fields, cause):
    (tmp_path / "c.jsonl").write_text("\n" + json.dumps({"patient": "p", "mentions": [GOUT]} | fields))
    with pytest.raises(InputError, match=f"c.jsonl, line 2: .*{cause}") as raised:
        read_corrections(tmp_path / "c.jsonl")
    assert "gout" not in str(raised.value)


def test_storing_keeps_earlier_corrections_and_repeats_none(tmp_path):
    quotes = Quote("a", 0, 4, "gout"), Quote("b", 0, 4, "gout")
    reject, merge = Reject("p", quotes), Merge("p", quotes)
    store_corrections(tmp_path, [reject])
    store_corrections(tmp_path, [merge])
    store_corrections(tmp_path, [merge])
    assert stored_corrections(tmp_path) == [reject, merge]
    store_corrections(tmp_path, [reject])
    assert stored_corrections(tmp_path) == [merge, reject]
