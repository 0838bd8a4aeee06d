"""Coreference chains, as brat and Anafora state them, turned into events."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace
from scipy.cluster.hierarchy import DisjointSet

from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention


def joined(groups: Iterable[Sequence[str]]) -> "DisjointSet[str]":
    """Groups that share a member become one."""
    sets: DisjointSet[str] = DisjointSet()
    for group in groups:
        for member in group:
            sets.add(member)
            sets.merge(group[0], member)
    return sets


def with_events(
    mentions: Sequence[GoldMention], places: Mapping[str, int], chains: Iterable[Sequence[str]]
) -> tuple[list[GoldMention], list[GoldEvent]]:
    """`places` finds a chain's members in `mentions`. A chain is an event if it holds two mentions or more."""
    same_place: dict[int, list[str]] = {}
    for name, place in places.items():
        same_place.setdefault(place, []).append(name)
    sets = joined([*chains, *same_place.values()]).subsets()
    members = (sorted({places[name] for name in chain if name in places}) for chain in sets)
    linked, events = list(mentions), []
    for number, chain in enumerate(sorted(chain for chain in members if len(chain) > 1), 1):
        events.append(GoldEvent(f"chain{number}", type=mentions[chain[0]].type))
        for place in chain:
            linked[place] = replace(mentions[place], event=events[-1].id)
    return linked, events
