"""Patterns for dates of the calendar, whole and partial."""

import re

from clinseq.pipeline.times.meanings import CalendarDate, Direction, Holiday, Season, Weekday, Years
from clinseq.pipeline.times.scanner import (
    DOTTED,
    INTEGER,
    SLASHED,
    Match,
    Pattern,
    after,
    before,
    word_after,
    word_before,
)
from clinseq.pipeline.times.words import (
    GAP,
    HOLIDAYS,
    MONTH,
    MONTHS,
    ORDINAL,
    ORDINALS,
    SEASONS,
    UNITS,
    WEEKDAY,
    WEEKDAYS,
    any_of,
    number,
    word_list,
)

_BEFORE_NO_DATE = frozenset(word_list("before_no_date"))
_AFTER_NO_DATE = frozenset(word_list("after_no_date")) | {"%"}
_BEFORE_NO_YEAR = frozenset(word_list("before_no_year")) | set("#$£<>@/+")
_AFTER_NO_YEAR = frozenset(word_list("after_no_year")) | {"%"}
_DATE_CUES = {"on", "since", "from", "until", "till", "through", "thru", "dated", "by", "date", "starting", "started"}
_MONTH_CUES = _DATE_CUES | {"in", "of", "during", "for", "to", "and", "around", "before", "after", "between", "-"}
_DIRECTIONS: dict[str | None, Direction] = {"last": -1, "this past": -1, "next": 1, "this coming": 1}
# What scores, grades and fractions are out of.
_SCALES = {2, 3, 4, 5, 6, 10, 15, 30}
_LONGEST_MONTH = (0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

_CENTURY = r"(?:19|20)\d\d"
_YEAR = rf"(?P<year>{_CENTURY}|'\d\d)(?![\d:]\d)"
_DAY = rf"(?P<day>{ORDINAL}|\d\d?)"
_END = r"(?![./]?\d)"
_TO = r"(?: ?- ?| to | through | and | until )"
_NAMED_DAY = rf"(?:{WEEKDAY}\.?,? (?:the )?)?"
_WHICH = r"(?P<which>this past|this coming|last|next|this)"
_WHICH_WORDS = ["this", "last", "next"]
_PART = r"(?P<part>early|mid|late|end of|beginning of|start of|middle of)[ -]"
_PART_WORDS = ["early", "mid", "late", "end", "beginning", "start", "middle"]
_DAY_WORDS = [INTEGER, *ORDINALS, "twenty", "thirty"]
_NO_QUANTITY = rf"(?![.:/]?\d| ?(?:{any_of([*UNITS, 'mg', 'mcg', 'ml', 'units', 'am', 'pm', 'times'])}\b(?!/)|%))"
_RANGE_START = re.compile(rf"(?:\b{MONTH}\.? |(?<![\d/])(?P<numeral>\d\d?)/)(?P<day>\d\d?)(?:st|nd|rd|th)?{_TO}\Z")
_FULL_WEEKDAYS = [name for name in WEEKDAYS if name.endswith("day")]


def _year(found: Match) -> int | None:
    year = found.groupdict().get("year")
    return int(year.lstrip("'")) if year else None


def _direction(found: Match) -> Direction:
    return _DIRECTIONS.get(found.groupdict().get("which"), 0)


def is_day(month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= _LONGEST_MONTH[month]


def _date(found: Match) -> CalendarDate | None:
    groups = found.groupdict()
    name = groups.get("month")
    month = None if name is None else MONTHS.get(name) or int(name)
    day = int(number(groups["day"])) if groups.get("day") else None
    if not is_day(1 if month is None else month, 1 if day is None else day):
        return None
    return CalendarDate(_year(found), month, day, part=groups.get("part"), direction=_direction(found))


def _numeric(found: Match) -> CalendarDate | None:
    first, second = int(found["first"]), int(found["second"])
    if is_day(first, second) or is_day(second, first):
        return CalendarDate(_year(found), first, second, numeric=True)
    return None


def _numeric_date(found: Match) -> CalendarDate | None:
    if len(found["year"]) == 2 and (
        word_after(found) in ("mg", "mcg", "cm", "mm", "%")
        or word_before(found) in ("apgar", "apgars", "version", "v", "gcs", "settings")
    ):
        return None
    return _numeric(found)


def _month_and_day(found: Match) -> CalendarDate | None:
    """7/10 is a date only where words say so; 3/14 is one unless they say otherwise."""
    cue, following = word_before(found), word_after(found)
    if cue in _BEFORE_NO_DATE or (following in _AFTER_NO_DATE and cue != "on"):
        return None
    first, second = int(found["first"]), int(found["second"])
    padded = found["first"][0] == "0" or found["second"][0] == "0"
    if first <= second and second in _SCALES and not padded:
        opens_entry = not cue and after(found, 2).startswith((":", " -"))
        in_range = re.match(rf"{_TO}\d\d?/(?!{second}\b)\d", after(found)) or re.search(
            rf"\d/(?!{second}\b)\d\d?{_TO}\Z", before(found)
        )
        scored = second == 10 and cue == "from" and re.match(r"(?: down)? to \d\d?/10", after(found))
        if scored or not (cue in _DATE_CUES or opens_entry or in_range):
            return None
    return None if found[0] in ("24/7", "20/20") and cue != "on" else _numeric(found)


def _month_and_short_year(found: Match) -> CalendarDate | None:
    cue = word_before(found)
    no_day = int(found["year"]) > 31 and (cue == "since" or found["month"][0] == "0")
    plain = cue == "in" and int(found["year"]) not in _SCALES | {7, 12, 52}
    return _date(found) if (no_day or plain) and word_after(found) not in _AFTER_NO_DATE else None


def _month_alone(found: Match) -> CalendarDate | None:
    """May, MAR, dec and the names April and June are months only after a preposition."""
    plain = len(found["month"]) > 5 or found["month"] in ("march", "july")
    return _date(found) if plain or word_before(found) in _MONTH_CUES - {"on", "by"} else None


def _year_alone(found: Match) -> CalendarDate | None:
    cue = word_before(found)
    if cue in _BEFORE_NO_YEAR or (word_after(found) in _AFTER_NO_YEAR and cue not in ("in", "since")):
        return None
    # Part of a telephone or accession number, or a clock time after a date.
    if re.search(r"(?:[a-z]|(?<!\d)\d{1,3}|(?<!19|20)\d\d)-\Z|\d[/-]\d\d(?:\d\d)? \Z", before(found, 8)):
        return None
    return _date(found) if 1920 <= int(found["year"]) < 2060 else None


def _range_end(found: Match) -> CalendarDate | None:
    start = _RANGE_START.search(before(found, 26))
    if start is None or (start["numeral"] and not before(found, 2).strip("0123456789") == "-"):
        return None
    month, day = MONTHS.get(start["month"]) or int(start["numeral"]), int(number(found["day"]))
    if start["numeral"] and int(start["day"]) in _SCALES:
        return None
    return CalendarDate(_year(found), month, day) if is_day(month, day) and day > int(start["day"]) else None


def _year_range_end(found: Match) -> CalendarDate | None:
    start = re.search(rf"(?<![\d-])({_CENTURY})-\Z", before(found, 6))
    if start is None or int(found[0]) <= int(start[1]) % 100:
        return None
    return CalendarDate(int(start[1][:2] + found[0]))


def _decade(found: Match) -> Years:
    first = int(found["decade"])
    low, high = {"early": (0, 4), "mid": (3, 7), "late": (5, 9)}.get(found["part"], (0, 9))
    return Years(first + low, first + high)


def _season(found: Match) -> Season | None:
    """A fall is mostly an accident."""
    if found["season"] == "fall" and not found["year"]:
        if found["which"] and word_before(found) in ("her", "his", "the", "their", "of", "from", "after"):
            return None
        if not found["which"] and not found["part"] and not before(found).endswith("in the "):
            return None
    elif not (found["which"] or found["year"] or found["part"] or word_before(found) in _MONTH_CUES | {"the"}):
        return None
    return Season(found["season"], _year(found), _direction(found))


def _weekday(found: Match) -> Weekday:
    return Weekday(WEEKDAYS[found["weekday"]], _direction(found))


WHOLE_DATES = (
    Pattern(
        "iso_date",
        "2021-03-14",
        [INTEGER, SLASHED, DOTTED, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<year>{_CENTURY})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        _date,
    ),
    Pattern(
        "compact_date",
        "20100123",
        [INTEGER],
        rf"(?P<year>{_CENTURY})(?P<month>[01]\d)(?P<day>[0-3]\d)(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?",
        lambda found: None if word_before(found) in _BEFORE_NO_YEAR else _date(found),
    ),
    Pattern(
        "numeric_date",
        "3/14/21",
        [INTEGER, SLASHED, DOTTED, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>{_CENTURY}|\d\d){_END}",
        _numeric_date,
    ),
    Pattern(
        "month_day_year",
        "March 14th, 2021",
        [*MONTHS, *WEEKDAYS],
        rf"{_NAMED_DAY}{MONTH}\.?(?:{GAP}|[-/])?(?:the )?{_DAY}(?:,?{GAP}|[-/,]){_YEAR}",
        _date,
    ),
    Pattern(
        "day_month_year",
        "14th of March 2021",
        [*_DAY_WORDS, *WEEKDAYS],
        rf"{_NAMED_DAY}{_DAY}\.?(?: day)?(?: of)?{GAP}{MONTH}\.?,?{GAP}{_YEAR}",
        _date,
    ),
    Pattern(
        "day_month_stamp",
        "14-Mar-21",
        [INTEGER, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<day>\d\d?)(?P<mark>[-/. ]?){MONTH}(?P=mark)(?P<year>{_CENTURY}|\d\d{_NO_QUANTITY})",
        _date,
    ),
    Pattern("year_month_stamp", "2021-Mar-14", [INTEGER], rf"{_YEAR}[-/ ]{MONTH}[-/ ](?P<day>\d\d)", _date),
)

PARTIAL_DATES = (
    Pattern(
        "month_day",
        "March 3",
        [*MONTHS, *WEEKDAYS],
        rf"{_NAMED_DAY}{MONTH}\.?{GAP}(?:the )?{_DAY}{_NO_QUANTITY}"
        rf"(?:(?={_TO}(?:[a-z]{{3,9}} )?\d\d?(?:st|nd|rd|th)?, {_YEAR}))?",
        lambda found: None if found["month"] == "may" and found["day"] == "first" else _date(found),
    ),
    Pattern(
        "day_month",
        "3rd March",
        [*_DAY_WORDS, *WEEKDAYS],
        rf"{_NAMED_DAY}{_DAY}(?:(?: of)?{GAP}|-){MONTH}(?! (?:be|have|not|need|also|require)\b)"
        rf"(?:(?={_TO}\d\d?(?:st|nd|rd|th)? [a-z]{{3,9}} {_YEAR}))?",
        _date,
    ),
    Pattern(
        "range_start",
        "[3]-5 March 2021",
        [INTEGER],
        rf"{_DAY}(?={_TO}\d\d?(?:st|nd|rd|th)? {MONTH}(?: {_YEAR})?)",
        _date,
    ),
    Pattern(
        "range_end",
        "March 3-[5]",
        [INTEGER],
        rf"(?:(?<=-)|(?<=- )|(?<=to )|(?<=gh )|(?<=nd )){_DAY}{_NO_QUANTITY}(?:, {_YEAR})?",
        _range_end,
    ),
    Pattern(
        "numeric_month_day",
        "on [12/28]",
        [SLASHED, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<first>\d\d?)/(?P<second>\d\d?){_END}(?:(?={_TO}\d\d?/\d\d?/(?P<year>{_CENTURY}|\d\d)\b))?",
        _month_and_day,
    ),
    Pattern(
        "numeric_month_year",
        "03/2019",
        [SLASHED, INTEGER],
        rf"(?P<month>\d\d?(?=/)|0\d|1[0-2])[/-](?P<year>{_CENTURY}){_END}",
        lambda found: None if word_after(found) in _AFTER_NO_YEAR else _date(found),
    ),
    Pattern(
        "short_month_year", "in [3/98]", [SLASHED], rf"(?P<month>\d\d?)/(?P<year>\d\d){_END}", _month_and_short_year
    ),
    Pattern("iso_month", "2019-03", [INTEGER], rf"(?P<year>{_CENTURY})-(?P<month>0\d|1[0-2])(?!-?\d)", _date),
    Pattern(
        "month_year",
        "late March of 2019",
        [*MONTHS, *_PART_WORDS],
        rf"(?:{_PART})?{MONTH}\.?(?:(?:,| of)?{GAP}|[-/])?{_YEAR}",
        _date,
    ),
    Pattern(
        "month_of_year",
        "March last year",
        MONTHS,
        rf"{MONTH}(?: of)? (?P<which>last|this|next) year",
        lambda found: CalendarDate(month=MONTHS[found["month"]], part=f"{found['which']} year"),
    ),
    Pattern("month_range_start", "[March] to May 2019", MONTHS, rf"{MONTH}(?={_TO}{any_of(MONTHS)} {_YEAR})", _date),
    Pattern(
        "which_month",
        "last November",
        [*_WHICH_WORDS, *_PART_WORDS],
        rf"(?!this may)(?:{_WHICH}{GAP}|{_PART}){MONTH}(?! \d)",
        _date,
    ),
    Pattern("month", "in [November]", MONTHS, MONTH, _month_alone),
    Pattern(
        "day_of_month",
        "on [the 14th].",
        ["the"],
        r"(?:(?<=on )|(?<=since )|(?<=until ))the (?P<day>\d\d?(?:st|nd|rd|th))(?=[.,;)]| (?:and|with|for|at|s?he)\b)",
        _date,
    ),
    Pattern("part_of_year", "early 2019", _PART_WORDS, _PART + _YEAR, _date),
    Pattern(
        "year", "CABG [2015]", [INTEGER], rf"(?P<year>{_CENTURY})(?![.:,]\d|/(?!{_CENTURY})\w|-\d{{5}})", _year_alone
    ),
    Pattern("year_range_end", "2015-[18]", [INTEGER], r"(?<=\d{4}-)\d\d(?![-/.]\d)", _year_range_end),
    Pattern("short_year", "['98]", [INTEGER], r"(?<=')(?<![\w']')(?P<year>\d\d)(?!['\"])", _date),
    Pattern("decade", "late 1990s", [INTEGER, *_PART_WORDS], rf"(?:{_PART})?(?P<decade>(?:19|20)\d0)'?s", _decade),
    Pattern(
        "season",
        "last spring",
        [*SEASONS, *_WHICH_WORDS, *_PART_WORDS],
        rf"(?:{_WHICH}{GAP}|{_PART})?(?P<season>{any_of(SEASONS)})(?:(?: of)?{GAP}{_YEAR})?",
        _season,
    ),
    Pattern(
        "holiday",
        "Thanksgiving 2019",
        [*HOLIDAYS, *_WHICH_WORDS],
        rf"(?:{_WHICH} )?(?P<holiday>{any_of(HOLIDAYS)})(?: {_YEAR})?(?! disease| factor| tree)",
        lambda found: Holiday(found["holiday"], _year(found), _direction(found)),
    ),
    Pattern(
        "weekday",
        "last Monday night",
        [*_FULL_WEEKDAYS, *_WHICH_WORDS],
        rf"(?:{_WHICH}{GAP})?(?P<weekday>{any_of(_FULL_WEEKDAYS)})(?: (?:morning|afternoon|evening|night))?",
        _weekday,
    ),
    Pattern(
        "short_weekday",
        "since [Tues]",
        WEEKDAYS,
        rf"(?P<weekday>{WEEKDAY})(?![/-]| ?\d)",
        lambda found: _weekday(found) if word_before(found) in _DATE_CUES else None,
        capital=True,
    ),
    Pattern(
        "weekend",
        "last weekend",
        [*_WHICH_WORDS, "the"],
        rf"(?:{_WHICH}|the) weekend",
        lambda found: Weekday(5, _direction(found), days=2),
    ),
)
