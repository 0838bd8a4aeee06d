"""What a whole column of dates shows that one patient's rows may not: whether day or month comes first."""

import calendar
import re
from datetime import date, datetime

from clinseq.pipeline.records import DateOrder, Day

_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")


def shown_order(spelled: str) -> DateOrder | None:
    if match := _NUMERIC.match(spelled):
        first, second = int(match[1]), int(match[3])
        if second <= 12 < first <= 31:
            return "dmy"
        if first <= 12 < second <= 31:
            return "mdy"
    return None


def column_order(shown: set[DateOrder | None]) -> DateOrder | None:
    """None if no row shows an order, or if the rows disagree."""
    orders = shown - {None}
    return orders.pop() if len(orders) == 1 else None


def with_month_named(spelled: str | None, order: DateOrder | None) -> str | None:
    """`03/04/2021` becomes `3-Apr-2021` or `4-Mar-2021`. A date that can be read only one way stays as it is."""
    match = _NUMERIC.match(spelled or "")
    if not (order and match and 1 <= int(match[1]) <= 12 and 1 <= int(match[3]) <= 12):
        return spelled
    day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
    return f"{int(day)}-{calendar.month_abbr[int(month)]}-{match[4]}"


def birth_day(spelled: str, order: DateOrder | None) -> Day | None:
    """None unless it gives one day beyond doubt, with its century."""
    try:
        return date.fromisoformat(spelled[:10]).isoformat()
    except ValueError:
        if not re.search(r"\d{4}", spelled):
            return None
    from dateutil.parser import parse

    spelled = with_month_named(spelled, order) or spelled
    year_first = spelled[:4].isdigit()
    try:
        # Two readings that differ in all they would assume agree only if nothing is assumed.
        one = parse(spelled, default=datetime(2000, 1, 1), ignoretz=True)
        other = parse(spelled, default=datetime(2004, 3, 3), ignoretz=True, dayfirst=not year_first)
    except (ValueError, ArithmeticError):
        return None
    return one.date().isoformat() if one.date() == other.date() else None
