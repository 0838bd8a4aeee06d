"""From one patient's notes to sentences, times and mentions."""

from collections.abc import Mapping, Sequence

from msgspec import UNSET, Struct
from msgspec.structs import replace

from clinseq.pipeline.events.attributes import Attributes, classify
from clinseq.pipeline.events.context import Context, Found, contexts
from clinseq.pipeline.events.finding import given_mentions, tagged_mentions
from clinseq.pipeline.events.given import GivenSpan, checked, overrule
from clinseq.pipeline.garbage import collector_paused
from clinseq.pipeline.maxent import Maxent
from clinseq.pipeline.models import Models
from clinseq.pipeline.records import DateOrder, Extraction, Mention, Patient, Sentence, Span, TimeExpression, mention_id
from clinseq.pipeline.settings import MentionSettings, Settings
from clinseq.pipeline.text.copies import mark_copies
from clinseq.pipeline.text.sentences import split_sentences
from clinseq.pipeline.text.words import Wording, wordings
from clinseq.pipeline.times.candidates import Candidates
from clinseq.pipeline.times.linking import date_mentions
from clinseq.pipeline.times.note_dates import DatedNotes, date_notes
from clinseq.pipeline.times.phrases import find_phrases
from clinseq.pipeline.times.resolve import resolve_times
from clinseq.pipeline.vocabulary.anatomy import side_and_site

# Features take far more memory than mentions, so a long record is described a few notes at a time.
_MENTIONS_AT_ONCE = 250


class Reading(Struct, frozen=True):
    """A patient's text, before any model has seen it."""

    dated: DatedNotes
    sentences: list[Sentence]
    wordings: Mapping[str, list[Wording]]

    def times(self, mentions: Sequence[Found]) -> list[TimeExpression]:
        phrases = {note.id: find_phrases(note.text) for note in self.dated.notes}
        operations = [Span(found.note, found.start, found.end) for found in mentions if found.type == "procedure"]
        return resolve_times(self.dated, phrases, self.sentences, operations)


def read(patient: Patient, date_order: DateOrder | None = None) -> Reading:
    dated = date_notes(patient, date_order)
    sentences = mark_copies(dated.notes, [sentence for note in dated.notes for sentence in split_sentences(note)])
    return Reading(dated, sentences, wordings(dated.notes, sentences))


@collector_paused()
def extract(
    patient: Patient,
    models: Models,
    settings: Settings,
    date_order: DateOrder | None = None,
    spans: Sequence[GivenSpan] | None = None,
) -> Extraction:
    reading = read(patient, date_order)
    given = None if spans is None else checked(spans, reading.wordings)
    if given is None:
        found = tagged_mentions(reading.wordings, models.tagger, models.vocabulary)
    else:
        found = given_mentions(reading.wordings, given, models.tagger, models.vocabulary)
    return describe(reading, found, models.attributes, models.mention_dates, settings.mentions, given)


def describe(
    reading: Reading,
    found: Sequence[Found],
    attributes: Maxent,
    mention_dates: Maxent,
    settings: MentionSettings,
    given: Sequence[GivenSpan] | None = None,
) -> Extraction:
    """Give the mentions their attributes and dates. `given` holds what is already known of each."""
    dated, times = reading.dated, reading.times(found)
    offers = Candidates(reading.wordings, times, dated.birth_date)
    mentions: list[Mention] = []
    for described in contexts(reading.wordings, found, times, _MENTIONS_AT_ONCE):
        batch = list(map(_mention, described, classify(described, attributes, settings)))
        known = given[len(mentions) : len(mentions) + len(batch)] if given else ()
        batch[: len(known)] = map(overrule, batch, known)
        undated = [
            row
            for row, mention in enumerate(batch)
            if not mention.excluded and not (known and known[row].when is not UNSET)
        ]
        doc_times = [batch[row].doc_time for row in undated]
        whens = date_mentions([described[row] for row in undated], doc_times, offers, mention_dates)
        for row, when in zip(undated, whens, strict=True):
            batch[row] = replace(batch[row], when=when)
        mentions += batch
    return Extraction(
        dated.notes, reading.sentences, times, mentions, dated.birth_date, dated.date_order, dated.warnings
    )


def _mention(context: Context, attributes: Attributes) -> Mention:
    found, text = context.found, context.wording.note.text
    first, last = min(context.wording.sentence.start, found.start), max(context.wording.sentence.end, found.end)
    sited = found.type != "medication" and attributes.excluded != "routine"
    side, site = side_and_site(text[first:last], found.start - first, found.end - first) if sited else (None, None)
    return Mention(
        id=mention_id(found.note, found.start, found.end),
        note=found.note,
        start=found.start,
        end=found.end,
        text=text[found.start : found.end],
        type=found.type,
        concept=found.term.concept,
        codes=found.term.codes,
        side=side,
        site=site,
        polarity=attributes.polarity,
        modality=attributes.modality,
        experiencer=attributes.experiencer,
        doc_time=attributes.doc_time,
        excluded=attributes.excluded,
        cue=attributes.cue,
        presence=attributes.presence,
    )
