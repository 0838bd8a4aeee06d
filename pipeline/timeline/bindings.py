"""What a reviewer has settled, by mention id."""

from collections.abc import Mapping

from msgspec import Struct

from clinseq.pipeline.records import Point, Stop

_Links = list[tuple[int, int]]


class Bindings(Struct, frozen=True):
    together: tuple[tuple[str, str], ...] = ()
    apart: tuple[tuple[str, str], ...] = ()
    starts: dict[str, Point] = {}
    stops: dict[str, Stop] = {}

    def reviewed(self) -> set[str]:
        return {name for link in (*self.together, *self.apart) for name in link} | {*self.starts, *self.stops}

    def rows(self, row: Mapping[str, int]) -> tuple[_Links, _Links]:
        """`together` and `apart`, by the row of each mention id. A link to a mention without one is left out."""
        together, apart = (
            [(row[a], row[b]) for a, b in links if a in row and b in row] for links in (self.together, self.apart)
        )
        return together, apart


NO_BINDINGS = Bindings()
