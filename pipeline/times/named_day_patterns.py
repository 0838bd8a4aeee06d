"""Patterns for seasons, holidays and weekdays."""

from clinseq.pipeline.times.date_patterns import PART, PART_WORDS, WHICH, WHICH_WORDS, YEAR
from clinseq.pipeline.times.date_readers import DATE_CUES, MONTH_CUES, direction_of, year_of
from clinseq.pipeline.times.meanings import Holiday, Season, Weekday
from clinseq.pipeline.times.scanner import Match, Pattern, word_after, word_before
from clinseq.pipeline.times.words import GAP, HOLIDAYS, SEASONS, WEEKDAY, WEEKDAYS, any_of

_FULL_WEEKDAYS = [name for name in WEEKDAYS if name.endswith("day")]


def _season(found: Match) -> Season | None:
    """A fall is mostly an accident."""
    if found["season"] == "fall" and not found["year"]:
        if found["which"] and word_before(found) in ("her", "his", "the", "their", "of", "from", "after"):
            return None
        cued = word_before(found) == ("in" if found[0].startswith("the") else "following")
        if not found["which"] and not found["part"] and not cued:
            return None
    elif not (
        found["which"]
        or found["year"]
        or found["part"]
        or found[0].startswith(("the", "that"))
        or word_before(found) in (*MONTH_CUES, "following")
    ):
        return None
    return Season(found["season"], year_of(found), direction_of(found))


def _holiday(found: Match) -> Holiday:
    name = found["holiday"]
    one_day = name.endswith((" day", " eve")) or (word_before(found) == "on" and not name.endswith("weekend"))
    days_after = {"before": -1, "after": 1}.get(found["side"], 0 if one_day else None)
    return Holiday(name, year_of(found), direction_of(found), days_after)


def _weekday(found: Match) -> Weekday:
    weeks = {"last": -1, "this": 0, "next": 1}.get(found.groupdict().get("week") or "")
    return Weekday(WEEKDAYS[found["weekday"]], direction_of(found), weeks=weeks)


def _short_weekday(found: Match) -> Weekday | None:
    """Sat and Sun are words too."""
    if found[0] in ("sat", "sun") and word_before(found) not in DATE_CUES:
        return None
    return None if word_after(found) in ("/", "exposure", "up") or word_before(found) == "/" else _weekday(found)


NAMED_DAYS = (
    Pattern(
        "season",
        "last spring",
        [*SEASONS, *WHICH_WORDS, *PART_WORDS, "the", "that"],
        rf"(?:{WHICH}{GAP}|{PART}|the |that )?(?P<season>{any_of(SEASONS)})(?:(?: of)?{GAP}{YEAR})?",
        _season,
    ),
    Pattern(
        "holiday",
        "Thanksgiving 2019",
        [*HOLIDAYS, *WHICH_WORDS, "the"],
        rf"(?:the day (?P<side>before|after) )?(?:{WHICH} )?(?P<holiday>{any_of(HOLIDAYS)})"
        rf"(?: (?:of )?{YEAR}| of that year)?(?! disease| factor| tree)",
        _holiday,
    ),
    Pattern(
        "weekday",
        "last Monday night",
        [*_FULL_WEEKDAYS, *WHICH_WORDS],
        rf"(?:{WHICH}{GAP})?(?P<weekday>{any_of(_FULL_WEEKDAYS)})(?: (?:morning|afternoon|evening|night))?"
        rf"(?:(?: of)?{GAP}(?P<week>last|this|next){GAP}week)?",
        _weekday,
    ),
    Pattern("which_weekday", "last Tues", WHICH_WORDS, rf"{WHICH} (?!sat|sun)(?P<weekday>{WEEKDAY})", _weekday),
    Pattern(
        "short_weekday",
        "since [Tues]",
        WEEKDAYS,
        rf"(?P<weekday>{WEEKDAY})(?![/-]| ?\d)",
        _short_weekday,
        capital=True,
    ),
    Pattern(
        "weekend",
        "last weekend",
        [*WHICH_WORDS, "the"],
        rf"(?:{WHICH}|the) weekend",
        lambda found: Weekday(5, direction_of(found), days=2),
    ),
)
