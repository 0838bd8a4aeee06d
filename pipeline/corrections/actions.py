"""The lines of a corrections file. They point at words, never at event ids, which a new note can change."""

from datetime import date
from typing import Annotated

from msgspec import Meta, Struct

from clinseq.pipeline.records import EventType, Offset

_OPEN_STOPS = ("ongoing", "unknown")
_Words = Annotated[str, Meta(pattern=r"\S")]


class Quote(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`before` and `after` are the text around it, by which it is found again if the note is edited."""

    note: str
    start: Offset
    end: Offset
    text: _Words
    before: str = ""
    after: str = ""
    type: EventType | None = None

    def __post_init__(self) -> None:
        if self.end - self.start != len(self.text):
            raise ValueError("`text` must be as long as from `start` to `end`")


_Quotes = Annotated[tuple[Quote, ...], Meta(min_length=1)]


class _Action(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="action", tag=str.lower):
    patient: str
    mentions: _Quotes


class Merge(_Action, frozen=True):
    """The mentions are one event."""

    def __post_init__(self) -> None:
        if len(self.mentions) < 2:
            raise ValueError("a merge needs at least two mentions")


class Split(_Action, frozen=True):
    """`mentions` are one event, and `rest` are another."""

    rest: _Quotes

    def __post_init__(self) -> None:
        places = {(quote.note, quote.start, quote.end) for quote in self.mentions}
        if any((quote.note, quote.start, quote.end) in places for quote in self.rest):
            raise ValueError("a mention cannot be on both sides of a split")


class Redate(_Action, frozen=True):
    """The mentions are one event, with this start or stop. What is left out stays as it is."""

    start: str | None = None
    stop: str | None = None

    def __post_init__(self) -> None:
        if self.start is None and self.stop is None:
            raise ValueError("a redate needs a `start` or a `stop`")
        _check_dates(self.start, self.stop)


class Reject(_Action, frozen=True):
    """The mentions do not belong on the timeline."""


class Add(_Action, frozen=True):
    """The mentions are one event that happened, whether they were missed, left off or only suspected."""

    start: str | None = None
    stop: str | None = None

    def __post_init__(self) -> None:
        _check_dates(self.start, self.stop)


Correction = Merge | Split | Redate | Reject | Add


def _check_dates(start: str | None, stop: str | None) -> None:
    dates = {"start": start if start != "unknown" else None, "stop": stop if stop not in _OPEN_STOPS else None}
    for name, value in dates.items():
        if value is not None and not _is_date(value):
            raise ValueError(f"`{name}` is not a date such as 2021, 2021-03 or 2021-03-14")
    first, last = dates.values()
    if first and last and last < first[: len(last)]:
        raise ValueError("`stop` is before `start`")


def _is_date(value: str) -> bool:
    day = value + {4: "-01-01", 7: "-01"}.get(len(value), "")
    try:
        return date.fromisoformat(day).isoformat() == day
    except ValueError:
        return False
