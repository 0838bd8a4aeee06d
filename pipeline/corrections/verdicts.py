"""What a list of corrections comes to, when each overrides those before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from clinseq.pipeline.records import Span


@dataclass(eq=False)
class Group:
    """Words that the reviewer holds to be one event. Each date goes with the number of the correction that set it."""

    spans: dict[Span, None] = field(default_factory=dict)
    start: tuple[int, str] | None = None
    stop: tuple[int, str] | None = None

    def redate(self, number: int, start: str | None, stop: str | None) -> None:
        self.start = (number, start) if start else self.start
        self.stop = (number, stop) if stop else self.stop
        self.settle_dates()

    def settle_dates(self) -> None:
        """Of a start and a stop that contradict each other, the older gives way."""
        if self.start and self.stop:
            (start_number, first), (stop_number, last) = self.start, self.stop
            if first[0].isdigit() and last[0].isdigit() and last < first[: len(last)]:
                self.start, self.stop = (self.start, None) if start_number > stop_number else (None, self.stop)


@dataclass
class Verdicts:
    group_of: dict[Span, Group] = field(default_factory=dict)
    rejected: set[Span] = field(default_factory=set)
    confirmed: set[Span] = field(default_factory=set)
    _splits: list[tuple[frozenset[Span], frozenset[Span]]] = field(default_factory=list)

    def join(self, spans: Sequence[Span]) -> Group:
        """Make one event of the spans, and of all that they were joined with before."""
        parts = list(dict.fromkeys(self.group_of[span] for span in spans if span in self.group_of))
        group = Group(
            dict.fromkeys([*(span for part in parts for span in part.spans), *spans]),
            max((part.start for part in parts if part.start), default=None),
            max((part.stop for part in parts if part.stop), default=None),
        )
        group.settle_dates()
        self.group_of |= dict.fromkeys(group.spans, group)
        self.rejected.difference_update(spans)
        joined = frozenset(group.spans)
        self._splits = [
            (one, other)
            for left, right in self._splits
            for one, other in ((left - joined, right), (left & joined, right - joined))
            if one and other
        ]
        return group

    def split(self, moved: Sequence[Span], rest: Sequence[Span]) -> None:
        """What is moved out leaves the event's corrected dates behind."""
        staying = {self.group_of[span] for span in rest if span in self.group_of}
        self._detach([span for span in moved if self.group_of.get(span) in staying])
        for side in filter(None, (moved, rest)):
            self.join(side)
        self._splits.append((frozenset(moved), frozenset(rest)))

    def reject(self, spans: Sequence[Span]) -> None:
        self._detach(spans)
        self.rejected.update(spans)
        self.confirmed.difference_update(spans)

    def groups(self) -> list[Group]:
        return list(dict.fromkeys(self.group_of.values()))

    def apart(self) -> list[tuple[Span, Span]]:
        """One pair of spans for each two groups that must stay two events."""
        pairs = {
            (one, other) for left, right in self._splits for one in self._heads(left) for other in self._heads(right)
        }
        # An event has one start, so merging these would undo one of the two dates.
        dated = [(next(iter(group.spans)), group.start[1]) for group in self.groups() if group.start]
        for (one, first), (other, second) in combinations(dated, 2):
            if not (first.startswith(second) or second.startswith(first)):
                pairs.add((one, other))
        return sorted(pairs, key=lambda pair: [(span.note, span.start, span.end) for span in pair])

    def _heads(self, spans: frozenset[Span]) -> set[Span]:
        return {next(iter(self.group_of[span].spans)) for span in spans if span in self.group_of}

    def _detach(self, spans: Sequence[Span]) -> None:
        for span in spans:
            if group := self.group_of.pop(span, None):
                del group.spans[span]
