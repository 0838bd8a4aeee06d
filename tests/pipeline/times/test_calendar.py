import pytest

from clinseq.pipeline.records import Point
from clinseq.pipeline.times.calendar import day_bounds, shift


def test_day_bounds():
    assert day_bounds("2020") == ("2020-01-01", "2020-12-31")
    assert day_bounds("2020-02") == ("2020-02-01", "2020-02-29")
    assert day_bounds("2020-02-03") == ("2020-02-03", "2020-02-03")


@pytest.mark.parametrize(
    ("anchor", "duration", "sign", "expected"),
    [
        ("2021-03-14", "P5D", -1, ("2021-03-09", "2021-03-09", "2021-03-09")),
        ("2021-03-14", "PT6H", -1, ("2021-03-14", "2021-03-13", "2021-03-14")),
        ("2021-03-14", "P2W", -1, ("2021-02", "2021-02-24", "2021-03-04")),
        ("2021-03-14", "P10Y", -1, ("2011", "2010-09-12", "2011-09-13")),
        ("2021-03-14", "PXD", -1, ("2021-03", "2021-03-02", "2021-03-12")),
        ("2021-03", "P4D", 1, ("2021-03", "2021-03-05", "2021-04-04")),
    ],
)
def test_shift(anchor, duration, sign, expected):
    assert shift(Point(anchor), duration, sign) == Point(*expected, "computed")


def test_shift_gives_nothing_without_an_anchor_or_beyond_the_calendar():
    assert shift(Point(), "P5D", 1) is None
    assert shift(Point("2021"), "P99999Y", -1) is None
