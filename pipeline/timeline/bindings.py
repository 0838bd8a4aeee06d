"""What a reviewer has settled, by mention id."""

from collections.abc import Sequence
from itertools import combinations

from msgspec import Struct

from clinseq.pipeline.records import Mention, Point, Stop

_Links = list[tuple[int, int]]


class Bindings(Struct, frozen=True):
    together: tuple[tuple[str, str], ...] = ()
    apart: tuple[tuple[str, str], ...] = ()
    starts: dict[str, Point] = {}
    stops: dict[str, Stop] = {}

    def reviewed(self) -> set[str]:
        return {name for link in (*self.together, *self.apart) for name in link} | {*self.starts, *self.stops}

    def within_notes(self, mentions: Sequence[Mention]) -> tuple[_Links, _Links]:
        """The rows of one note that must, and must not, be one item.

        A group that is kept apart from anything joins no other reviewed group, or a chain of items could undo that.
        """
        group = {name: frozenset([name]) for name in self.reviewed()}
        for a, b in self.together:
            group |= dict.fromkeys(group[a] | group[b], group[a] | group[b])
        guarded = {group[name] for link in self.apart for name in link}
        rows = [(row, mention.note, group[mention.id]) for row, mention in enumerate(mentions) if mention.id in group]
        pairs = [(a, b, {one, other}) for (a, note, one), (b, its_note, other) in combinations(rows, 2) if note == its_note]
        together = [(a, b) for a, b, groups in pairs if len(groups) == 1]
        return together, [(a, b) for a, b, groups in pairs if len(groups) == 2 and groups & guarded]
