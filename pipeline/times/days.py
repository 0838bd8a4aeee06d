"""Points in time as day numbers."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.records import Point, Stop

Days = NDArray[np.float64]


@lru_cache(maxsize=2048)
def day_number(day: str | None, missing: float = np.nan) -> float:
    return float(date.fromisoformat(day).toordinal()) if day else missing


def bounds(points: Iterable[Point]) -> Days:
    """[points, 2]. Undated history is not bounded below, since birth bounds all of it alike."""
    rows = [
        (
            day_number(point.earliest if point.date or point.evidence or isinstance(point, Stop) else None, -np.inf),
            day_number(point.latest, np.inf),
        )
        for point in points
    ]
    return np.array(rows, np.float64).reshape(-1, 2)


def wholly_before(a: Point, b: Point) -> bool:
    """Whether the bounds put all of a before all of b."""
    return a.latest is not None and b.earliest is not None and a.latest < b.earliest


def confidence(point: Point) -> float:
    """A date from another tool, which says nothing of doubt, is believed."""
    return 1.0 if point.confidence is None else point.confidence
