"""A point in time in words that claim no more than the notes do."""

from clinseq.pipeline.records import Point, Stop
from clinseq.pipeline.times.calendar import day_bounds

# Not strftime's, which follow the locale.
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def date_words(partial_date: str) -> str:
    year, month, day = partial_date[:4], partial_date[5:7], partial_date[8:]
    return " ".join(filter(None, (day.lstrip("0"), month and MONTHS[int(month) - 1], year)))


def point_words(point: Point, birth_date: str | None = None) -> str:
    """Bounds are inclusive, hence "by" and "from". That an event came after birth is not worth saying."""
    if point.date:
        first, last = day_bounds(point.date)
        is_loose = (point.earliest or first) < first or (point.latest or last) > last
        return f"{'about ' * is_loose}{date_words(point.date)}"
    earliest = None if point.earliest == birth_date else point.earliest
    if earliest and point.latest:
        first, last = date_words(earliest), date_words(point.latest)
        return first if first == last else f"between {first} and {last}"
    if point.latest:
        return f"by {date_words(point.latest)}"
    return f"{date_words(earliest)} or later" if earliest else "undated"


def stop_words(start: Point, stop: Stop) -> str:
    """Empty for an unknown stop, and for an event that ends as it starts."""
    if stop.status == "ongoing":
        return f"ongoing at {date_words(stop.earliest)}" if stop.earliest else "ongoing"
    if stop.status == "unknown" or (stop.date, stop.earliest, stop.latest) == (
        start.date,
        start.earliest,
        start.latest,
    ):
        return ""
    if not stop.date and stop.earliest == start.earliest:
        return f"ended by {date_words(stop.latest)}" if stop.latest else "ended"
    return f"ended {point_words(stop)}".removesuffix(" undated")
