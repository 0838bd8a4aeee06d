"""Patients written as notes, with what the pipeline would have made of the words in [brackets]."""

import re

import pytest
from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.records import Event, Extraction, Mention, Note, Passage, Point, When
from clinseq.pipeline.times.calendar import point_of
from clinseq.pipeline.vocabulary.anatomy import side_and_site
from clinseq.pipeline.vocabulary.terms import load_vocabulary


class Patient:
    """Mentions are m1, m2, ... and events e1, e2, ..., in the order that they are added."""

    def __init__(self, out):
        self.out, self.notes, self.mentions, self.events = out, {}, [], []

    def mention(self, marked, day="2022-06-01", start=None, **fields):
        """Sentences of one day make one note."""
        before, words, after = re.split(r"[][]", marked)
        note = self.notes.get(day, Note(id=f"{day}.txt", date=day, text=""))
        first = len(note.text + before)
        self.notes[day] = note = replace(note, text=f"{note.text}{before}{words}{after}\n")
        term = load_vocabulary().lookup(words)
        side, site = side_and_site(note.text, first, first + len(words))
        place = (f"m{len(self.mentions) + 1}", note.id, first, first + len(words), words)
        when = When(point_of(start) if start else Point())
        self.mentions.append(Mention(*place, term.type or "problem", term.concept, (), side, site, when=when, **fields))
        return self.mentions[-1]

    def event(self, marked, start=None, day="2022-06-01", also=(), **fields):
        first = self.mention(marked, day, modality=fields.get("modality", "actual"))
        point = point_of(start, "stated") if isinstance(start, str) else start or Point(latest=day)
        passages = tuple(Passage(each.id, each.note, each.start, each.end, each.text) for each in (first, *also))
        named = {name: getattr(first, name) for name in ("type", "concept", "side", "site")}
        number, broader = len(self.events) + 1, load_vocabulary().broader(first.concept)
        own = {"id": f"e{number}", "label": first.text, "rank": number, "broader": broader, "mentions": passages}
        self.events.append(Event(start=point, **named | own | fields))

    def write(self, name="ann"):
        folder = self.out / name
        store.write_extraction(folder, name, Extraction(list(self.notes.values()), [], [], self.mentions))
        store.write_timeline(folder, self.events)
        return folder


@pytest.fixture
def patient(tmp_path):
    return Patient(tmp_path)


@pytest.fixture
def ask(patient):
    from clinseq import query

    def ask(term, **options):
        (answer,) = query(patient.write(), term, **options)
        return answer.answer

    return ask
