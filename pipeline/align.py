"""From one patient's sequences and pairs to the timeline."""

from msgspec.structs import replace

from clinseq.fst.methods import TooLongError, align
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.garbage import collector_paused
from clinseq.pipeline.models import Models
from clinseq.pipeline.records import Event, Extraction
from clinseq.pipeline.scoring import score
from clinseq.pipeline.settings import Settings
from clinseq.pipeline.timeline.bindings import NO_BINDINGS, Bindings
from clinseq.pipeline.timeline.events import EventBuilder
from clinseq.pipeline.timeline.problem import Scored, to_problem

__all__ = ["Scored", "build_timeline", "drawings", "score"]


@collector_paused()
def build_timeline(
    extraction: Extraction, scored: Scored, models: Models, settings: Settings, bindings: Bindings = NO_BINDINGS
) -> list[Event]:
    if not scored.items():
        return []
    place = {note.id: number for number, note in enumerate(extraction.notes)}
    if unknown := [sequence.note for sequence in scored.sequences if sequence.note not in place]:
        raise InputError(f"sequences.jsonl names {unknown[0]}, which is no note of notes.jsonl")
    scored = replace(scored, sequences=sorted(scored.sequences, key=lambda sequence: place[sequence.note]))
    builder = EventBuilder(extraction, scored, models, settings.timeline, bindings)
    try:
        return builder.events(align(to_problem(scored, bindings), settings.align, builder.date))
    except TooLongError as error:
        raise InputError(str(error)) from None


def drawings(scored: Scored, settings: Settings) -> dict[str, str]:
    """Graphviz files of the machines, by file name. Items go by their ids, so that no note text is in them."""
    from clinseq.fst.draw import draw

    try:
        return draw(to_problem(scored, NO_BINDINGS), settings.align, [item.id for item in scored.items()])
    except TooLongError as error:
        raise InputError(str(error)) from None
