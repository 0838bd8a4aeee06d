"""Gives each corrected span a mention of exactly its extent, whatever today's tagger made of those words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from clinseq.pipeline.records import EventType, Extraction, Mention, Note, Point, Span, When, mention_id
from clinseq.pipeline.vocabulary.anatomy import side_and_site
from clinseq.pipeline.vocabulary.terms import load_vocabulary

_WORD = re.compile(r"\w+")


def span_of(mention: Mention) -> Span:
    return Span(mention.note, mention.start, mention.end)


def with_spans(extraction: Extraction, types: Mapping[Span, EventType | None]) -> list[Mention]:
    """The mentions, with one for each of these spans. A tagger's mention that overlaps one gives way to it."""
    tagged = {span_of(mention) for mention in extraction.mentions}
    missing: dict[str, list[Span]] = defaultdict(list)
    for span in types:
        if span not in tagged:
            missing[span.note].append(span)
    of_note: dict[str, list[Mention]] = defaultdict(list)
    for mention in extraction.mentions:
        of_note[mention.note].append(mention)
    mentions = []
    for note in extraction.notes:
        found, spans = of_note[note.id], missing[note.id]
        kept, wanted = [], {span: types[span] for span in spans}
        for mention in found:
            if span_of(mention) in types or not any(_overlap(span, mention) for span in spans):
                kept.append(mention)
            else:
                wanted |= {span: type for span, type in _terms_beside(mention, types) if span not in tagged}
        made = [_mention_at(span, type, note, found, extraction.birth_date) for span, type in wanted.items()]
        mentions += sorted(kept + made, key=lambda mention: (mention.start, mention.end))
    return mentions


def copies_of(spans: set[Span], extraction: Extraction) -> Iterator[Span]:
    """The same words in sentences that were copied forward from where the spans stand."""
    of_note: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        of_note[span.note].append(span)
    texts = {note.id: note.text for note in extraction.notes}
    for sentence in extraction.sentences:
        if origin := sentence.copied_from:
            shift = sentence.start - origin.start
            for span in of_note[origin.note]:
                words = texts[span.note][span.start : span.end]
                if origin.start <= span.start < origin.end and texts[sentence.note].startswith(
                    words, span.start + shift
                ):
                    yield Span(sentence.note, span.start + shift, span.end + shift)


def _terms_beside(mention: Mention, corrected: Iterable[Span]) -> Iterator[tuple[Span, EventType | None]]:
    """When the reviewer's "dyspnea" displaces the tagger's "chest pain and dyspnea", the chest pain must stay."""
    taken = [span for span in corrected if span.note == mention.note and _overlap(span, mention)]
    words = list(_WORD.finditer(mention.text))
    for first, last, term in load_vocabulary().match([word[0] for word in words]):
        start, end = mention.start + words[first].start(), mention.start + words[last - 1].end()
        if all(end <= span.start or span.end <= start for span in taken) and not term.vague:
            yield Span(mention.note, start, end), term.type


def _overlap(span: Span, mention: Mention) -> int:
    return max(0, min(span.end, mention.end) - max(span.start, mention.start))


def _mention_at(span: Span, type: EventType | None, note: Note, tagged: list[Mention], birth: str | None) -> Mention:
    """It takes its dates and attributes from the tagger's mention that it overlaps most, if there is one."""
    text = note.text[span.start : span.end]
    nearest = max(tagged, key=lambda mention: _overlap(span, mention), default=None)
    if nearest is None or not _overlap(span, nearest):
        undated = Point(earliest=birth if birth and birth <= (note.date or birth) else None, latest=note.date)
        term = load_vocabulary().lookup(text, type)
        nearest = Mention("", note.id, 0, 0, "", term.type or "problem", doc_time="before", when=When(undated))
    type = type or nearest.type
    term = load_vocabulary().lookup(text, type)
    line_start = note.text.rfind("\n", 0, span.start) + 1
    line = note.text[line_start : span.end] + note.text[span.end :].partition("\n")[0]
    sited = type != "medication"
    side, site = side_and_site(line, span.start - line_start, span.end - line_start) if sited else (None, None)
    return replace(
        nearest,
        id=mention_id(note.id, span.start, span.end),
        start=span.start,
        end=span.end,
        text=text,
        type=type,
        concept=term.concept,
        codes=term.codes,
        side=side,
        site=site,
    )
