"""Passages that say they were carried over from another note, whose "today" is not this note's."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from clinseq.pipeline.records import DateOrder
from clinseq.pipeline.times.anchors import Anchors, day
from clinseq.pipeline.times.meanings import CalendarDate, Meaning, Phrase, Weekday
from clinseq.pipeline.times.placing import place_date, place_weekday
from clinseq.pipeline.times.tense import BACK
from clinseq.pipeline.times.words import any_of, word_list

_VERBS = word_list("carried")
_MARK = rf"\b{any_of(_VERBS)}(?: forward| fwd| over)?(?: from(?P<source> [^:)\]\n]{{1,40}}))?"
_HEADING = re.compile(rf"[^.:\n]{{0,40}}?{_MARK}[)\]]?:\s*", re.IGNORECASE)
_TRAILER = re.compile(rf"[(\[](?:above )?{_MARK}[)\]]\.?\s*\Z", re.IGNORECASE)
_LONGEST_TRAILER = 80
_PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")
_NEXT_HEADING = re.compile(r"\n[A-Za-z][\w /&]{0,30}:")
_QUOTE = re.compile(r'"(?<=\s")[^"]{1,400}"')
_DOCUMENT_SAYS = re.compile(rf"\b{any_of(word_list('documents'))} (?:says|said|reads?|states|stated):?\s\Z")
_DASHED_DAY = re.compile(r" (\d\d?)-(\d\d?)")
_ADMISSION_NOTE = re.compile(r"\b(?:admission|admit|h&p)\b", re.IGNORECASE)
_ARRIVAL = re.compile(r"\b(?:brought in|here with|presents|presenting)\b", re.IGNORECASE)


class Passage(Struct, frozen=True):
    """`written` is the day on which it was first written, if that can be told."""

    start: int
    end: int
    written: date | None


def carried_passages(text: str, phrases: Sequence[Phrase], order: DateOrder, anchors: Anchors) -> list[Passage]:
    """The marked passages and the quotations from other documents, in order."""
    quoted = [Passage(*each.span(), None) for each in _QUOTE.finditer(text) if _quotes_document(text, each.start())]
    return sorted([*quoted, *_marked(text, phrases, order, anchors)], key=lambda passage: passage.start)


def _quotes_document(text: str, start: int) -> bool:
    return _DOCUMENT_SAYS.search(text, max(start - 40, 0), start) is not None


def _marked(text: str, phrases: Sequence[Phrase], order: DateOrder, anchors: Anchors) -> list[Passage]:
    """From "Copied from 6/22:" to the next heading or paragraph, or the line that "[copied]" ends."""
    lowered = text.lower()
    if not any(verb in lowered for verb in _VERBS):
        return []
    meanings = {phrase.start: phrase.meaning for phrase in phrases}
    passages = []
    for paragraph in _PARAGRAPH.finditer(text):
        start, end = paragraph.span()
        if mark := _HEADING.match(text, start, end):
            heading = _NEXT_HEADING.search(text, mark.end(), end)
            start, end = mark.end(), heading.start() if heading else end
        elif mark := _TRAILER.search(text, max(start, end - _LONGEST_TRAILER), end):
            start, end = max(start, text.rfind("\n", start, mark.start())), mark.start()
        else:
            continue
        source = mark["source"]
        named = next((meanings[place] for place in range(*mark.span("source")) if place in meanings), None)
        if named is None and (dashed := _DASHED_DAY.fullmatch(source or "")):
            named = CalendarDate(None, int(dashed[1]), int(dashed[2]), numeric=True)
        written = _day_named(named, order, anchors.today) if named else None
        if not named and (_ADMISSION_NOTE.search(source) if source else _ARRIVAL.search(text, start, end)):
            written = anchors.admission if anchors.admission != anchors.today else None
        passages.append(Passage(start, end, written))
    return passages


def _day_named(meaning: Meaning, order: DateOrder, today: date | None) -> date | None:
    point = None
    if isinstance(meaning, CalendarDate):
        point = place_date(meaning, order, today, BACK, ahead=0)
    elif isinstance(meaning, Weekday) and today:
        point = place_weekday(meaning, today, BACK)
    return day(point.earliest) if point and point.earliest == point.latest else None
