"""Turns what a date pattern matched into a date, or tells from its neighbours that it is a score, dose or name."""

import re

from clinseq.pipeline.times.meanings import CalendarDate, Direction, Years
from clinseq.pipeline.times.scanner import (
    Match,
    after,
    before,
    word_after,
    word_before,
)
from clinseq.pipeline.times.words import (
    MONTH,
    MONTHS,
    PARTS_OF_DECADE,
    number,
    spoken_year,
    word_list,
)

_BEFORE_NO_DATE = frozenset(word_list("before_no_date"))
AFTER_NO_DATE = frozenset(word_list("after_no_date")) | {"%"}
_MEASURES = frozenset(word_list("measures"))
_BEFORE_VALUE = frozenset(word_list("before_value"))
BEFORE_NO_YEAR = frozenset(word_list("before_no_year")) | _MEASURES | set("#$£<>≤≥@/+")
_AFTER_DOUBTFUL_YEAR = frozenset(word_list("after_doubtful_year"))
_AFTER_NO_YEAR = frozenset(word_list("after_no_year")) | {"%"}
DATE_CUES = {"on", "since", "from", "until", "till", "through", "thru", "dated", "by", "date", "starting", "started"}
MONTH_CUES = DATE_CUES | {"in", "of", "during", "for", "to", "and", "around", "before", "after", "between", "-"}
_EVENT_CUES = frozenset(word_list("before_date"))
_SCORE_VERBS = frozenset(word_list("score_verbs"))
_ACUITY = re.compile(r"\b(?:va|acuit\w+|vision)\b|\b[rl]e? +\||\| +(?:right|left|[rl]e)\b")
_DIRECTIONS: dict[str | None, Direction] = {"last": -1, "this past": -1, "next": 1, "this coming": 1}
# What scores, grades and fractions are out of.
_SCALES = {2, 3, 4, 5, 6, 10, 15, 30}
_LONGEST_MONTH = (0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

_UPPER_END = re.compile(r"(?: ?- ?| to )\d{4} ?|-")
_CLOCK_ENTRY = re.compile(r"\n(?:0\d|1[0-8]|2[1-3])[0-5]\d:? +[a-z]")
_WRAPPED_CUE = re.compile(r"\b(?:on|since|until) ?\r?\n\Z|\bas of \Z")
_WEEKS_OF_GESTATION = re.compile(r"\s(?:[23]\d|4[0-2]) \Z")
_LOG_WIDTH = 1000

CENTURY = r"(?:19|20)\d\d"
TO = r"(?: ?- ?| to | through | and | until )"
_OVER_NEW_YEAR = re.compile(
    rf".*(?:\b(?:oct|nov|dec).*{TO}.*\b(?:jan|feb|mar)|\b12/[123]\d{TO}0?1/|[123]\d/12{TO}\d\d?/0?1/)"
)
_RANGE_START = re.compile(rf"(?:\b{MONTH}\.? |(?<![\d/])(?P<numeral>\d\d?)/)(?P<day>\d\d?)(?:st|nd|rd|th)?{TO}\Z")


def year_of(found: Match) -> int | None:
    year = found["year"] if "year" in found.re.groupindex else None
    if not year:
        return None
    # A range that takes its year from its end may begin in the year before.
    start = found.start("year")
    crosses = start > found.end() and _OVER_NEW_YEAR.match(found.string, found.start(), start)
    return (spoken_year(year) if year[0].isalpha() else int(year.lstrip("'"))) - bool(crosses)


def direction_of(found: Match) -> Direction:
    return _DIRECTIONS.get(found["which"], 0) if "which" in found.re.groupindex else 0


def is_day(month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= _LONGEST_MONTH[month]


def read_date(found: Match) -> CalendarDate | None:
    groups = found.groupdict()
    name = groups.get("month")
    month = None if name is None else MONTHS.get(name) or int(name)
    day = int(number(groups["day"])) if groups.get("day") else None
    if not is_day(1 if month is None else month, 1 if day is None else day):
        return None
    return CalendarDate(year_of(found), month, day, part=groups.get("part"), direction=direction_of(found))


def is_list_number(found: Match) -> bool:
    """As the 2 of "2. Apr 2021: relapse", where a line near it opens with "1." or "3."."""
    start = found.start("day")
    if not found["day"].isdigit() or found.string[start - 1 : start] != "\n":
        return False
    if not found.string.startswith(". ", found.end("day")):
        return False
    around = found.string[max(start - _LOG_WIDTH, 0) : start + _LOG_WIDTH]
    return any(f"\n{int(found['day']) + step}. " in around for step in (-1, 1))


def read_month_day(found: Match) -> CalendarDate | None:
    is_verb = found["month"] == "may" and found["day"] == "first"
    return None if is_verb or is_list_number(found) else read_date(found)


def read_numeric(found: Match) -> CalendarDate | None:
    first, second = int(found["first"]), int(found["second"])
    if is_day(first, second) or is_day(second, first):
        return CalendarDate(year_of(found), first, second, numeric=True)
    return None


def read_numeric_date(found: Match) -> CalendarDate | None:
    if len(found["year"]) == 2 and (
        word_after(found) in ("mg", "mcg", "cm", "mm", "%")
        or word_before(found) in ("apgar", "apgars", "version", "v", "gcs", "settings")
    ):
        return None
    return read_numeric(found)


def read_month_and_day(found: Match) -> CalendarDate | None:
    """7/10 is a date only where words say so; 3/14 is one unless they say otherwise."""
    cue, following = word_before(found), word_after(found)
    if cue in _BEFORE_NO_DATE or (following in AFTER_NO_DATE and cue != "on"):
        return None
    first, second = int(found["first"]), int(found["second"])
    if second == 7 and _WEEKS_OF_GESTATION.search(before(found, 4)):
        return None
    padded = found["first"][0] == "0" or found["second"][0] == "0"
    if first == 6 and _ACUITY.search(before(found, 24) + " | " + after(found, 7)) and cue not in DATE_CUES:
        return None
    if first <= second and second in _SCALES and not padded:
        opens_entry = not cue and after(found, 2).startswith((":", " -"))
        in_range = re.match(rf"{TO}\d\d?/(?!{second}\b)\d", after(found)) or re.search(
            rf"\d/(?!{second}\b)\d\d?{TO}\Z", before(found)
        )
        scored = second == 10 and cue == "from" and re.match(r"(?: down)? to \d\d?/10", after(found))
        cued = cue in DATE_CUES or _WRAPPED_CUE.search(before(found, 8)) or _follows_event(found, cue)
        if scored or not (cued or opens_entry or in_range or (second > 10 and not _is_near_score(found))):
            return None
    return None if found[0] in ("24/7", "20/20") and cue != "on" else read_numeric(found)


def _is_near_score(found: Match) -> bool:
    """Few things are out of 15 or 30, and their names stand close by."""
    earlier, later = re.findall(r"[a-z]+", before(found, 50)), re.findall(r"[a-z]+", after(found))
    return not (_BEFORE_NO_DATE.isdisjoint(earlier) and AFTER_NO_DATE.isdisjoint(later[:3]))


def _follows_event(found: Match, cue: str) -> bool:
    """As in "admitted 1/6" and "CT 3/5"."""
    return cue in _EVENT_CUES or (cue.endswith("ed") and cue not in _SCORE_VERBS) or found[0][0].isalpha()


def read_month_and_short_year(found: Match) -> CalendarDate | None:
    cue = word_before(found)
    no_day = int(found["year"]) > 31 and (cue == "since" or found["month"][0] == "0")
    plain = cue == "in" and int(found["year"]) not in _SCALES | {7, 12, 52}
    return read_date(found) if (no_day or plain) and word_after(found) not in AFTER_NO_DATE else None


def read_month_alone(found: Match) -> CalendarDate | None:
    """May, MAR, OCT and dec are months only after a preposition, and April and June are names after a title."""
    cue = word_before(found)
    if found["month"] in ("may", "mar", "oct", "dec", "jan", "sep"):
        plain = cue in MONTH_CUES - {"on", "by", "and", "to", "-", "for", "of"}
    else:
        plain = cue not in (".", "mrs", "ms", "miss", "dear", "daughter", "wife", "sister", "name", "patient")
    return read_date(found) if plain else None


def read_capital_month(found: Match) -> CalendarDate | None:
    """Within a sentence, a capital makes "Oct" a month."""
    return read_date(found) if word_before(found).isalpha() and word_after(found) not in ("be", "have") else None


def read_year_alone(found: Match) -> CalendarDate | None:
    cue = word_before(found)
    if cue in BEFORE_NO_YEAR or _is_quantity(found, cue) or _opens_timed_entry(found):
        return None
    # Part of a telephone or accession number, or a clock time after a date.
    if re.search(r"(?:[a-z]|(?<!\d)\d{1,3}|(?<!19|20)\d\d)-\Z|\d[/-]\d\d(?:\d\d)? \Z", before(found, 8)):
        return None
    return read_date(found) if 1920 <= int(found["year"]) < 2060 else None


def _is_quantity(found: Match, cue: str) -> bool:
    """As in "2000-2500 ml" and "a lipase of over 2000"."""
    rest = after(found)
    joint = _UPPER_END.match(rest)
    unit = re.match(r"[a-z]+|%", rest[joint.end() :] if joint else rest.lstrip(" "))
    if unit and unit[0] in _AFTER_NO_YEAR:
        return True
    # "2006 L knee scope" opens an entry of a history, and "2018 per patient" names a source.
    is_told = re.match(r" {1,2}l [a-z]{3}" if cue in ("", "-") else r" per (?!day|week|month|min|hour|[a-z]?l\b)", rest)
    if word_after(found) in _AFTER_DOUBTFUL_YEAR and cue not in ("in", "since") and not is_told:
        return True
    words = re.findall(r"[a-z]+|[^\sa-z]|\n", before(found, 40))
    return next((word for word in reversed(words) if word not in _BEFORE_VALUE), "") in _MEASURES


def _opens_timed_entry(found: Match) -> bool:
    """In a log whose other lines open with 0815 or 2230, 2010 is ten past eight."""
    start = found.start()
    if before(found, 1) != "\n" or int(found["year"]) % 100 > 59:
        return False
    return _CLOCK_ENTRY.search(found.string, max(start - _LOG_WIDTH, 0), start + _LOG_WIDTH) is not None


def read_range_end(found: Match) -> CalendarDate | None:
    start = _RANGE_START.search(before(found, 26))
    if start is None or (start["numeral"] and before(found, 1) != "-"):
        return None
    month, day = MONTHS.get(start["month"]) or int(start["numeral"]), int(number(found["day"]))
    if start["numeral"] and int(start["day"]) in _SCALES:
        return None
    return CalendarDate(year_of(found), month, day) if is_day(month, day) and day > int(start["day"]) else None


def read_year_range_end(found: Match) -> CalendarDate | None:
    start = re.search(rf"(?<![\d-])({CENTURY})-\Z", before(found, 6))
    if start is None or int(found[0]) <= int(start[1]) % 100:
        return None
    return CalendarDate(int(start[1][:2] + found[0]))


def read_iso_month(found: Match) -> CalendarDate | None:
    """2009-11 is more likely three years than a month."""
    return None if 0 < int(found["month"]) - int(found["year"]) % 100 <= 3 else read_date(found)


def read_decade(found: Match) -> Years:
    first = int(found["decade"])
    low, high = PARTS_OF_DECADE.get(found["part"], (0, 9))
    return Years(first + low, first + high)
