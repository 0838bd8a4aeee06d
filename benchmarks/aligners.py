"""The alignment paper's Table 1 for a labelled split: every method by both scores, from gold spans and from raw text.

With --tune it fits each method's weights on the split instead, and prints them for configs/default.toml.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from timeit import repeat
from typing import get_args

import click
import pandas as pd
from msgspec.structs import replace
from scipy.stats import wilcoxon
from threadpoolctl import threadpool_limits

from clinseq.fst.methods import align
from clinseq.fst.settings import Method, Scores
from clinseq.fst.settings import Settings as AlignSettings
from clinseq.pipeline.align import Scored, build_timeline, score
from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.evaluation.patients import gold_patients, listed, pooled
from clinseq.pipeline.evaluation.tally import Tally
from clinseq.pipeline.evaluation.timeline import score_timeline, timeline_figures
from clinseq.pipeline.evaluation.trial import event_spans
from clinseq.pipeline.extract import extract
from clinseq.pipeline.models import load_models
from clinseq.pipeline.records import Extraction
from clinseq.pipeline.settings import load_settings
from clinseq.pipeline.timeline.bindings import NO_BINDINGS
from clinseq.pipeline.timeline.problem import to_problem

SETTINGS = load_settings()
_GRID: dict[str, Sequence[float]] = {
    "join_bias": (0.0, 1.0, 3.0),
    "match": (2.0, 8.0, 20.0),
    "gap": (0.05, 0.2, 1.0),
    "date_lean": (0.2, 0.6),
}
TRIALS: dict[str, dict[str, Sequence[float]]] = {
    "evidence": {
        "note_order": (0.1, 0.5, 1.0),
        "tie": (0.0, 0.1, 0.5),
        "separation": (0.0, 0.1),
        "inertia": (0.0, 0.02),
    },
    # Its join_bias stays 0, so that a pair which is likelier two events than one is never merged by default.
    "profile": {
        "order": (0.1, 0.3, 1.0),
        "escape": (0.3, 1.0, 3.0),
        "drift": (0.01, 0.05, 0.2),
    },
    "cluster": {"join_bias": (0.0, 0.5), "lead": (0.0, 0.05, 0.3, 1.0), "recency": (0.0, 0.01, 0.1)},
    **dict.fromkeys(("cascade", "pairwise", "nw", "sw", "ilp"), _GRID),
}


@dataclass(frozen=True)
class Case:
    gold: GoldPatient
    extraction: Extraction
    scored: Scored


def prepare(patients: Sequence[GoldPatient], from_spans: bool) -> list[Case]:
    models = load_models(None, SETTINGS)
    extractions = [
        extract(p.unlabelled(), models, SETTINGS, spans=event_spans(p) if from_spans else None) for p in patients
    ]
    return [Case(p, each, score(each, models, SETTINGS)) for p, each in zip(patients, extractions, strict=True)]


def tallies(cases: Sequence[Case], weights: AlignSettings) -> list[Tally]:
    settings, results = replace(SETTINGS, align=weights), []
    for case in cases:
        results.append(Tally())
        timeline = build_timeline(case.extraction, case.scored, load_models(None, settings), settings)
        score_timeline(case.gold, listed(timeline), results[-1])
    return results


def edit_accuracy(tally: Tally) -> float:
    return timeline_figures(tally)["edit_accuracy"] or 0.0


def milliseconds(cases: Sequence[Case], weights: AlignSettings) -> float:
    """Of the aligner alone, for one patient."""
    problems = [to_problem(case.scored, NO_BINDINGS) for case in cases]
    began = time.process_time()
    for problem in problems:
        align(problem, weights)
    return 1000 * (time.process_time() - began) / len(problems)


def print_tables(cases: Sequence[Case]) -> None:
    by_patient, summary = {}, {}
    for method in get_args(Method):
        for scores in get_args(Scores):
            weights = replace(SETTINGS.align, method=method, scores=scores)
            results, name = tallies(cases, weights), f"{method} {scores}"
            by_patient[name] = [edit_accuracy(tally) for tally in results]
            figures, default = timeline_figures(pooled(results)), by_patient.get(f"profile {scores}")
            summary[name] = {key: figures[key] for key in ("edit_accuracy", "merge_f1", "order_accuracy")} | {
                "p against profile": None
                if by_patient[name] == default
                else wilcoxon(by_patient[name], default).pvalue,
                "ms a patient": milliseconds(cases, weights),
            }
    print(
        pd.DataFrame(by_patient, [case.gold.id for case in cases]).to_string(float_format="{:.3f}".format), end="\n\n"
    )
    print(pd.DataFrame(summary, dtype=float).T.to_string(float_format="{:.4f}".format, na_rep="-"), end="\n\n")


def print_share_of_time(patients: Sequence[GoldPatient]) -> None:
    """The first 20 notes of the longest records, as one patient. Each time is the best of three."""
    longest = sorted(patients, key=lambda gold: -len(gold.notes))
    notes = [replace(note, id=f"{gold.id}-{note.id}") for gold in longest for note in gold.unlabelled().notes]
    patient, models = replace(longest[0].unlabelled(), notes=tuple(notes[:20])), load_models(None, SETTINGS)
    problem = to_problem(score(extract(patient, models, SETTINGS), models, SETTINGS), NO_BINDINGS)
    aligning, extracting = (
        1000 * min(repeat(task, timer=time.process_time, repeat=3, number=1))
        for task in (lambda: align(problem, SETTINGS.align), lambda: extract(patient, models, SETTINGS))
    )
    print(f"{len(patient.notes)} notes: profile {aligning:.0f} ms, extract {extracting:.0f} ms")


def tune(cases: Sequence[Case]) -> None:
    """One pass of coordinate ascent on edit accuracy. The weights that all methods share are fitted with `profile`."""
    weights = SETTINGS.align
    for table, trials in TRIALS.items():
        weights = replace(weights, method="profile" if table == "evidence" else table)
        best = edit_accuracy(pooled(tallies(cases, weights)))
        for name, values in trials.items():
            for value in [value for value in values if value != getattr(getattr(weights, table), name)]:
                tried = replace(weights, **{table: replace(getattr(weights, table), **{name: value})})
                if (figure := edit_accuracy(pooled(tallies(cases, tried)))) > best:
                    weights, best = tried, figure
        fitted = "".join(f"{name} = {getattr(getattr(weights, table), name)}\n" for name in trials)
        print(f"[align.{table}]\n{fitted}", flush=True)
        click.echo(f"{table}: edit accuracy {best:.3f}", err=True)


@click.command(help=__doc__)
@click.argument("split", type=click.Path(exists=True, path_type=Path))
@click.option("--tune", "tuning", is_flag=True, help="Fit the weights. Never on a test split.")
def main(split: Path, tuning: bool) -> None:
    patients = gold_patients(read_corpus(split))
    with threadpool_limits(1):
        if tuning:
            tune(prepare(patients, from_spans=False))
            return
        for title, from_spans in (("From gold spans", True), ("From raw text", False)):
            print(f"{title}: edit accuracy by patient, then pooled (p: Wilcoxon signed-rank, two-sided)")
            print_tables(prepare(patients, from_spans))
        print_share_of_time(patients)


if __name__ == "__main__":
    main()
