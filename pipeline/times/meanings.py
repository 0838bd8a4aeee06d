"""What the words of a time expression say, before anything is known of the note that holds them."""

from typing import Literal

from msgspec import Struct

Anchor = Literal["note", "admission", "discharge", "operation", "last_date", "birth"]
# Back, not said, forward.
Direction = Literal[-1, 0, 1]


class CalendarDate(Struct, frozen=True):
    """A year below 100 lacks its century. `numeric`: month and day stand as written, and may be the other way round."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    numeric: bool = False
    part: str | None = None
    direction: Direction = 0
    weekday: int | None = None


class Weekday(Struct, frozen=True):
    """Monday is 0. A weekend is two `days` from Saturday. `weeks` is -1 in "Monday of last week"."""

    index: int
    direction: Direction = 0
    days: int = 1
    weeks: int | None = None


class Season(Struct, frozen=True):
    name: str
    year: int | None = None
    direction: Direction = 0


class Holiday(Struct, frozen=True):
    """`days_after` is set where the words name one day: 0 in "on Thanksgiving", 1 in "the day after Thanksgiving"."""

    name: str
    year: int | None = None
    direction: Direction = 0
    days_after: int | None = None


class Years(Struct, frozen=True):
    first: int
    last: int


class Age(Struct, frozen=True):
    youngest: int
    oldest: int


class Length(Struct, frozen=True):
    """From `least` to `most` of a unit: Y, M, W, D, H, N for minutes or S. A `vague` one names no number."""

    least: float
    most: float
    unit: str
    vague: bool = False


class Offset(Struct, frozen=True):
    """`exact`: to the day, as in "a year ago today"."""

    anchor: Anchor
    length: Length
    sign: int = 1
    exact: bool = False


class CalendarUnit(Struct, frozen=True):
    """The week, month or year that lies `steps` from the anchor's: "last month"."""

    anchor: Anchor
    unit: str
    steps: int
    part: str | None = None


class Frequency(Struct, frozen=True):
    period: str | None


class Clock(Struct, frozen=True):
    value: str


Dated = CalendarDate | Weekday | Season | Holiday | Years | Age | Offset | CalendarUnit
Meaning = Dated | Length | Frequency | Clock


class Phrase(Struct, frozen=True):
    start: int
    end: int
    pattern: str
    meaning: Meaning
