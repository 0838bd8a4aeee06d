"""Tests of time that have three outcomes, since a date is known only within bounds. None means "cannot be told"."""

import re
from collections.abc import Iterable
from datetime import date

from dateutil.relativedelta import relativedelta
from msgspec import Struct

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.records import Point, Stop
from clinseq.pipeline.times.calendar import day_bounds

FIRST_DAY, LAST_DAY = date.min.isoformat(), date.max.isoformat()
_LENGTH = re.compile(r"(\d{1,6}) ?(d|days?|w|weeks?|m|mo|months?|y|years?)", re.IGNORECASE)
_UNITS = {
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}


class Days(Struct, frozen=True):
    """From `first` to `last`, both included."""

    first: str = FIRST_DAY
    last: str = LAST_DAY


def window_of(as_of: date, within: str | None, active: bool) -> Days:
    """Without a length, a start may lie any time before `as_of`, and what is active must be so on that day."""
    if within is None:
        return Days(as_of.isoformat() if active else FIRST_DAY, as_of.isoformat())
    length = _LENGTH.fullmatch(within.strip())
    if not length:
        raise UsageError(f"within: {within!r} is no length of time; write it as 180d, 6w, 3m or 2y")
    try:
        return Days((as_of - _UNITS[length[2][0].lower()] * int(length[1])).isoformat(), as_of.isoformat())
    except (OverflowError, ValueError):
        raise UsageError(f"within: {within} reaches back before the year 1") from None


def days_of(point: Point) -> Days:
    first, last = day_bounds(point.date) if point.date else (FIRST_DAY, LAST_DAY)
    return Days(point.earliest or first, point.latest or last)


def hull(points: Iterable[Point]) -> Days:
    each = list(map(days_of, points))
    return Days(min(days.first for days in each), max(days.last for days in each))


def starts_in(start: Days, window: Days) -> bool | None:
    if start.last < window.first or start.first > window.last:
        return False
    return True if window.first <= start.first and start.last <= window.last else None


def goes_on_in(start: Days, stop: Stop, window: Days) -> bool | None:
    end = days_of(stop)
    if start.first > window.last or (stop.status == "ended" and end.last < window.first):
        return False
    known_until = start.first if stop.status == "unknown" else max(start.first, end.first)
    return True if start.last <= window.last and known_until >= window.first else None
