"""Turns a patient's stored corrections into corrected mentions and bindings for the aligner."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from clinseq.pipeline.corrections.actions import Add, Correction, Quote, Redate, Reject, Split
from clinseq.pipeline.corrections.files import stored_corrections
from clinseq.pipeline.corrections.mentions import copies_of, span_of, with_spans
from clinseq.pipeline.corrections.quotes import locate
from clinseq.pipeline.corrections.verdicts import Group, Verdicts
from clinseq.pipeline.records import EventType, Extraction, Mention, Point, Span, Stop, When, mention_id
from clinseq.pipeline.store import CORRECTIONS
from clinseq.pipeline.timeline.bindings import Bindings
from clinseq.pipeline.times.calendar import day_bounds


def apply_corrections(extraction: Extraction, folder: Path) -> tuple[Extraction, Bindings, list[str]]:
    """The corrected extraction, what binds the aligner, and a warning for each quote that no longer fits.

    Applying them to their own result changes nothing.
    """
    corrections = stored_corrections(folder)
    if not corrections:
        return extraction, Bindings(), []
    texts = {note.id: note.text for note in extraction.notes}
    places = {quote: locate(quote, texts) for correction in corrections for quote in _quotes(correction)}
    verdicts = _weigh(corrections, places)
    types: dict[Span, EventType | None] = {}
    for correction in corrections:
        for quote in _quotes(correction):
            if span := places[quote]:
                types[span] = quote.type or types.get(span)
    copies = set(copies_of(verdicts.rejected, extraction)) - types.keys()
    mentions = [
        replace(mention, excluded="rejected", cue=None, presence=0.0)
        if span_of(mention) in verdicts.rejected or span_of(mention) in copies
        else _corrected(mention, verdicts, types.get(span_of(mention)))
        for mention in with_spans(extraction, types)
    ]
    return replace(extraction, mentions=mentions), _bindings(verdicts), _misfits(corrections, places)


def _quotes(correction: Correction) -> tuple[Quote, ...]:
    return correction.mentions + (correction.rest if isinstance(correction, Split) else ())


def _weigh(corrections: Sequence[Correction], places: dict[Quote, Span | None]) -> Verdicts:
    verdicts = Verdicts()
    for number, correction in enumerate(corrections):
        spans = [span for quote in correction.mentions if (span := places[quote])]
        if isinstance(correction, Split):
            rest = [span for quote in correction.rest if (span := places[quote]) and span not in spans]
            verdicts.split(spans, rest)
        elif isinstance(correction, Reject):
            verdicts.reject(spans)
        else:
            group = verdicts.join(spans)
            if isinstance(correction, Redate | Add):
                group.redate(number, correction.start, correction.stop)
            if isinstance(correction, Add):
                verdicts.confirmed.update(spans)
    return verdicts


def _corrected(mention: Mention, verdicts: Verdicts, type: EventType | None) -> Mention:
    """Words that the reviewer made part of an event stay on the timeline, whatever a later model thinks of them."""
    span = span_of(mention)
    group = verdicts.group_of.get(span)
    if group is None:
        return mention
    is_hedged = mention.modality == "hedged" and span not in verdicts.confirmed
    start, stop = _start(group), _stop(group)
    when = mention.when
    return replace(
        mention,
        type=type or mention.type,
        polarity="positive",
        modality="hedged" if is_hedged else "actual",
        experiencer="patient",
        doc_time="overlap" if mention.doc_time == "after" else mention.doc_time,
        excluded=None,
        cue=mention.cue if is_hedged else None,
        presence=1.0,
        when=When(start or when.start, stop or when.stop, () if start else when.other_starts),
    )


def _start(group: Group) -> Point | None:
    if group.start is None:
        return None
    _, date = group.start
    return Point(confidence=1.0) if date == "unknown" else Point(date, *day_bounds(date), "stated", confidence=1.0)


def _stop(group: Group) -> Stop | None:
    match group.stop:
        case None:
            return None
        case (_, "ongoing"):
            return Stop(confidence=1.0, status="ongoing")
        case (_, "unknown"):
            return Stop(confidence=1.0)
    _, date = group.stop
    return Stop(date, *day_bounds(date), "stated", confidence=1.0, status="ended")


def _id(span: Span) -> str:
    return mention_id(span.note, span.start, span.end)


def _bindings(verdicts: Verdicts) -> Bindings:
    groups = [(group, [_id(span) for span in group.spans]) for group in verdicts.groups()]
    return Bindings(
        # A lone mention is paired with itself, so that its event is still known to be corrected.
        together=tuple((ids[0], other) for _, ids in groups for other in ids[1:] or ids),
        apart=tuple((_id(one), _id(other)) for one, other in verdicts.apart()),
        starts={id: start for group, ids in groups if (start := _start(group)) for id in ids},
        stops={id: stop for group, ids in groups if (stop := _stop(group)) for id in ids},
    )


def _misfits(corrections: Sequence[Correction], places: dict[Quote, Span | None]) -> list[str]:
    warnings = []
    for number, correction in enumerate(corrections, 1):
        quotes = _quotes(correction)
        if lost := [quote for quote in quotes if places[quote] is None]:
            where = ", ".join(mention_id(quote.note, quote.start, quote.end) for quote in lost)
            outcome = "is kept, but not applied" if len(lost) == len(quotes) else "is applied to its other mentions"
            warnings.append(
                f"{CORRECTIONS}: correction {number} ({type(correction).__name__.lower()}) "
                f"no longer fits the text at {where}; it {outcome}"
            )
    return warnings
