import pytest

from clinseq.pipeline.outputs.date_words import point_words, stop_words
from clinseq.pipeline.records import Point, Stop

DAY = Point("2021-03-04", "2021-03-04", "2021-03-04")


@pytest.mark.parametrize(
    ("point", "words"),
    [
        (DAY, "4 Mar 2021"),
        (Point("2021-03", "2021-03-01", "2021-03-17"), "Mar 2021"),
        (Point("2019", "2018-09-01", "2019-09-01"), "about 2019"),
        (Point(None, "2020-12-20", "2021-01-10"), "between 20 Dec 2020 and 10 Jan 2021"),
        (Point(None, "1950-02-03", "2021-03-10"), "by 10 Mar 2021"),
        (Point(None, "2021-03-10"), "10 Mar 2021 or later"),
        (Point(None, "1950-02-03"), "undated"),
    ],
)
def test_start(point, words):
    assert point_words(point, "1950-02-03") == words


@pytest.mark.parametrize(
    ("stop", "words"),
    [
        (Stop(), ""),
        (Stop("2021-03-04", "2021-03-04", "2021-03-04", status="ended"), ""),
        (Stop("2021-05", status="ended"), "ended May 2021"),
        (Stop(None, "2021-03-04", "2021-06-01", status="ended"), "ended by 1 Jun 2021"),
        (Stop(status="ended"), "ended"),
        (Stop(status="ongoing"), "ongoing"),
    ],
)
def test_stop(stop, words):
    assert stop_words(DAY, stop) == words
