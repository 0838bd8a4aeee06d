from pathlib import Path

import pytest

from clinseq.pipeline import records, store
from clinseq.pipeline.sources.charts import Failure

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
SECTIONS = {
    "manifest.json": [store.Manifest, store.Stage, store.Recipe],
    "notes.jsonl": [records.Note],
    "sentences.jsonl": [records.Sentence],
    "times.jsonl": [records.TimeExpression],
    "mentions.jsonl": [records.Mention, records.When],
    "A point in time": [records.Stop],
    "sequences.jsonl": [records.NoteSequence, records.Item, records.Endpoint],
    "pairs.jsonl": [records.Pair, records.Relation],
    "timeline.jsonl": [records.Event, records.PossiblySame, records.Conflict],
    "failures.jsonl": [Failure],
}


@pytest.mark.parametrize("heading", SECTIONS)
def test_every_field_is_documented(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    fields = [name for record in SECTIONS[heading] for name in record.__struct_fields__]
    assert [name for name in fields if f"`{name}`" not in section] == []
