"""Figures as text."""

from collections.abc import Mapping

import pandas as pd

from clinseq.pipeline.evaluation.tally import Figures


def figure_tables(total: Mapping[str, Figures], patients: Mapping[str, Mapping[str, Figures]]) -> str:
    """A table for each stage that has figures, with a row for each patient and one for them all."""
    tables = []
    for stage, figures in total.items():
        rows = [*(stages[stage] for stages in patients.values()), figures]
        frame = pd.DataFrame(rows, index=[*patients, "(pooled)"], dtype=float).dropna(axis="columns", how="all")
        if not frame.empty:
            tables.append(f"{stage}\n{frame.to_string(float_format='{:.3f}'.format, na_rep='-')}")
    return "\n\n".join(tables)
