"""Sequences and pairs as the arrays that the aligner takes."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from clinseq.fst.problem import Problem
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import Item, NoteSequence, Pair
from clinseq.pipeline.timeline.bindings import Bindings
from clinseq.pipeline.times.days import bounds, confidence
from clinseq.pipeline.times.event_dates import EventDater

_EDGES = {"start-start": (0, 0), "start-stop": (0, 1), "stop-start": (1, 0), "stop-stop": (1, 1)}


class Scored(Struct, frozen=True):
    """Sequences are oldest first. `dater`, if the scoring was ours, remembers the groups that it has dated."""

    sequences: list[NoteSequence]
    pairs: list[Pair]
    dater: EventDater | None = None

    def items(self) -> list[Item]:
        return [item for sequence in self.sequences for item in sequence.items]


def item_rows(items: Sequence[Item]) -> dict[str, int]:
    rows = {item.id: row for row, item in enumerate(items)}
    if len(rows) < len(items):
        raise InputError("sequences.jsonl lists an item twice")
    return rows


def _ranks(scored: Scored, rows: dict[str, int]) -> list[list[float]]:
    ranks = [[np.inf, np.inf] for _ in rows]
    for sequence in scored.sequences:
        own = {item.id for item in sequence.items}
        for endpoint in sequence.endpoints:
            if endpoint.item not in own:
                raise InputError(f"sequences.jsonl ranks {endpoint.item}, which is no item of {sequence.note}")
            ranks[rows[endpoint.item]][endpoint.edge == "stop"] = endpoint.rank
    return ranks


def to_problem(scored: Scored, bindings: Bindings) -> Problem:
    items = scored.items()
    rows = item_rows(items)
    note = [number for number, sequence in enumerate(scored.sequences) for _ in sequence.items]
    try:
        pairs = [(rows[pair.a], rows[pair.b], pair) for pair in scored.pairs]
    except KeyError as error:
        raise InputError(f"pairs.jsonl names {error.args[0]}, which is no item of sequences.jsonl") from None
    alike = [(a, b, pair.corefer) for a, b, pair in pairs if pair.corefer > 0 and note[a] != note[b]]
    ordered = [
        (2 * a + _EDGES[edges][0], 2 * b + _EDGES[edges][1], relation.before, relation.simultaneous, relation.after)
        for a, b, pair in pairs
        for edges, relation in pair.order.items()
    ]
    corefer, order = np.array(alike).reshape(-1, 3), np.array(ordered).reshape(-1, 5)
    together, apart = bindings.rows({mention: row for row, item in enumerate(items) for mention in item.mentions})
    try:
        days = np.stack([bounds(item.start for item in items), bounds(item.stop for item in items)], axis=1)
        return Problem(
            note=np.array(note),
            rank=np.array(_ranks(scored, rows)),
            earliest=days[:, :, 0],
            latest=days[:, :, 1],
            trust=np.array([confidence(item.start) if item.start.date else 0 for item in items]),
            corefer_pairs=corefer[:, :2],
            corefer=corefer[:, 2],
            order_pairs=order[:, :2],
            order=order[:, 2:],
            together=np.array(together),
            apart=np.array([(a, b) for a, b in apart if a != b]),
        )
    except ValueError as error:
        raise InputError(f"sequences.jsonl and pairs.jsonl cannot be aligned: {error}") from None
