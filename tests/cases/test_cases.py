"""Small patients, from raw text to the timeline. The .txt files here hold them:

# name          opens a case
@ DATE          opens a note of that day; with `@ -` the text has its own header
[[a|words]]     a mention of event a; equal letters must merge, and different letters must not
[[!|words]]     must stay off the timeline
= a DATE        a's start, or - if none is known
> a DATE        a's stop
< a b c         the order of starts
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import pytest

from clinseq.pipeline.jsonl import read_jsonl
from clinseq.pipeline.records import Event, Span


@dataclass
class Case:
    name: str
    notes: list[str] = field(default_factory=list)
    claims: list[list[str]] = field(default_factory=list)


def read_cases(path):
    cases = []
    for line in path.read_text(encoding="utf-8").splitlines():
        sign, rest = line[:2], line[2:]
        if sign == "# ":
            cases.append(Case(f"{path.stem}-{re.sub(r'[^A-Za-z0-9]+', '_', rest)}"))
        elif sign == "@ ":
            cases[-1].notes.append("" if rest == "-" else f"Date of service: {rest}\n\n")
        elif sign in ("= ", "> ", "< "):
            cases[-1].claims.append(line.split())
        else:
            cases[-1].notes[-1] += f"{line}\n"
    return cases


def unmarked(case):
    """The plain notes by name, and each mark's letter, words and span."""
    notes, marks = {}, []
    for number, marked in enumerate(case.notes, 1):
        name = f"note{number}.txt"
        text, *rest = re.split(r"\[\[(.)\|([^]]*)\]\]", marked)
        for letter, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            marks.append((letter, words, Span(name, len(text), len(text) + len(words))))
            text += words + after
        notes[name] = text
    return notes, marks


def holder(span, timeline):
    def overlap(passage):
        here, there = set(range(span.start, span.end)), set(range(passage.start, passage.end))
        return len(here & there) / len(here | there) if passage.note == span.note else 0

    touching = [(overlap(passage), event) for event in timeline for passage in event.mentions if overlap(passage)]
    return max(touching, key=lambda entry: entry[0])[1] if touching else None


CASES = [case for path in sorted(Path(__file__).parent.glob("*.txt")) for case in read_cases(path)]


@pytest.fixture(scope="module")
def out(tmp_path_factory, invoke):
    root = tmp_path_factory.mktemp("cases")
    for case in CASES:
        (root / "in" / case.name).mkdir(parents=True)
        for name, text in unmarked(case)[0].items():
            (root / "in" / case.name / name).write_text(text, encoding="utf-8")
    invoke("run", root / "in", "-o", root / "out", "--no-report")
    return root / "out"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, out):
    timeline = read_jsonl(out / case.name / "timeline.jsonl", Event)
    marks = unmarked(case)[1]
    assert marks
    events = {}
    for letter, words, span in marks:
        event = holder(span, timeline)
        if letter == "!":
            assert event is None, f"{words!r} is on the timeline"
        else:
            assert event is not None, f"{words!r} is missing"
            assert events.setdefault(letter, event).id == event.id, f"{words!r} is not merged"
    assert len({event.id for event in events.values()}) == len(events), "different events are merged"
    for sign, *words in case.claims:
        if sign == "<":
            assert all(events[a].rank < events[b].rank for a, b in pairwise(words)), f"the order is not {words}"
        else:
            letter, date = words
            point = events[letter].start if sign == "=" else events[letter].stop
            assert (point.date or "-") == date
