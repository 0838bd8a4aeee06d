"""Patterns for dates of the calendar, whole and partial."""

from clinseq.pipeline.times.date_readers import (
    AFTER_NO_DATE,
    BEFORE_NO_YEAR,
    CENTURY,
    TO,
    is_list_number,
    read_capital_month,
    read_date,
    read_decade,
    read_iso_month,
    read_month_alone,
    read_month_and_day,
    read_month_and_short_year,
    read_month_day,
    read_numeric,
    read_numeric_date,
    read_range_end,
    read_year_alone,
    read_year_range_end,
)
from clinseq.pipeline.times.meanings import CalendarDate
from clinseq.pipeline.times.scanner import (
    DOTTED,
    INTEGER,
    SLASHED,
    Pattern,
    word_after,
    word_before,
)
from clinseq.pipeline.times.words import (
    GAP,
    MONTH,
    MONTHS,
    ORDINAL,
    ORDINALS,
    SPOKEN_YEAR,
    UNITS,
    WEEKDAY,
    WEEKDAYS,
    any_of,
)

# De-identification moves dates as far as the 2200s. Only between separators can such a year not be a clock time.
SHIFTED_YEAR = r"(?:19|2[0-2])\d\d"
YEAR = rf"(?P<year>{CENTURY}|'\d\d|{SPOKEN_YEAR})(?![\d:]\d)"
_DAY = rf"(?P<day>{ORDINAL}|\d\d?)"
# Only an abbreviation takes a full stop.
_MONTH_DOT = rf"{MONTH}(?:(?<![a-z]{{5}})\.)?"
_END = r"(?![./]?\d)"
_NAMED_DAY = rf"(?:{WEEKDAY}\.?,? (?:the )?)?"
WHICH = r"(?P<which>this past|this coming|last|next|this)"
WHICH_WORDS = ["this", "last", "next"]
PART = r"(?P<part>early|mid|late|end of|beginning of|start of|middle of)[ -]"
PART_WORDS = ["early", "mid", "late", "end", "beginning", "start", "middle"]
_OF_YEAR = rf"(?: of)?{GAP}(?P<part>(?:last|this|next) year)"
_DAY_WORDS = [INTEGER, *ORDINALS, "twenty", "thirty"]
_NO_QUANTITY = rf"(?![.:/]?\d| ?(?:{any_of([*UNITS, 'mg', 'mcg', 'ml', 'units', 'am', 'pm', 'times'])}\b(?!/)|%))"

WHOLE_DATES = (
    Pattern(
        "iso_date",
        "2021-03-14",
        [INTEGER, SLASHED, DOTTED, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<year>{SHIFTED_YEAR})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        read_date,
    ),
    Pattern(
        "compact_date",
        "20100123",
        [INTEGER],
        rf"(?P<year>{CENTURY})(?P<month>[01]\d)(?P<day>[0-3]\d)(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?",
        lambda found: None if word_before(found) in BEFORE_NO_YEAR else read_date(found),
    ),
    Pattern(
        "short_stamp",
        "DOS [032420]",
        [INTEGER],
        r"(?P<first>[0-3]\d)(?P<second>[0-3]\d)(?P<year>(?:19|20)?\d\d)",
        lambda found: read_numeric(found) if word_before(found) in ("date", "dt", "dos", "dob") else None,
    ),
    Pattern(
        "numeric_date",
        "3/14/21",
        [INTEGER, SLASHED, DOTTED, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>{SHIFTED_YEAR}|\d\d){_END}",
        read_numeric_date,
    ),
    Pattern(
        "month_day_year",
        "March 14th, 2021",
        [*MONTHS, *WEEKDAYS],
        rf"{_NAMED_DAY}{_MONTH_DOT}(?:(?:{GAP})?(?!\d\d?/)|[-/])(?:the )?{_DAY}(?:,?{GAP}|[-/,]){YEAR}",
        read_date,
    ),
    Pattern(
        "day_month_year",
        "14th of March 2021",
        [*_DAY_WORDS, *WEEKDAYS],
        rf"{_NAMED_DAY}{_DAY}\.?(?: day)?(?: of)?{GAP}{MONTH}\.?,?(?: in| of)?{GAP}{YEAR}",
        lambda found: None if is_list_number(found) else read_date(found),
    ),
    Pattern(
        "day_month_stamp",
        "14-Mar-21",
        [INTEGER, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<day>\d\d?)(?P<mark>[-/. ]?){MONTH}(?P=mark)(?P<year>{CENTURY}|\d\d{_NO_QUANTITY})",
        read_date,
    ),
    Pattern("year_month_stamp", "2021-Mar-14", [INTEGER], rf"{YEAR}[-/ ]{MONTH}[-/ ](?P<day>\d\d)", read_date),
)

PARTIAL_DATES = (
    Pattern(
        "month_day",
        "March 3",
        [*MONTHS, *WEEKDAYS],
        rf"{_NAMED_DAY}{_MONTH_DOT}(?:{GAP}the | {{1,2}}|\r?\n(?=\d\d?(?:[,.]|st|nd|rd|th))){_DAY}{_NO_QUANTITY}"
        rf"(?:{_OF_YEAR}|(?={TO}(?:[a-z]{{3,9}} )?\d\d?(?:st|nd|rd|th)?, {YEAR}))?",
        read_month_day,
    ),
    Pattern(
        "day_month",
        "3rd March",
        [*_DAY_WORDS, *WEEKDAYS],
        rf"{_NAMED_DAY}{_DAY}(?:(?: of)?{GAP}|-){MONTH}(?! (?:be|have|not|need|also|require)\b)"
        rf"(?:{_OF_YEAR}|(?={TO}\d\d?(?:st|nd|rd|th)? [a-z]{{3,9}} {YEAR}))?",
        read_date,
    ),
    Pattern(
        "range_start",
        "[3]-5 March 2021",
        [INTEGER],
        rf"{_DAY}(?={TO}\d\d?(?:st|nd|rd|th)? {MONTH}(?: {YEAR})?)",
        read_date,
    ),
    Pattern(
        "range_end",
        "March 3-[5]",
        [INTEGER],
        rf"(?:(?<=-)|(?<=- )|(?<=to )|(?<=gh )|(?<=nd )){_DAY}{_NO_QUANTITY}(?:, {YEAR})?",
        read_range_end,
    ),
    Pattern(
        "numeric_month_day",
        "on [12/28]",
        [SLASHED, *WEEKDAYS],
        rf"{_NAMED_DAY}(?P<first>\d\d?)/(?P<second>\d\d?){_END}(?:(?={TO}\d\d?/\d\d?/(?P<year>{CENTURY}|\d\d)\b))?",
        read_month_and_day,
    ),
    Pattern(
        "numeric_month_year",
        "03/2019",
        [SLASHED, INTEGER],
        rf"(?P<month>\d\d?(?=/)|0\d|1[0-2])[/-](?P<year>{CENTURY}){_END}",
        lambda found: None if word_after(found) in AFTER_NO_DATE else read_date(found),
    ),
    Pattern(
        "short_month_year", "in [3/98]", [SLASHED], rf"(?P<month>\d\d?)/(?P<year>\d\d){_END}", read_month_and_short_year
    ),
    Pattern("iso_month", "2019-03", [INTEGER], rf"(?P<year>{CENTURY})-(?P<month>0\d|1[0-2])(?!-?\d)", read_iso_month),
    Pattern(
        "month_year",
        "late March of 2019",
        [*MONTHS, *PART_WORDS],
        rf"(?:{PART})?{MONTH}\.?(?:(?:,| of)?{GAP}|[-/])?{YEAR}",
        read_date,
    ),
    Pattern(
        "month_of_year",
        "March last year",
        MONTHS,
        rf"{MONTH}(?: of)? (?P<which>last|this|next|that) (?:year|yr)",
        lambda found: CalendarDate(month=MONTHS[found["month"]], part=f"{found['which']} year"),
    ),
    Pattern("month_range_start", "[March] to May 2019", MONTHS, rf"{MONTH}(?={TO}{any_of(MONTHS)} {YEAR})", read_date),
    Pattern(
        "which_month",
        "last November",
        [*WHICH_WORDS, *PART_WORDS],
        rf"(?!this may)(?:{WHICH}{GAP}|{PART}){MONTH}(?! \d)",
        read_date,
    ),
    Pattern("month", "in [November]", MONTHS, MONTH, read_month_alone),
    Pattern("capital_month", "stopped [Oct]", MONTHS, MONTH, read_capital_month, capital=True),
    Pattern(
        "day_of_month",
        "on [the 14th].",
        ["the"],
        r"(?:(?<=on )|(?<=since )|(?<=until ))the (?P<day>\d\d?(?:st|nd|rd|th))(?=[.,;)]| (?:and|with|for|at|s?he)\b)",
        read_date,
    ),
    Pattern(
        "weekday_of_month",
        "Thursday the 15th",
        WEEKDAYS,
        rf"(?P<weekday>{WEEKDAY}),? (?:the )?(?P<day>[123]?\d)(?:st|nd|rd|th)",
        lambda found: CalendarDate(day=int(found["day"]), weekday=WEEKDAYS[found["weekday"]]),
    ),
    Pattern("part_of_year", "early 2019", PART_WORDS, PART + YEAR, read_date),
    Pattern(
        "year", "CABG [2015]", [INTEGER], rf"(?P<year>{CENTURY})(?![.:,]\d|/(?!{CENTURY})\w|-\d{{5}})", read_year_alone
    ),
    Pattern("year_range_end", "2015-[18]", [INTEGER], r"(?<=\d{4}-)\d\d(?![-/.]\d)", read_year_range_end),
    Pattern("short_year", "['98]", [INTEGER], r"(?<=')(?<![\w']')(?P<year>\d\d)(?!['\"])", read_date),
    Pattern("decade", "late 1990s", [INTEGER, *PART_WORDS], rf"(?:{PART})?(?P<decade>(?:19|20)\d0)'?s", read_decade),
)
