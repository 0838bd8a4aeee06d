"""Timelines as a pandas frame."""

from collections.abc import Iterable

import pandas as pd

from clinseq.pipeline.exports.patients import Timeline
from clinseq.pipeline.exports.table import EventRow, event_rows

# `start` and `stop` stay text, since a timestamp would turn "2021" into New Year's Day.
_BOUNDS = ("start_earliest", "start_latest", "stop_earliest", "stop_latest")


def to_frame(timelines: Timeline | Iterable[Timeline]) -> pd.DataFrame:
    """A row for each event, with the columns of the CSV export."""
    cohort = [timelines] if isinstance(timelines, Timeline) else timelines
    frame = pd.DataFrame([row for timeline in cohort for row in event_rows(timeline)], columns=list(EventRow._fields))
    return frame.astype(dict.fromkeys(_BOUNDS, "datetime64[s]"))
