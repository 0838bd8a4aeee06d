"""Patterns for durations, frequencies and clock times."""

import re

from clinseq.pipeline.times.calendar import iso_duration
from clinseq.pipeline.times.meanings import Clock, Frequency, Length
from clinseq.pipeline.times.scanner import (
    COLON,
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
    AMOUNT,
    CARDINALS,
    FREQUENCIES,
    GAP,
    UNIT,
    UNITS,
    VAGUE_COUNTS,
    WEEKDAY,
    WHOLE,
    any_of,
    number,
)

AMOUNT_OPENERS = [INTEGER, DOTTED, "a", "an", *CARDINALS, *VAGUE_COUNTS]
# Days out of 7, weeks out of 52, months out of 12, hours out of 24.
SHORTHAND = r"(?P<count>\d\d?)(?:-(?P<upto>\d\d?))?/(?P<per>7|52|12|24)(?![./]?\d)"
_SHORTHAND_UNITS = {"7": "D", "52": "W", "12": "M", "24": "H"}
_MULTIPLES = {"F": (2, "W"), "X": (10, "Y")}
_LENGTH_CUES = {
    "x",
    "for",
    "in",
    "over",
    "past",
    "last",
    "within",
    "after",
    "further",
    "another",
    "next",
    "p/w",
    "with",
    "lasted",
    "lasting",
}
_AGE_OR_GESTATION = re.compile(
    r"[ -]?(?:old|of age|o\b|/o|m\b|f\b|male|female|man\b|woman|girl|boy)"
    r"|'?s?'? ?(?:of )?(?:gestation|pregnan|ga\b|ega\b)"
    r"| ?(?:and |\+ ?)?\d ?(?:d\b|days?\b|/7)"
)
_TIMES = rf"(?:once|twice|thrice|{WHOLE}(?: ?(?:-|to|or) ?{WHOLE})?(?:{GAP}times| ?x))"
_TIMES_OPENERS = ["once", "twice", "thrice", INTEGER, *CARDINALS]
_ADVERBS = {
    "hrly": "H",
    "wkly": "W",
    "hourly": "H",
    "daily": "D",
    "nightly": "D",
    "weekly": "W",
    "monthly": "M",
    "yearly": "Y",
}
_PARTS_OF_DAY = "(?:morning|evening|night|afternoon)"
_MERIDIEM = r"(?P<meridiem>[ap])(?:m|\.m\.?|(?<=:\d\d[ap]))"


def length_of(found: Match) -> Length:
    """The length that AMOUNT or SHORTHAND matched."""
    groups = found.groupdict()
    unit = _SHORTHAND_UNITS[groups["per"]] if groups.get("per") else UNITS[groups["unit"]]
    factor, unit = _MULTIPLES.get(unit, (1, unit))
    if not groups.get("count"):
        low, high = VAGUE_COUNTS[groups.get("vague") or "many"]
        return Length(low * factor, high * factor, unit, vague=True)
    half = 0.5 if groups.get("half") or groups.get("and_half") else 0
    least, most = sorted((number(groups["count"]), number(groups["upto"] or groups["count"])))
    return Length((least + half) * factor, (most + half) * factor, unit)


def _duration(found: Match) -> Length | None:
    cue, unit = word_before(found), found["unit"]
    if _AGE_OR_GESTATION.match(after(found)) or cue in ("age", "aged", "ga", "ega", "gestation"):
        return None
    if found["count"] in ("a", "an") and (len(unit) < 3 or (unit in ("day", "minute") and cue not in _LENGTH_CUES)):
        return None
    # Nobody counts hours in tenths: this is a temperature and then a heart rate.
    if unit == "hr" and (re.match(r"[ :]+\d", after(found, 4)) or float(length_of(found).most) > 96):
        return None
    if unit in ("weeks", "wks", "week", "wk") and cue in ("at", "-") and 18 < length_of(found).most < 43:
        return None
    counted = unit == "d" and word_after(found) in ("of", "prior", "before", "after", "total", "course", "history")
    # A single letter is a unit in "x5d" and "48h", but not in "3D", "4W" or "2 h/o".
    if len(unit) == 1 and (
        after(found, 1) in ("/", "-", "&") or (unit != "h" and cue not in _LENGTH_CUES and not counted)
    ):
        return None
    return length_of(found)


def _shorthand(found: Match) -> Length | None:
    cue, following = word_before(found), word_after(found)
    if found["per"] == "52":
        return None if cue == "bp" or int(found["count"]) > 52 else length_of(found)
    if following in ("nodes", "lymph", "cores") or found[0] == "24/7":
        return None
    history = following in ("history", "hx", "h/o", "course", "of", "duration", "post") and cue != "on"
    # "Booked for 3/12" is a date.
    booked = re.search(r"(?:(?:scheduled|booked)(?: an? \w+)?|planned|set) for \Z", before(found, 40))
    return length_of(found) if history or (cue in _LENGTH_CUES and not booked) else None


def _every(found: Match) -> Frequency:
    groups = found.groupdict()
    count = 2 if groups.get("other") else number(groups.get("count") or "1")
    unit = _ADVERBS.get(groups.get("adverb") or "") or UNITS.get(groups.get("unit") or "", "D")
    factor, unit = _MULTIPLES.get(unit, (1, unit))
    return Frequency(iso_duration(Length(count * factor, count * factor, unit)))


def _times_in(found: Match) -> Frequency:
    period = _every(found).period
    if period == "P1D" and not found[0].startswith("once"):
        first = re.match(rf"twice|thrice|{WHOLE}", found[0])
        times = {"twice": 2, "thrice": 3}.get(first[0]) or number(first[0]) if first else 0
        return Frequency(f"PT{24 / times:g}H" if times and 24 % times == 0 else period)
    return Frequency(period)


def _clock(found: Match) -> Clock | None:
    groups = found.groupdict()
    hour, minute = int(groups["hour"]), groups.get("minute") or "00"
    if groups.get("meridiem"):
        hour = hour % 12 + 12 * (groups["meridiem"] == "p") if hour <= 12 else hour
    return Clock(f"T{hour:02}:{minute}") if hour < 24 else None


def _colon_clock(found: Match) -> Clock | None:
    """Titres, dilutions and places in the breast are written the same way."""
    no_clock = word_before(found) in ("titer", "titre", "ratio", "ana", "rpr", "dilution")
    return None if no_clock or word_after(found) in ("position", "o", "dilution", "titer") else _clock(found)


def _military_clock(found: Match) -> Clock | None:
    if word_after(found) in ("mg", "ml", "mcg", "units", "cc", "g", "iu", "kcal", "cgy"):
        return None
    stamped = re.search(r"(?:\d[/.-]\d\d(?:\d\d)?|\d{8}|[a-z]{3},? \d{4}),? {1,2}\Z", before(found, 12))
    padded = found[0][0] == "0" and not before(found, 1).strip(" (\n") and not re.match(r"[ -]\d", after(found, 2))
    cued = stamped or padded or found["hours"] or word_before(found) in ("at", "@", "time", "approx", "start", "end")
    return _clock(found) if cued else None


LENGTHS = (
    Pattern("shorthand_duration", "for [3/52]", [SLASHED, INTEGER], SHORTHAND, _shorthand),
    Pattern(
        "military_clock",
        "at [1430]",
        [INTEGER],
        r"(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)(?P<hours> ?(?:hrs|hours|h)\b)?(?![./]\d)",
        _military_clock,
    ),
    Pattern("duration", "a [6-week] course", AMOUNT_OPENERS, AMOUNT, _duration),
    Pattern(
        "half_unit",
        "half an hour",
        ["half"],
        rf"half an? {UNIT}",
        lambda found: Length(30, 30, "N") if UNITS[found["unit"]] == "H" else None,
    ),
    Pattern(
        "bare_duration",
        "for [years]",
        ["years", "months", "weeks", "days", "hours", "decades"],
        rf"(?<=for ){UNIT}",
        length_of,
    ),
    Pattern(
        "past_unit",
        "over the [past week]",
        ["past", "last"],
        r"(?:past|(?<=the )last) (?P<unit>day|week|month|year)(?! of)",
        lambda found: Length(1, 1, UNITS[found["unit"]]),
    ),
    Pattern(
        "frequency_word", "b.i.d.", FREQUENCIES, any_of(FREQUENCIES), lambda found: Frequency(FREQUENCIES[found[0]])
    ),
    Pattern(
        "dosing_code",
        "5 mg [OD]",
        ["od", "on", "om", "hs"],
        r"(?:(?<=g )|(?<=po )|(?<=units ))(?:od|om|hs|on(?= ?[,.;)\r\n]))",
        lambda _: Frequency("P1D"),
    ),
    Pattern(
        "every",
        "every 3 weeks",
        ["every", "each", "q", "alternate"],
        rf"(?:(?:every|each){GAP}|q\.? ?(?=\d|day|week|month))(?:(?P<other>other )|(?P<count>{WHOLE})"
        rf"(?: ?(?:-|to|or) ?{WHOLE})?[ -]?)?(?:{UNIT}|{_PARTS_OF_DAY})|alternate days",
        lambda found: Frequency("P2D") if found[0][0] == "a" else _every(found),
    ),
    Pattern(
        "times_in",
        "three times a day",
        _TIMES_OPENERS,
        rf"{_TIMES}(?:(?:{GAP}(?:an?|per|each|every|in a){GAP}| ?/ ?){UNIT}|(?:{GAP}|-)(?P<adverb>{any_of(_ADVERBS)}))",
        _times_in,
    ),
    Pattern(
        "count_adverb",
        "4-hourly",
        [INTEGER, *CARDINALS],
        rf"(?P<count>{WHOLE})(?:-\d\d?)?[ -](?P<adverb>hourly|hrly|wkly|weekly|monthly|yearly)",
        _every,
    ),
    Pattern("bedtime", "at bedtime", ["at"], r"at bedtime|(?<=g )at night", lambda _: Frequency("P1D")),
    Pattern(
        "every_weekday",
        "every Tuesday",
        ["every", "each"],
        rf"(?:every|each) {WEEKDAY}",
        lambda _: Frequency("P1W"),
    ),
    Pattern(
        "days_in",
        "3 days a week",
        [INTEGER, *CARDINALS],
        rf"{WHOLE}(?:-\d)? (?:days|nights|hours)(?: a | per |/){UNIT}",
        _every,
    ),
    Pattern(
        "clock",
        "14:30",
        [COLON],
        rf"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::[0-5]\d)?(?: ?{_MERIDIEM})?",
        _colon_clock,
    ),
    Pattern("hour", "3 pm", [INTEGER, DOTTED], rf"(?P<hour>\d\d?)(?:\.(?P<minute>[0-5]\d))? ?{_MERIDIEM}", _clock),
    Pattern(
        "noon",
        "noon",
        ["noon", "midday", "midnight"],
        "noon|midday|midnight",
        lambda found: Clock("T00:00" if found[0] == "midnight" else "T12:00"),
    ),
)
