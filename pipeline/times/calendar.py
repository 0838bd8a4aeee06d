"""Calendar arithmetic that keeps a date as precise as its words, and no more."""

import re
from calendar import monthrange
from datetime import date, timedelta
from math import ceil, floor

from dateutil.relativedelta import relativedelta

from clinseq.pipeline.records import Basis, Point
from clinseq.pipeline.times.meanings import Length

_YEAR, _MONTH, _DAY = 4, 7, 10
_DAYS = {"S": 1 / 86400, "N": 1 / 1440, "H": 1 / 24, "D": 1, "W": 7, "M": 30.44, "Y": 365.25}
_PRECISION = {"S": _DAY, "N": _DAY, "H": _DAY, "D": _DAY, "W": _MONTH, "M": _MONTH, "Y": _YEAR}
# People round to the unit that they name.
_SLACK_DAYS = {"W": 4, "M": 16, "Y": 183}
_DURATION_PART = re.compile(r"(X|\d{1,9}(?:\.\d+)?)([YMWDHS])")


def day_bounds(partial_date: str) -> tuple[str, str]:
    """The first and the last day of a year, a month or a day."""
    if len(partial_date) == _YEAR:
        return f"{partial_date}-01-01", f"{partial_date}-12-31"
    if len(partial_date) == _MONTH:
        return f"{partial_date}-01", f"{partial_date}-{monthrange(int(partial_date[:4]), int(partial_date[5:]))[1]}"
    return partial_date, partial_date


def point_of(partial_date: str, basis: Basis = "computed") -> Point:
    return Point(partial_date, *day_bounds(partial_date), basis)


def between(first: date, last: date, basis: Basis = "computed") -> Point:
    """A point somewhere in these days. Its date is the day, month or year that holds them all, if there is one."""
    earliest, latest = first.isoformat(), last.isoformat()
    shared = next((earliest[:size] for size in (_DAY, _MONTH, _YEAR) if earliest[:size] == latest[:size]), None)
    return Point(shared, earliest, latest, basis)


def iso_duration(length: Length) -> str:
    """A range of lengths is written as its shortest."""
    count = "X" if length.vague else f"{length.least:g}"
    return {"N": f"PT{count}M", "H": f"PT{count}H", "S": f"PT{count}S"}.get(length.unit, f"P{count}{length.unit}")


def shift(anchor: Point, duration: str, sign: int) -> Point | None:
    """The point an ISO 8601 duration before (-1) or after (1) the anchor; None if either says too little."""
    days, _, clock = duration.partition("T")
    parts = _DURATION_PART.findall(days)
    parts += ((count, unit.replace("M", "N")) for count, unit in _DURATION_PART.findall(clock))
    if not parts or any(unit not in _DAYS for _, unit in parts):
        return None
    unit = parts[-1][1]
    if any(count == "X" for count, _ in parts):
        return move(anchor, Length(2, 40 if unit == "Y" else 12, unit, vague=True), sign)
    total = round(sum(float(count) * _DAYS[each] / _DAYS[unit] for count, each in parts), 2)
    return move(anchor, Length(total, total, unit), sign)


def move(anchor: Point, length: Length, sign: int, exact: bool = False) -> Point | None:
    """The date is that of the middle, as precise as unit and anchor allow. The bounds may reach beyond it."""
    own_earliest, own_latest = day_bounds(anchor.date) if anchor.date else (None, None)
    earliest, latest = anchor.earliest or own_earliest, anchor.latest or own_latest
    if earliest is None or latest is None:
        return None
    first, last = date.fromisoformat(earliest), date.fromisoformat(latest)
    low, high = sorted((sign * length.least, sign * length.most))
    slack = timedelta(0 if exact else _SLACK_DAYS.get(length.unit, 0))
    try:
        middle = _add(first + (last - first) / 2, (low + high) / 2, length.unit)
        if length.unit in "HNS":
            first += timedelta(floor(low * _DAYS[length.unit]))
            last += timedelta(ceil(high * _DAYS[length.unit]))
        else:
            first, last = _add(first, low, length.unit) - slack, _add(last, high, length.unit) + slack
    except (OverflowError, ValueError):
        return None
    if length.vague or anchor.date is None:
        return between(first, last)
    precision = min(_DAY if exact else _PRECISION[length.unit], len(anchor.date))
    if low != high and length.unit == "D":
        precision = min(precision, _MONTH)
    return Point(middle.isoformat()[:precision], first.isoformat(), last.isoformat(), "computed")


def _add(day: date, count: float, unit: str) -> date:
    months = count * 12 if unit == "Y" else count
    if unit in "YM" and months == int(months):
        return day + relativedelta(months=int(months))
    return day + timedelta(round(count * _DAYS[unit]))
