import numpy as np

from clinseq.pipeline.maxent import Maxent
from clinseq.pipeline.records import Point
from clinseq.pipeline.times.calendar import point_of
from clinseq.pipeline.times.event_starts import Options, choose_starts

SUMMER = Point("2022", "2022-06-01", "2022-09-21", "computed")
# Its one feature is the score.
AS_GIVEN = Maxent({}, np.zeros((1, 1)), np.ones((1, 1)), np.zeros((1, 1)), np.zeros((0, 1)))


def shown(shares):
    rows = [np.log(np.float32([share])).tobytes() for share in shares.values()]
    start = choose_starts([Options(list(shares), rows)], AS_GIVEN, 0.7)[0].shown
    return start.date, start.earliest, start.latest


def test_a_likely_day_is_shown():
    assert shown({Point(): 0.1, SUMMER: 0.1, point_of("2022-03-08"): 0.8}) == ("2022-03-08",) * 3


def test_a_year_has_room_for_the_day_that_makes_it_likely():
    assert shown({Point(): 0.1, SUMMER: 0.4, point_of("2022-03-08"): 0.5}) == ("2022", "2022-03-08", "2022-09-21")


def test_an_unlikely_day_does_not_widen_the_bounds():
    assert shown({Point(): 0.1, SUMMER: 0.85, point_of("2022-03-08"): 0.05}) == ("2022", "2022-06-01", "2022-09-21")
