"""A small patient's machines, as Graphviz text."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pynini

from clinseq.fst import lattice
from clinseq.fst.evidence import Evidence, gather_evidence
from clinseq.fst.grid import Relations
from clinseq.fst.machines import chain
from clinseq.fst.pairwise import compose, log_steps, pair_transducer
from clinseq.fst.problem import Ints, Problem, TooLongError
from clinseq.fst.profile import Profile, choose_slots, note_items
from clinseq.fst.sequences import note_endpoints, note_sequence
from clinseq.fst.settings import Settings
from clinseq.fst.slots import SlotCosts, sparsify

MAX_ITEMS = 200
MAX_NOTE_ITEMS = 40
# A drawn lattice keeps the paths that cost at most this much more than the best.
_LATTICE_BEAM = 0.5

_Namer = Callable[[int], str]


def draw(problem: Problem, settings: Settings, names: Sequence[str]) -> dict[str, str]:
    """File name -> Graphviz text, with one name for each item. Notes are counted from 1, oldest first.

    For `cascade` and `pairwise` these are the paper's machines for each two adjacent notes. The other comparators
    have no machines, so for them, as for `profile`, they are those of the profile's forward pass.
    """
    if len(names) != len(problem.note):
        raise ValueError(f"{len(names)} names for {len(problem.note)} items")
    if not len(names):
        return {}
    if len(names) > MAX_ITEMS or np.unique(problem.note, return_counts=True)[1].max() > MAX_NOTE_ITEMS:
        raise TooLongError(f"too large to draw: the limit is {MAX_ITEMS} items, and {MAX_NOTE_ITEMS} in one note")
    evidence = gather_evidence(problem, settings)
    if settings.method in ("cascade", "pairwise"):
        return _draw_pairs(evidence, settings, names)
    profile, files = Profile(evidence, settings), {}
    blocks = (costs for items in note_items(evidence) for costs in profile.blocks(items))
    for number, costs in enumerate(blocks, 1):
        for name, text in _draw_step(profile, costs, names).items():
            files[f"{number:02}-{name}.dot"] = text
        profile.place(costs, choose_slots(costs, settings.profile.slots))
    return files


def _draw_step(profile: Profile, costs: SlotCosts, names: Sequence[str]) -> dict[str, str]:
    columns = [names[int((profile.column == column).argmax())] for column in profile.order]
    slots = [text for column in columns for text in (f"before {column}", f"= {column}")] + ["at the end", "end"]
    items = [names[item] for item in costs.items]
    slot, item = _namer(slots), _namer(items + [f"escape {name}" for name in items])
    choices = sparsify(costs, profile.settings.profile.slots)
    return {
        "P": _graphviz(lattice.profile_acceptor(choices), slot, slot),
        "M": _graphviz(lattice.slot_transducer(choices), slot, item),
        "N": _graphviz(lattice.note_transducer(choices), item, item),
        "lattice": _decoded(lattice.compose(choices), slot, item),
    }


def _draw_pairs(evidence: Evidence, settings: Settings, names: Sequence[str]) -> dict[str, str]:
    def namer(note: Ints) -> _Namer:
        return _namer([names[endpoint >> 1] + " (stop)" * (endpoint & 1) for endpoint in note.tolist()])

    weights = settings.cascade if settings.method == "cascade" else settings.pairwise
    notes, relations, files = note_endpoints(evidence), Relations(evidence, weights, settings), {}
    for number, note in enumerate(notes, 1):
        files[f"{number:02}-N.dot"] = _graphviz(chain(np.arange(1, len(note) + 1)), namer(note), namer(note))
    for number, (older, newer) in enumerate(pairwise(notes), 2):
        steps = log_steps(relations.grid(note_sequence(older), note_sequence(newer)), weights, settings)
        files[f"{number:02}-M.dot"] = _graphviz(pair_transducer(steps), namer(older), namer(newer))
        files[f"{number:02}-lattice.dot"] = _decoded(compose(steps), namer(older), namer(newer))
    return files


def _namer(names: list[str]) -> _Namer:
    return ["ε", *names].__getitem__


def _decoded(composed: pynini.Fst, ilabel: _Namer, olabel: _Namer) -> str:
    """The paths near the best, with the best in bold."""
    pruned = pynini.prune(composed, weight=_LATTICE_BEAM).topsort()
    best = pynini.shortestpath(pruned).paths()
    state, bold = pruned.start(), set()
    for labels in zip(best.ilabels(), best.olabels(), strict=True):
        bold.add((state, *labels))
        state = next(arc.nextstate for arc in pruned.arcs(state) if (arc.ilabel, arc.olabel) == labels)
    return _graphviz(pruned, ilabel, olabel, frozenset(bold))


def _graphviz(
    fst: pynini.Fst, ilabel: _Namer, olabel: _Namer, bold: frozenset[tuple[int, int, int]] = frozenset()
) -> str:
    lines = ["digraph {", "  rankdir=LR;", "  node [shape=circle];"]
    for state in fst.states():
        if float(fst.final(state)) < np.inf:
            lines.append(f"  {state} [shape=doublecircle];")
        for arc in fst.arcs(state):
            label = ":".join(dict.fromkeys([ilabel(arc.ilabel), olabel(arc.olabel)]))
            weight = f" / {float(arc.weight):.2f}" if float(arc.weight) else ""
            style = ", penwidth=3" if (state, arc.ilabel, arc.olabel) in bold else ""
            lines.append(f'  {state} -> {arc.nextstate} [label="{_escape(label)}{weight}"{style}];')
    return "\n".join([*lines, "}", ""])


def _escape(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return printable.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
