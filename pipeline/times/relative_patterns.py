"""Patterns for days counted from the note, the stay, an operation, the last date named, or birth."""

from collections.abc import Callable

from clinseq.pipeline.times.length_patterns import AMOUNT_OPENERS, SHORTHAND, length_of
from clinseq.pipeline.times.meanings import Anchor, CalendarUnit, Length, Offset
from clinseq.pipeline.times.scanner import INTEGER, SLASHED, Match, Pattern, word_before
from clinseq.pipeline.times.words import (
    AMOUNT,
    GAP,
    ORDINAL,
    ORDINALS,
    UNIT,
    UNITS,
    WHOLE,
    any_of,
    number,
    word_list,
)

_ADMISSION = any_of(word_list("admission"))
_OPERATION = any_of(word_list("operation"))
_OWN = rf"(?:(?:the|this|his|her|their){GAP})?"
_POSTOP = r"post[- \n]?op(?:erative(?:ly)?)?"
_PART_OF_DAY = r"(?:morning|afternoon|evening|night|day)"
_NUMBERED = rf"(?:[ -]|\r?\n(?!\d\d?[.)] ))?(?:# ?|no\. ?|number )?(?P<count>{WHOLE}|zero)(?![./]\d)"
_BEFORE = rf"(?:before|prior{GAP}to|preceding)"
_AFTER = r"(?:after|following|post|since|from|into|out from|s/p)"
# With an object, "3 days before the fall" is a duration: only the linker knows when the fall was.
_NO_OBJECT = r"(?= ?[,.;:)\r\n]| (?:s?he|they|and|but|with|when|for|at|in|on|by|showed|was|the patient)\b|\Z)"
_EVENT = (
    rf"{_OWN}(?:(?P<admission>{_ADMISSION}|s?he (?:came in|was admitted))"
    rf"|(?P<discharge>discharge|going home)|(?P<operation>{_OPERATION}))"
)
_NO_PROCEDURE = rf"(?:chemo|cycle|dose|start|onset|discharge|stroke|injury|{_ADMISSION})"
_ORDINAL_OPENERS = [INTEGER, *ORDINALS]


def _days(anchor: Anchor, days: float) -> Offset:
    return Offset(anchor, Length(abs(days), abs(days), "D"), -1 if days < 0 else 1)


def _fixed(anchor: Anchor, days: int) -> Callable[[Match], Offset]:
    offset = _days(anchor, days)
    return lambda _: offset


def _moved(anchor: Anchor, sign: int) -> Callable[[Match], Offset]:
    return lambda found: Offset(anchor, length_of(found), sign)


def _ago(found: Match) -> Offset:
    return Offset("note", length_of(found), -1, exact=bool(found["exact"]))


def _event(found: Match) -> Anchor:
    return "admission" if found["admission"] else "discharge" if found["discharge"] else "operation"


def _day_of_stay(found: Match) -> Offset:
    """The day of admission is day 1."""
    return _days("admission", max(number(found["count"]) - 1, 0))


def _day_after_operation(found: Match) -> Offset:
    """The day of the operation is day 0."""
    return _days("operation", number(found["count"]))


def _calendar_unit(found: Match) -> CalendarUnit | None:
    if found["which"] in ("last", "next") and word_before(found) in ("the", "her", "his"):
        return None
    return CalendarUnit("note", UNITS[found["unit"]], {"last": -1, "next": 1}.get(found["which"], 0), found["part"])


def _unit_from_last_date(found: Match) -> CalendarUnit:
    steps = {"following": 1, "next": 1, "previous": -1, "preceding": -1}.get(found["which"], 0)
    steps = {"before": -1, "after": 1}.get(found["side"], steps)
    return CalendarUnit("last_date", UNITS[found["unit"]], steps)


RELATIVES = (
    Pattern(
        "today",
        "this morning",
        ["today", "tonight", "this", "earlier"],
        rf"(?:earlier )?(?:today|tonight|this{GAP}(?:morning|afternoon|evening|arvo|am|a\.m\.|pm|p\.m\.))",
        _fixed("note", 0),
    ),
    Pattern("overnight", "overnight", ["overnight"], "overnight", _fixed("note", 0)),
    Pattern(
        "yesterday",
        "last night",
        ["yesterday", "yest", "last"],
        rf"yest(?:erday)?(?: {_PART_OF_DAY})?|last{GAP}(?:night|evening)",
        _fixed("note", -1),
    ),
    Pattern("day_before_yesterday", "day before yesterday", ["day"], "day before yesterday", _fixed("note", -2)),
    Pattern(
        "tomorrow",
        "tomorrow morning",
        ["tomorrow", "tmrw"],
        rf"(?:tomorrow|tmrw)(?: {_PART_OF_DAY})?",
        _fixed("note", 1),
    ),
    Pattern(
        "ago", "three days ago", AMOUNT_OPENERS, rf"{AMOUNT}\.?{GAP}(?:ago(?P<exact>{GAP}today)?|back(?! pain))", _ago
    ),
    Pattern("shorthand_ago", "3/52 ago", [SLASHED, INTEGER], rf"{SHORTHAND} ago", _moved("note", -1)),
    Pattern(
        "long_ago", "years ago", ["years", "months", "weeks", "days", "decades"], rf"{UNIT} ago", _moved("note", -1)
    ),
    Pattern(
        "year_ago",
        "this time last year",
        ["this"],
        "this time last year",
        lambda _: Offset("note", Length(12, 12, "M"), -1),
    ),
    Pattern("from_now", "2 weeks from now", AMOUNT_OPENERS, rf"{AMOUNT} from (?:now|today)", _moved("note", 1)),
    Pattern(
        "calendar_unit",
        "last month",
        ["last", "this", "next", "earlier", "later", "early", "late"],
        rf"(?:earlier |later |(?P<part>early|late) )?(?P<which>last|this|next){GAP}(?P<unit>week|month|year|wk|yr)",
        _calendar_unit,
    ),
    Pattern(
        "later",
        "four days later",
        AMOUNT_OPENERS,
        rf"{AMOUNT}{GAP}(?:later|afterwards?|thereafter|after that|after{_NO_OBJECT})(?P<exact>{GAP}to the day)?",
        lambda found: Offset("last_date", length_of(found), 1, exact=bool(found["exact"])),
    ),
    Pattern(
        "earlier",
        "two weeks earlier",
        AMOUNT_OPENERS,
        rf"{AMOUNT}{GAP}(?:earlier|previously|beforehand|(?:before|prior to) (?:that|this){_NO_OBJECT}"
        rf"|prior(?!{GAP}to)|before{_NO_OBJECT})",
        _moved("last_date", -1),
    ),
    Pattern(
        "next_day",
        "the [next day]",
        ["the", "next", "following"],
        rf"(?:next|following){GAP}{_PART_OF_DAY}|the (?:day|morning) after{_NO_OBJECT}",
        _fixed("last_date", 1),
    ),
    Pattern(
        "previous_day",
        "the night before",
        ["the"],
        rf"the{GAP}(?:(?:previous|preceding|prior){GAP}{_PART_OF_DAY}|{_PART_OF_DAY} (?:before|prior){_NO_OBJECT})",
        _fixed("last_date", -1),
    ),
    Pattern(
        "same_day",
        "that evening",
        ["that", "the", "same", "later"],
        rf"(?:later )?(?:that(?: same)?|the same|same){GAP}{_PART_OF_DAY}(?! (?:clinic|visit|surgery|emergency|unit))",
        _fixed("last_date", 0),
    ),
    Pattern(
        "unit_from_last_date",
        "the following year",
        ["the", "that", "later"],
        r"(?:later )?(?:the|that) (?:(?P<which>following|previous|same) |(?<=that )|(?=\w+ (?P<side>before|after)))"
        rf"(?P<unit>week|month|year)(?(side) (?P=side){_NO_OBJECT})",
        _unit_from_last_date,
    ),
    Pattern(
        "before_event",
        "two days before admission",
        AMOUNT_OPENERS,
        rf"{AMOUNT}{GAP}{_BEFORE}{GAP}{_EVENT}",
        lambda found: Offset(_event(found), length_of(found), -1),
    ),
    Pattern(
        "after_event",
        "3 weeks after discharge",
        AMOUNT_OPENERS,
        rf"{AMOUNT}{GAP}{_AFTER}(?:{GAP}|-){_EVENT}",
        lambda found: Offset(_event(found), length_of(found), 1),
    ),
    Pattern("amount_pta", "3 days PTA", AMOUNT_OPENERS, rf"{AMOUNT} pta", _moved("admission", -1)),
    Pattern("amount_postop", "6 weeks postoperatively", AMOUNT_OPENERS, rf"{AMOUNT} {_POSTOP}", _moved("operation", 1)),
    Pattern(
        "day_of_event",
        "the day of discharge",
        ["the", "day", "morning", "evening", "night"],
        rf"(?:the )?{_PART_OF_DAY}{GAP}(?:of|(?P<before>{_BEFORE})|(?P<after>after|following)){GAP}{_EVENT}",
        lambda found: _days(_event(found), bool(found["after"]) - bool(found["before"])),
    ),
    Pattern(
        "at_admission",
        "on admission",
        ["on", "at", "upon"],
        rf"(?:on|at|upon){GAP}(?:(?:the )?time of )?(?:admission|presentation|arrival)",
        _fixed("admission", 0),
    ),
    Pattern(
        "at_discharge",
        "at discharge",
        ["on", "at", "upon"],
        rf"(?:on|at|upon){GAP}(?:(?:the )?time of )?discharge",
        _fixed("discharge", 0),
    ),
    Pattern(
        "before_admission",
        "PTA",
        ["pta", "prior"],
        r"pta|prior to (?:admission|arrival)",
        lambda _: Offset("admission", Length(0, 36500, "D", vague=True), -1),
    ),
    Pattern(
        "hospital_day",
        "HD 2",
        ["hospital", "hd", "admission", "hosp"],
        rf"(?:(?:hospital|hosp|admission){GAP}day|hd){_NUMBERED}(?! ?(?:x|times|days|hours)\b)",
        _day_of_stay,
    ),
    Pattern(
        "day_of_stay", "day 3 of admission", ["day"], rf"day{_NUMBERED} of {_OWN}(?:{_ADMISSION}|stay)", _day_of_stay
    ),
    Pattern(
        "nth_hospital_day",
        "third hospital day",
        _ORDINAL_OPENERS,
        rf"(?P<count>{ORDINAL}) (?:hospital day|day of {_OWN}(?:{_ADMISSION}|stay))",
        _day_of_stay,
    ),
    Pattern(
        "postoperative_day",
        "POD #3",
        ["pod", "post", "postop", "postoperative"],
        rf"(?:pod|{_POSTOP}{GAP}day){_NUMBERED}",
        _day_after_operation,
    ),
    Pattern(
        "day_postoperative",
        "day 3 post-op",
        ["day", "d"],
        rf"d(?:ay)?{_NUMBERED}{GAP}(?:{_POSTOP}|(?:after|post|following) {_OWN}{_OPERATION})",
        _day_after_operation,
    ),
    Pattern(
        "day_since_procedure",
        "[Day 9] after omental patch",
        ["day"],
        rf"(?<![^\n])day{_NUMBERED}(?= (?:after|post|following|s/p) (?![^.\n]{{0,30}}{_NO_PROCEDURE}))",
        _day_after_operation,
    ),
    Pattern(
        "nth_postoperative_day",
        "third postoperative day",
        _ORDINAL_OPENERS,
        rf"(?P<count>{ORDINAL}) (?:{_POSTOP} day|day after {_OWN}{_OPERATION})",
        _day_after_operation,
    ),
    Pattern(
        "day_of_life",
        "DOL 3",
        ["dol", "day"],
        rf"(?:dol|day of life|day(?= \w+ of life)){_NUMBERED}(?: of life)?",
        lambda found: _days("birth", number(found["count"])),
    ),
    Pattern(
        "transplant_day",
        "day +39",
        ["day", "d"],
        r"d(?:ay)? ?\+(?P<count>\d{1,3})",
        _day_after_operation,
    ),
    Pattern("at_birth", "at birth", ["at"], "at birth", _fixed("birth", 0)),
    Pattern(
        "infant_age",
        "at [four months old]",
        AMOUNT_OPENERS,
        rf"(?<=at )(?![^ ]+ y){AMOUNT} (?:old|of age|of life)",
        _moved("birth", 1),
    ),
    Pattern(
        "numbered_day",
        "on [day 4]",
        ["day"],
        rf"(?:(?<=on )|(?<=by )|(?<=until )|(?<=from )|(?<=to ))day{_NUMBERED}(?! of|-\d)",
        lambda found: _day_of_stay(found) if number(found["count"]) else _day_after_operation(found),
    ),
)
