"""How far a story carries the date that it last named, for the weekdays in it and the dates that name no year."""

import re
from datetime import date, timedelta
from typing import Literal

from msgspec.structs import replace

from clinseq.pipeline.records import DateOrder, Point, TimeExpression
from clinseq.pipeline.times.meanings import CalendarDate, Phrase, Season, Weekday
from clinseq.pipeline.times.placing import place_date, place_season, place_weekday
from clinseq.pipeline.times.tense import BACK, FORWARD

Step = Literal["before", "from", "after"]

_THAT = re.compile(r"\bthat(?: same)?\s\Z", re.IGNORECASE)
_THAT_YEAR = re.compile(r"\s(?:of\s)?(?:that|the\ssame)\s(?:year|yr)\b", re.IGNORECASE)
_FROM_TODAY = re.compile(r"\b(?:this|last|next)\b", re.IGNORECASE)
_FOLLOWING = re.compile(r"\bthe\s(?:following\s|next\s)\Z", re.IGNORECASE)
_RETOLD_WEEKDAY = re.compile(r"\b(that|the|the\s(?:following|previous|preceding)|on\sa)\s\Z", re.IGNORECASE)
_BEFORE = re.compile(r"\s(?:before|prior)\b", re.IGNORECASE)
_RANGE_WORD = re.compile(r"\s(?:to|through|until)\s")
_SENTENCE_END = re.compile(r"[.!?]\s")
_OPENS_LINE = re.compile(r"\n(?:[-*•] )?\Z")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_NEW_ITEM = re.compile(r"\n[ \t]*(?:[-*•#]|\d\d?[.)] |[A-Z][\w /]{1,30}:)")
# How many sentences, and how many days, a story may go on from the date it last named.
_SENTENCES_ON, _DAYS_ON = 2, 60
_LONGEST_PARAGRAPH = 800


def in_one_paragraph(text: str, last: TimeExpression, phrase: Phrase) -> bool:
    return phrase.start - last.end <= _LONGEST_PARAGRAPH and _BLANK_LINE.search(text, last.end, phrase.start) is None


def in_one_sentence(text: str, last: TimeExpression, phrase: Phrase) -> bool:
    return _within(0, text, last, phrase)


def _within(sentences: int, text: str, last: TimeExpression, phrase: Phrase) -> bool:
    """Whether at most so many sentences end between the two, and no paragraph, list item or heading begins."""
    if not in_one_paragraph(text, last, phrase) or _NEW_ITEM.search(text, last.end, phrase.start):
        return False
    return len(_SENTENCE_END.findall(text, last.end, phrase.start)) <= sentences


def points_back(text: str, phrase: Phrase) -> bool:
    """As in "that June" and "Christmas of that year"."""
    lead = text[max(phrase.start - 11, 0) : phrase.start]
    opens = text[phrase.start : phrase.start + 4].lower() == "that"
    # In "says that June 3 was the day", the word points at nothing.
    follows = _THAT.search(lead) and text[phrase.start : phrase.end].isalpha()
    return bool(opens or follows or _THAT_YEAR.search(text, phrase.start, phrase.end + 18))


def following(text: str, phrase: Phrase, meaning: CalendarDate | Season, last: TimeExpression | None) -> Point | None:
    """The first such month or season after the date last named, as in "the following May"."""
    name = phrase.start + len("next ") * (meaning.direction > 0)
    if last is None or last.latest is None or not _FOLLOWING.search(text, max(name - 15, 0), name):
        return None
    if meaning.year is not None or not in_one_paragraph(text, last, phrase):
        return None
    since = date.fromisoformat(last.latest)
    if isinstance(meaning, Season):
        return place_season(meaning, since, FORWARD)
    return place_date(replace(meaning, direction=1), "mdy", since, FORWARD, ahead=10)


def weekday_step(text: str, phrase: Phrase) -> Step | None:
    """How a weekday stands to a story's day. None for a plain "on Monday", which is seen from the note."""
    lead = _RETOLD_WEEKDAY.search(text, max(phrase.start - 16, 0), phrase.start)
    if lead is None or phrase.pattern != "weekday":
        return None
    word = lead[1].split()[-1].lower()
    if word in ("previous", "preceding") or _BEFORE.match(text, phrase.end):
        return "before"
    if word == "the" and text[max(lead.start() - 6, 0) : lead.start()].lower() == "since ":
        return "before"
    return "after" if word == "following" else "from"


def weekday_in_story(weekday: Weekday, step: Step, since: date) -> Point:
    if step == "before":
        return place_weekday(weekday, since, BACK)
    return place_weekday(weekday, since - timedelta(step == "from"), FORWARD)


def is_month_in_history(
    text: str, phrase: Phrase, written: CalendarDate, last: TimeExpression | None, today: date | None
) -> bool:
    """In a list whose lines open with years, "2/22" after "2018" is February 2022, if that is already past."""
    if written.year or not today or not last or not last.value or len(last.value) > len("2021-03"):
        return False
    year, month = 2000 + (written.day or 0), written.month or 0
    opens_lines = all(_OPENS_LINE.search(text, max(each.start - 4, 0), each.start) for each in (last, phrase))
    if (
        not opens_lines
        or text.count("\n", last.end, min(phrase.start, last.end + _LONGEST_PARAGRAPH)) != 1
        or month > 12
    ):
        return False
    return last.value <= f"{year}-{month:02}" <= today.isoformat()[:7] and in_one_paragraph(text, last, phrase)


def told_year(last: TimeExpression | None) -> int | None:
    return int(last.value[:4]) if last and last.value else None


def continued(text: str, phrase: Phrase, written: CalendarDate, order: DateOrder, last: TimeExpression) -> Point | None:
    """The date in the year that puts it shortly after the month or day just named, if there is such a year."""
    if _FROM_TODAY.search(text, phrase.start, phrase.end):
        return None
    if last.value is None or len(last.value) < len("2021-03") or last.earliest is None:
        return None
    # After a mere month, a new sentence as often leaps to the present year.
    if not _within(_SENTENCES_ON if last.earliest == last.latest else 0, text, last, phrase):
        return None
    since = date.fromisoformat(last.earliest)
    point = place_date(written, order, since, FORWARD, ahead=10)
    if point is None or point.earliest is None or point.latest is None or point.latest < last.earliest:
        return None
    ends_range = _RANGE_WORD.fullmatch(text, last.end, phrase.start)
    return point if ends_range or (date.fromisoformat(point.earliest) - since).days <= _DAYS_ON else None
