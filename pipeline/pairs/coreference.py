"""Which mentions are likely to be one event: first by pairs of mentions, then by pairs of groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinseq.pipeline.maxent import Floats, Ints, Maxent, softmax
from clinseq.pipeline.pairs.candidates import alike_pairs
from clinseq.pipeline.pairs.features import PairFeatures, coreference_features
from clinseq.pipeline.pairs.gathering import choice_shares, chosen_joins, gathering_features, one_each
from clinseq.pipeline.pairs.grouping import Link, group_rows
from clinseq.pipeline.pairs.traits import Traits, group_numbers, of_groups
from clinseq.pipeline.settings import TimelineSettings


@dataclass(frozen=True)
class Coreference:
    """`attachment` is how firmly each mention belongs to its group; `near` pairs mentions of groups left apart."""

    groups: list[list[int]]
    attachment: Floats
    near: Ints
    nearness: Floats


def mention_pairs(mentions: Traits) -> PairFeatures:
    return coreference_features(mentions, alike_pairs(mentions))


def link_mentions(mentions: Traits, model: Maxent) -> tuple[Ints, Floats]:
    """The candidate pairs, and the probability that each is one event."""
    features = mention_pairs(mentions)
    return features.pairs, softmax(features.scores(model))[:, 1]


def resolve(
    mentions: Traits,
    of_mentions: Maxent,
    of_groups_model: Maxent,
    settings: TimelineSettings,
    together: Sequence[Link] = (),
    apart: Sequence[Link] = (),
) -> Coreference:
    links, probabilities = link_mentions(mentions, of_mentions)
    rows = group_rows(len(mentions.rows), links, probabilities, settings.same_mention, together, apart)
    group = group_numbers(rows)
    attachment = np.zeros(len(group), np.float32)
    inside = group[links[:, 0]] == group[links[:, 1]]
    np.maximum.at(attachment, links[inside].ravel(), probabilities[inside].repeat(2))
    attachment[attachment == 0] = 1

    # The joins that the first round puts off are judged again, between the groups as they then stand.
    for is_last in (False, True):
        features = gathering_features(mentions, of_groups(mentions, rows), links, probabilities)
        shares = choice_shares(features, of_groups_model)
        wanted = chosen_joins(features.pairs, shares, settings.same_event)
        joins = wanted if is_last else one_each(features.pairs, shares, wanted)
        kept_apart = [(group[a], group[b]) for a, b in apart]
        joined = group_rows(len(rows), features.pairs[joins], shares[joins], 0, (), kept_apart)
        attachment *= _firmness(rows, features.pairs, shares, joins)[group]
        firsts = np.array([own[0] for own in rows])[features.pairs]
        rows = [sorted(row for member in members for row in rows[member]) for members in joined]
        group = group_numbers(rows)
        if len(joins) == len(wanted):
            break
    left = group[firsts[:, 0]] != group[firsts[:, 1]]
    return Coreference(rows, attachment, firsts[left], shares[left])


def _firmness(groups: Sequence[Sequence[int]], pairs: Ints, shares: Floats, joins: Sequence[int]) -> Floats:
    """The doubt of a join falls on its smaller side."""
    a, b = pairs.T
    size = np.array(list(map(len, groups)))
    firmness = np.ones(len(size), np.float32)
    np.minimum.at(firmness, np.where(size[a] < size[b], a, b)[joins], np.bincount(b, shares)[b][joins])
    return firmness
