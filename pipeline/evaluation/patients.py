"""Every stage's scores for a patient, from an output folder or from a run in memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.corpora.corpus import Corpus
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.evaluation.extraction import extraction_figures, score_extraction
from clinseq.pipeline.evaluation.pairs import pair_figures, score_pairs
from clinseq.pipeline.evaluation.tally import Figures, Tally, rounded
from clinseq.pipeline.evaluation.timeline import Listed, score_timeline, timeline_figures
from clinseq.pipeline.jsonl import read_jsonl
from clinseq.pipeline.records import Event, NoteSequence, Pair


def gold_patients(corpus: Corpus) -> list[GoldPatient]:
    """Inline labels give ids to suspicions too, but one that is never confirmed may stand on a timeline or not."""
    if corpus.format != "inline":
        return corpus.patients
    return [
        replace(patient, events=[event for event in patient.events if event.id in confirmed])
        for patient in corpus.patients
        for confirmed in [{mention.event for mention in patient.mentions if mention.status == "fact"}]
    ]


def score_folder(gold: GoldPatient, folder: Path) -> Tally:
    """The stages that have run there. A missing timeline counts as an empty one."""
    tally = Tally()
    manifest = store.read_manifest(folder) if (folder / store.MANIFEST).exists() else None
    if manifest and manifest.extract:
        extraction = store.read_extraction(folder)
        score_extraction(gold, extraction, tally)
        if manifest.align and (folder / store.PAIRS).exists():
            sequences = read_jsonl(folder / store.SEQUENCES, NoteSequence)
            score_pairs(gold, extraction.mentions, sequences, read_jsonl(folder / store.PAIRS, Pair), tally)
    timeline = folder / store.TIMELINE
    score_timeline(gold, read_jsonl(timeline, Listed) if timeline.exists() else [], tally)
    return tally


def listed(events: Sequence[Event]) -> list[Listed]:
    return msgspec.json.decode(msgspec.json.encode(events), type=list[Listed])


def pooled(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.absorb(tally)
    return total


def stage_figures(tally: Tally) -> dict[str, Figures]:
    """By stage, the timeline last. A figure is None where the gold holds nothing to measure it on."""
    stages = extraction_figures(tally) | pair_figures(tally) | {"timeline": timeline_figures(tally)}
    return {stage: rounded(figures) for stage, figures in stages.items()}
