"""Running labelled patients through the pipeline, in memory, to score a set of models."""

from clinseq.pipeline.align import build_timeline, score
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.evaluation.extraction import score_extraction
from clinseq.pipeline.evaluation.pairs import score_pairs
from clinseq.pipeline.evaluation.patients import listed
from clinseq.pipeline.evaluation.tally import Tally
from clinseq.pipeline.evaluation.timeline import score_timeline
from clinseq.pipeline.events.given import GivenSpan
from clinseq.pipeline.extract import extract
from clinseq.pipeline.models import Models
from clinseq.pipeline.settings import Settings


def event_spans(gold: GoldPatient) -> list[GivenSpan]:
    """The bare spans of the gold events' mentions, as `--spans` takes them."""
    events = {event.id for event in gold.events}
    return [GivenSpan(gold.id, m.note, m.start, m.end) for m in gold.mentions if m.event in events]


def trial(gold: GoldPatient, models: Models, settings: Settings, spans: list[GivenSpan] | None = None) -> Tally:
    tally = Tally()
    extraction = extract(gold.unlabelled(), models, settings, spans=spans)
    scored = score(extraction, models, settings)
    score_extraction(gold, extraction, tally)
    score_pairs(gold, extraction.mentions, scored.sequences, scored.pairs, tally)
    score_timeline(gold, listed(build_timeline(extraction, scored, models, settings)), tally)
    return tally
