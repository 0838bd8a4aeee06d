"""What a reviewer has settled, by mention id."""

from collections.abc import Sequence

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

    def rows(self, mentions: Sequence[Mention]) -> tuple[_Links, _Links]:
        """`together` and `apart`, by places among these mentions."""
        row = {mention.id: number for number, mention in enumerate(mentions)}
        together, apart = (
            [(row[a], row[b]) for a, b in links if a in row and b in row] for links in (self.together, self.apart)
        )
        return together, apart


NO_BINDINGS = Bindings()
