"""Features of the words and cues on one side of a mention, in a sentence whose mentions and times are masked."""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import filterfalse

from clinseq.pipeline.events.cues import Cue
from clinseq.pipeline.feature_rows import Features, written
from clinseq.pipeline.memo import memo
from clinseq.pipeline.text.grammar import part_of_speech
from clinseq.pipeline.vocabulary.vectors import load_vectors

MENTION, TIME, NUMBER = "<m>", "<t>", "9"
_LIST_GLUE = frozenset({MENTION, ",", "and", "or", "/", "nor", "&", "+"})
_GLUE_OR_GAP = _LIST_GLUE | {""}
_REACH = (0, 1, 2, 3, 3, 5, 5, 5, 8, 8, 8, 8, 8)
_WINDOW = 8
_MOST_CUES = 12
_CUT_OFF = "cut_off"
_TURNS = frozenset({"but", "however", "although", "though", "except", "whereas", "despite", ";"})
_FINITE_VERBS = ("VBD", "VBZ", "VBP")
_GOVERNING = {
    "<": {
        "denial",
        "no_denial",
        "refusal",
        "doubt",
        "condition",
        "intention",
        "generality",
        "relative",
        "report",
        "allergy",
    },
    ">": {"denied", "no_denial", "refusal", "doubt", "condition", "intention", "relative", "allergy"},
}
# Cues of these kinds are too common to say anything beyond the next few words.
_LOCAL_KINDS = frozenset({"definite", "indefinite", "meanwhile", "turn", "following"})


def reach(distance: int) -> int:
    return _REACH[distance] if distance < len(_REACH) else 13


@memo(5000)
def _cluster(word: str) -> str:
    clusters = load_vectors().clusters(word)
    return str(clusters[1] if clusters else None)


def side_features(side: str, words: list[str]) -> Features:
    """`words` run away from the mention. Those beyond the list that it stands in govern the whole list."""
    padded = [*words, "$", "$", "$"]
    one, two, three = padded[:3]
    beyond = 0
    while padded[beyond] in _LIST_GLUE:
        beyond += 1
    head, second = padded[beyond], padded[beyond + 1]
    # "X and declined Y": the list has ended, and what follows is not about X.
    if side == ">" and beyond > 0 and words[beyond - 1] != MENTION:
        moved_on, clause = "True", beyond
    else:
        moved_on, clause = "False", len(words)
        if not _TURNS.isdisjoint(words):
            clause = min(map(words.index, _TURNS.intersection(words)))
    features = (
        f"{side}1={one}\n{side}2={two},{moved_on}\n{side}12={one} {two}\n{side}123={one} {two} {three}\n"
        f"{side}head={head},{moved_on}\n{side}heads={head} {second}\n{side}c={_cluster(head)},{moved_on}\n"
    )
    if clause:
        features += written(dict.fromkeys(words[: min(clause, _WINDOW)]), f"{side}near=")
    if clause > _WINDOW:
        far = dict.fromkeys(words[_WINDOW : min(clause, 3 * _WINDOW)])
        features += written(filterfalse(_LIST_GLUE.__contains__, far), f"{side}far=")
    if clause < len(words):
        features += written(words[clause : clause + 4], f"{side}beyond=")
    return features


@memo(5000)
def _is_finite_verb(word: str) -> bool:
    return word.isalpha() and part_of_speech(word) in _FINITE_VERBS


def cue_features(side: str, cues: Iterable[Cue], masked: list[str], edge: int) -> Features:
    """Of the cues beyond `edge`, the mention's end on that side. They run outwards; the nearest of a kind counts."""
    features = ""
    seen: set[str] = set()
    governing: tuple[str, ...] = ()
    counted = 0
    for cue in cues:
        start, end = (cue.last, edge) if side == "<" else (edge, cue.first)
        if start > end:
            continue
        if (counted := counted + 1) > _MOST_CUES:
            break
        if seen.issuperset(cue.kinds):
            continue
        between = masked[start:end]
        words = list(filterfalse(_GLUE_OR_GAP.__contains__, between))
        # A cue after the mention that leads into another mention is about that one.
        if (side == ">" and MENTION in masked[cue.last : cue.last + 2]) or not _TURNS.isdisjoint(words):
            barrier = _CUT_OFF
        elif "turn" in seen:
            barrier = "turn"
        else:
            barrier = "verb" if any(map(_is_finite_verb, words[:_WINDOW])) else "comma" if "," in between else ""
        gap = reach(len(words))
        for kind in cue.kinds:
            if kind not in seen and (gap < 3 or kind not in _LOCAL_KINDS):
                features += _features_of_cue(side, kind, cue.phrase, gap, barrier)
                if barrier != _CUT_OFF and kind in _GOVERNING[side]:
                    governing += (kind,)
        seen.update(cue.kinds)
    return features + _governed_features(side, governing[:2])


@lru_cache(maxsize=2048)
def _features_of_cue(side: str, kind: str, phrase: str, gap: int, barrier: str) -> Features:
    if barrier == _CUT_OFF:
        return f"{side}{kind},{barrier}\n"
    return f"{side}{kind},{gap}\n{side}{kind},{barrier}\n{side}{phrase},{min(gap, 2)}\n"


@cache
def _governed_features(side: str, kinds: tuple[str, ...]) -> Features:
    return f"{side}governed={list(kinds[:1])}\n{side}governed={list(kinds)}\n"
