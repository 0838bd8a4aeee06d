"""Groups from scored pairs."""

from collections.abc import Collection
from itertools import product

from clinseq.pipeline.maxent import Floats, Ints

Link = tuple[int, int]


def group_rows(
    count: int,
    pairs: Ints,
    probabilities: Floats,
    threshold: float,
    together: Collection[Link] = (),
    apart: Collection[Link] = (),
) -> list[list[int]]:
    """Average-link groups over the scored pairs, likeliest link first, in the order of their first rows."""
    group = list(range(count))
    members = {row: [row] for row in group}
    # For each group and each of its neighbours, the sum and the number of the scores between them.
    links: list[dict[int, tuple[float, int]]] = [{} for _ in group]
    scored = sorted(zip(probabilities.tolist(), pairs.tolist(), strict=True), key=lambda entry: -entry[0])
    for probability, (a, b) in scored:
        links[a][b] = links[b][a] = probability, 1
    forbidden = {pair for a, b in apart for pair in ((a, b), (b, a))}

    def merge(kept: int, gone: int) -> None:
        if len(members[kept]) < len(members[gone]):
            kept, gone = gone, kept
        for row in members[gone]:
            group[row] = kept
        members[kept] += members.pop(gone)
        for other, (total, number) in links[gone].items():
            del links[other][gone]
            if other != kept:
                earlier = links[kept].get(other, (0.0, 0))
                links[kept][other] = links[other][kept] = earlier[0] + total, earlier[1] + number

    for a, b in together:
        if group[a] != group[b]:
            merge(group[a], group[b])
    for probability, (a, b) in scored:
        if probability < threshold:
            break
        if group[a] != group[b]:
            total, number = links[group[a]][group[b]]
            allowed = not forbidden or forbidden.isdisjoint(product(members[group[a]], members[group[b]]))
            if allowed and total >= threshold * number:
                merge(group[a], group[b])
    return sorted(sorted(rows) for rows in members.values())
