"""From one patient's mentions to sequences and pairs, and from those to the timeline."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from clinseq.fst.methods import TooLongError, align
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.models import Models
from clinseq.pipeline.ordering.ranker import open_pairs, rank_notes, ranking_blocks
from clinseq.pipeline.pairs import traits
from clinseq.pipeline.pairs.candidates import contemporary_pairs
from clinseq.pipeline.pairs.classifiers import corefer, relate
from clinseq.pipeline.pairs.items import group_mentions
from clinseq.pipeline.records import Event, Extraction, Mention, Pair, Relation, When
from clinseq.pipeline.settings import Settings
from clinseq.pipeline.text.words import wordings
from clinseq.pipeline.timeline.bindings import Bindings
from clinseq.pipeline.timeline.events import EventBuilder
from clinseq.pipeline.timeline.problem import Scored, to_problem

__all__ = ["Scored", "build_timeline", "drawings", "score"]

_NO_BINDINGS = Bindings()
_CONTEMPORARIES = 8
# A scored pair is never written as 0, which stands for a pair that was not scored.
_LEAST_PROBABILITY = 0.001


def _as_reviewed(mention: Mention, bindings: Bindings) -> Mention:
    if mention.id not in bindings.starts and mention.id not in bindings.stops:
        return mention
    start, stop = bindings.starts.get(mention.id, mention.when.start), bindings.stops.get(mention.id, mention.when.stop)
    return replace(mention, when=When(start, stop))


def score(extraction: Extraction, models: Models, settings: Settings, bindings: Bindings = _NO_BINDINGS) -> Scored:
    mentions = [_as_reviewed(mention, bindings) for mention in extraction.mentions if not mention.excluded]
    if not mentions:
        return Scored([], [])
    sentences = wordings(extraction.notes, extraction.sentences)
    singly = traits.of_mentions(extraction.notes, sentences, mentions, models.vocabulary)
    repeats, of_repeats = corefer(singly, models.coreference, within_note=True)
    together, apart = bindings.within_notes(mentions)
    groups = group_mentions(len(mentions), repeats, of_repeats, settings.timeline.same_in_note, together, apart)
    items = traits.of_items(singly, groups)

    blocks = ranking_blocks(items)
    in_notes = open_pairs(items, blocks)
    ordered = np.concatenate([in_notes, contemporary_pairs(items, _CONTEMPORARIES)])
    relations = relate(items, ordered, models.order)
    sequences = list(rank_notes(items, blocks, in_notes, relations[: len(in_notes)]))

    item_of = np.empty(len(mentions), np.intp)
    item_of[np.concatenate(groups)] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    across, of_across = corefer(items, models.coreference, within_note=False)
    # What was nearly merged within a note is kept, to be shown as possibly the same.
    near = (item_of[repeats[:, 0]] != item_of[repeats[:, 1]]) & (of_repeats >= settings.timeline.possibly_same)
    alike = np.concatenate([np.sort(item_of[repeats[near]], axis=1), across])
    dated = items.guesses[ordered, 0, 2].min(axis=1) > 0.2
    ids = [group[0].id for group in items.groups]
    return Scored(sequences, _pairs(ids, alike, np.concatenate([of_repeats[near], of_across]), ordered[dated], relations[dated]))


def _pairs(ids: Sequence[str], alike: Ints, corefer: Floats, ordered: Ints, relations: Floats) -> list[Pair]:
    shares = corefer.astype(np.float64).round(3).clip(_LEAST_PROBABILITY, 1).tolist()
    same = {(b, a): share for (a, b), share in zip(alike.tolist(), shares, strict=True)}
    rounded = relations.astype(np.float64).round(3).tolist()
    order = {(b, a): Relation(*relation) for (a, b), relation in zip(ordered.tolist(), rounded, strict=True)}
    return [
        Pair(ids[key[1]], ids[key[0]], same.get(key, 0.0), {"start-start": order[key]} if key in order else {})
        for key in sorted(same.keys() | order.keys())
    ]


def build_timeline(
    extraction: Extraction, scored: Scored, models: Models, settings: Settings, bindings: Bindings = _NO_BINDINGS
) -> list[Event]:
    if not scored.items():
        return []
    place = {note.id: number for number, note in enumerate(extraction.notes)}
    if unknown := [sequence.note for sequence in scored.sequences if sequence.note not in place]:
        raise InputError(f"sequences.jsonl names {unknown[0]}, which is no note of notes.jsonl")
    scored = Scored(sorted(scored.sequences, key=lambda sequence: place[sequence.note]), scored.pairs)
    builder = EventBuilder(extraction, scored, models, settings.timeline, bindings)
    try:
        return builder.events(align(to_problem(scored, bindings), settings.align, builder.date))
    except TooLongError as error:
        raise InputError(str(error)) from None


def drawings(scored: Scored, settings: Settings) -> dict[str, str]:
    """Graphviz files of the machines, by file name. Items go by their ids, so that no note text is in them."""
    from clinseq.fst.draw import draw

    try:
        return draw(to_problem(scored, _NO_BINDINGS), settings.align, [item.id for item in scored.items()])
    except TooLongError as error:
        raise InputError(str(error)) from None
