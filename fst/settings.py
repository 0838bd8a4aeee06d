"""The choice of method and every weight. docs/alignment.md explains them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Method = Literal["profile", "cascade", "pairwise", "nw", "sw", "ilp", "cluster"]
Scores = Literal["ct", "c"]

# Paths are summed in float32, so weights are kept small.
Weight = Annotated[float, Meta(ge=0, le=100)]
Bias = Annotated[float, Meta(ge=-100, le=100)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Size = Annotated[int, Meta(ge=1)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class EvidenceWeights(_Table, frozen=True):
    """How all methods read the scores. A pair's *lean* is P(before) - P(after)."""

    logit_cap: Annotated[float, Meta(gt=0, le=30)] = 5.0  # no coreference logit counts for more
    note_order: Weight = 0.5  # the lean of two endpoints that their note ranks apart
    redated: Share = 0.3  # what is left of a lean when the item's event is dated otherwise than the item
    damping: Share = 0.5  # k leans between two events count as their sum / k ** damping
    tie: Weight = 0.5  # the pull between simultaneous endpoints
    separation: Weight = 0.1  # a lean above this keeps two endpoints off one rank
    inertia: Weight = 0.02  # polish moves an endpoint d places only to gain inertia * log(1 + d)
    polish_rounds: Count = 20


class ProfileWeights(_Table, frozen=True):
    join_bias: Bias = 0.0  # β, added to the mean coreference logit
    size_power: Share = 0.3  # k scored pairs count as their mean * k ** size_power
    order: Weight = 0.3  # λ, the price of a unit of lean that a slot goes against
    join_order_cap: Weight = 1.0  # the most that order evidence can hold against a join
    drift: Weight = 0.05  # a gap d places from where its dates suggest costs drift * log(1 + d)
    escape: Weight = 1.0  # κ, the price of leaving the note's order
    redated_escape: Weight = 0.25  # the same, to join a column that is dated otherwise than the item
    slots: Size = 6  # kept for each item
    block: Size = 128  # a longer note is aligned in blocks of this many items
    refinements: Count = 1


class GridWeights(_Table, frozen=True):
    """For a method that aligns two sequences at a time."""

    join_bias: Bias = 0.0  # added to the coreference logit
    match: Weight = 4.0  # the reward for a merge, beside its probability
    gap: Weight = 0.2  # the weight of order against coreference
    date_lean: Share = 0.6  # the lean of an unscored pair whose bounds overlap, towards their likely days
    max_cells: Size = 20_000_000  # pairs of endpoints, over all steps


class IlpWeights(GridWeights, frozen=True):
    match: Weight = 8.0
    max_cells: Size = 500_000


class ClusterWeights(_Table, frozen=True):
    join_bias: Bias = 0.0  # clusters merge while their mean logit plus this is positive
    lead: Weight = 0.05  # in the sort of a day's events: the weight of coming before others, against coming after
    recency: Weight = 0.01  # the weight there of the first note to speak of the event


class Settings(_Table, frozen=True):
    method: Method = "profile"
    scores: Scores = "ct"
    beam: Size = 5
    evidence: EvidenceWeights = EvidenceWeights()
    profile: ProfileWeights = ProfileWeights()
    cascade: GridWeights = GridWeights()
    pairwise: GridWeights = GridWeights()
    nw: GridWeights = GridWeights()
    sw: GridWeights = GridWeights()
    ilp: IlpWeights = IlpWeights()
    cluster: ClusterWeights = ClusterWeights()
