"""Places dates, weekdays, seasons, holidays and ages on the calendar, as seen from a given day."""

from collections.abc import Iterable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from clinseq.pipeline.records import Basis, DateOrder, Point
from clinseq.pipeline.times.calendar import between, day_bounds, point_of
from clinseq.pipeline.times.meanings import Age, CalendarDate, CalendarUnit, Holiday, Season, Weekday
from clinseq.pipeline.times.tense import AMONG_PLANS, BACK, FORWARD, NEITHER, WEAKLY_FORWARD
from clinseq.pipeline.times.words import HOLIDAYS, SEASONS

# Where a part of a month or a year begins and ends, as shares of it.
_EARLY, _MID, _LATE = (0.0, 0.45), (0.25, 0.75), (0.55, 1.0)
_PARTS = {
    "early": _EARLY, "beginning of": _EARLY, "start of": _EARLY,
    "mid": _MID, "middle of": _MID,
    "late": _LATE, "end of": _LATE,
}  # fmt: skip
_YEAR_STEPS = {"last year": -1, "this year": 0, "next year": 1}
# How far ahead a date without a year may lie, by how strongly the words look forward.
_DAYS_AHEAD = {BACK: 0, NEITHER: 14, AMONG_PLANS: 45, WEAKLY_FORWARD: 190, FORWARD: 320}
_SEASON_AHEAD = {BACK: 0, NEITHER: 0, AMONG_PLANS: 120, WEAKLY_FORWARD: 190, FORWARD: 366}


def full_year(year: int, today: date | None, ahead: int = 10) -> int:
    """A year of two digits is the latest that lies at most `ahead` years after today; with no today, before 2050."""
    limit = today.year + ahead if today else 2049
    return year if year >= 100 else limit - (limit - year) % 100


def whole_day(written: CalendarDate, order: DateOrder, today: date | None = None, ahead: int = 10) -> date | None:
    """None if a part is missing or there is no such day."""
    if written.year is None:
        return None
    return _day(full_year(written.year, today, ahead), *_month_and_day(written, order))


def _month_and_day(written: CalendarDate, order: DateOrder) -> tuple[int | None, int | None]:
    month, day = written.month, written.day
    if written.numeric and month and day and (month > 12 or (order == "dmy" and day <= 12)):
        return day, month
    return month, day


def _day(year: int, month: int | None, day: int | None) -> date | None:
    try:
        return date(year, month, day) if month and day else None
    except ValueError:
        return None


def _nearest(days: Iterable[date | None], today: date, direction: int) -> date | None:
    """The last up to today, or the first from today on."""
    if direction > 0:
        return min((day for day in days if day and day >= today), default=None)
    return max((day for day in days if day and day <= today), default=None)


def _choose(days: Iterable[date | None], today: date, direction: int, lean: int) -> date | None:
    """Of the same day in several years: the one that "last" or "next" says, else the past one unless words lean."""
    days = list(days)
    if direction:
        return _nearest(days, today + timedelta(direction), direction)
    coming = _nearest(days, today, 1)
    return coming if coming and (coming - today).days <= _DAYS_AHEAD[lean] else _nearest(days, today, -1)


def _years_around(today: date) -> range:
    return range(today.year - 1, today.year + 2)


def place_date(written: CalendarDate, order: DateOrder, today: date | None, lean: int, ahead: int) -> Point | None:
    """`lean` is where the words around it look; `ahead` is as in `full_year`."""
    month, day = _month_and_day(written, order)
    if written.year is not None:
        year = full_year(written.year, today, ahead)
        if day:
            stated = _day(year, month, day)
            return point_of(stated.isoformat(), "stated") if stated else None
        return _part_of(f"{year}-{month:02}" if month else str(year), written.part, "stated")
    if today is None:
        return None
    if written.part in _YEAR_STEPS:
        year = today.year + _YEAR_STEPS[written.part]
        stated = _day(year, month, day or 1)
        return point_of(stated.isoformat()[: 10 if day else 7]) if stated else None
    if month is None:
        months = (today + relativedelta(months=step) for step in (-2, -1, 0, 1, 2))
        days = [_day(each.year, each.month, day) for each in months]
        named = [each for each in days if each and each.weekday() == written.weekday]
        found = min(named, key=lambda each: abs(each - today)) if named else _nearest(days, today, lean)
        return point_of(found.isoformat()) if found else None
    seen_from = today if day else today.replace(day=1)
    found = _choose((_day(year, month, day or 1) for year in _years_around(today)), seen_from, written.direction, lean)
    if found is None:
        return None
    return point_of(found.isoformat(), "stated") if day else _part_of(found.isoformat()[:7], written.part, "stated")


def _part_of(partial_date: str, part: str | None, basis: Basis) -> Point:
    if part not in _PARTS:
        return point_of(partial_date, basis)
    first, last = map(date.fromisoformat, day_bounds(partial_date))
    earliest, latest = (first + (last - first) * share for share in _PARTS[part])
    return Point(partial_date, earliest.isoformat(), latest.isoformat(), basis)


def place_weekday(weekday: Weekday, today: date, lean: int) -> Point:
    if weekday.weeks is not None:
        first = today + timedelta(7 * weekday.weeks + weekday.index - today.weekday())
    elif (weekday.direction or lean) > 0:
        first = today + timedelta((weekday.index - today.weekday()) % 7 or 7)
    else:
        back = (today.weekday() - weekday.index) % 7
        # Nobody calls today or yesterday "last Tuesday", or says of today that it "was on Tuesday".
        too_near = back < 2 if weekday.direction < 0 else back == 0 and lean == BACK
        first = today - timedelta(back + 7 * (too_near and weekday.days == 1))
    last = first + timedelta(weekday.days - 1)
    days = between(first, last)
    return days if days.date else Point(str(first.year), days.earliest, days.latest, "computed")


def place_season(season: Season, today: date | None, lean: int) -> Point | None:
    """The bounds hold both the weather's season and the almanac's. A winter has the year of its January."""
    month, months = SEASONS[season.name]

    def bounds(year: int) -> tuple[date, date]:
        first = date(year - (month == 12), month, 1)
        return first, first + relativedelta(months=months - 1, day=21)

    if season.year is not None:
        year = full_year(season.year, today)
    elif today is None:
        return None
    else:
        coming = next(year for year in range(today.year, today.year + 3) if bounds(year)[0] > today)
        is_near = (bounds(coming)[0] - today).days <= _SEASON_AHEAD[lean]
        # "Last spring" is over; "this spring" has begun.
        edge = 1 if season.direction else 0
        year = next(year for year in range(today.year + 1, today.year - 3, -1) if bounds(year)[edge] <= today)
        if season.direction > 0 or (not season.direction and is_near):
            year = coming
    first, last = bounds(year)
    if season.year is not None and month == 12:
        last = date(year, 12, 31)
    return Point(str(year), first.isoformat(), last.isoformat(), "computed" if season.year is None else "stated")


def place_holiday(holiday: Holiday, today: date | None, lean: int) -> Point | None:
    """People say "at Christmas" of the days around it, so that is no single day."""

    def day_in(year: int) -> date:
        rule = HOLIDAYS[holiday.name]
        if not rule:
            return easter(year)
        day = date(year, rule[0], rule[1])
        return day + timedelta((rule[2] - day.weekday()) % 7 if rule[2:] else 0)

    if holiday.year is not None:
        day: date | None = day_in(full_year(holiday.year, today))
    else:
        day = _choose(map(day_in, _years_around(today)), today, holiday.direction, lean) if today else None
    if day is None:
        return None
    if holiday.days_after is not None:
        return point_of((day + timedelta(holiday.days_after)).isoformat())
    return Point(day.isoformat()[:7], (day - timedelta(6)).isoformat(), (day + timedelta(6)).isoformat(), "computed")


def place_age(age: Age, born: tuple[date, date]) -> Point:
    """`born` bounds the day of birth. One age gives the year of that birthday; a stage of life gives only bounds."""
    first = born[0] + relativedelta(years=age.youngest)
    last = born[1] + relativedelta(years=age.oldest + 1, days=-1)
    year = str(born[1].year + age.youngest) if age.youngest == age.oldest else None
    return Point(year, first.isoformat(), last.isoformat(), "computed")


def place_unit(unit: CalendarUnit, anchor: Point) -> Point | None:
    if anchor.date is None or len(anchor.date) < {"Y": 4, "M": 7, "W": 10}[unit.unit]:
        return None
    day = date.fromisoformat(day_bounds(anchor.date)[0])
    if unit.unit == "Y":
        return _part_of(str(day.year + unit.steps), unit.part, "computed")
    if unit.unit == "M":
        return _part_of((day + relativedelta(months=unit.steps)).isoformat()[:7], unit.part, "computed")
    day += timedelta(7 * unit.steps)
    # A week begins on Sunday or on Monday.
    first = day - timedelta(day.weekday() + 1)
    return Point(day.isoformat()[:7], first.isoformat(), (first + timedelta(7)).isoformat(), "computed")
