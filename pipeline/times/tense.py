"""Whether the words around a date without a year look back or forward."""

import re

from clinseq.pipeline.records import Sentence
from clinseq.pipeline.times.meanings import Phrase
from clinseq.pipeline.times.words import lexicon, word_list

# A weak cue moves a date forward only by a few months: "through 2/21", read in April, is over.
BACK, NEITHER, AMONG_PLANS, WEAKLY_FORWARD, FORWARD = -1, 0, 1, 2, 3

_CUES = (
    dict.fromkeys(word_list("backward"), BACK)
    | dict.fromkeys(word_list("weakly_forward"), WEAKLY_FORWARD)
    | dict.fromkeys(word_list("forward"), FORWARD)
)
_LOOKING_BACK = frozenset(lexicon("time_words")["looking_back"])
_PLANS = ("plan", "assessment_plan", "follow_up", "instructions")
_SHORT_NOTE = 600
_WORDS = re.compile(r"[a-z]+(?:/[a-z]\b)?")
_CLAUSE_END = re.compile(r"(?<!\bdr)[.;] |\n\s?[-*#•\d\n]")


def lean_of(text: str, phrase: Phrase, sentence: Sentence | None) -> int:
    """The nearest verb of the clause decides; failing that a weak cue, the verb that follows, or its place."""
    start = max(phrase.start - 120, sentence.start if sentence else 0)
    words = _WORDS.findall(_CLAUSE_END.split(text[start : phrase.start].lower())[-1])
    if words[-1:] == ["for"]:
        return FORWARD
    weak = False
    for place in reversed(range(len(words))):
        word = words[place]
        lean = _CUES.get(word, BACK if word.endswith("ed") and not word.endswith("eed") and word[3:] else NEITHER)
        lead = words[max(place - 4, 0) : place]
        if " ".join([*lead[-1:], word]) in _LOOKING_BACK:
            return BACK
        if lean == BACK and "be" in lead[-2:]:
            return BACK if "had" in lead or "needed" in lead else FORWARD
        if lean == WEAKLY_FORWARD:
            weak = True
        elif lean:
            # "Started amoxicillin, through Friday" may still be going on.
            return WEAKLY_FORWARD if lean == BACK and words[-1] in ("through", "thru") else lean
    following = _WORDS.findall(_CLAUSE_END.split(text[phrase.end : phrase.end + 24].lower())[0].partition("\n")[0])
    if following and (following[0].endswith("ed") or following[0] in ("was", "were", "done", "shows")):
        return _CUES.get(following[0], BACK)
    if weak:
        return WEAKLY_FORWARD
    closes_note = phrase.start > max(_SHORT_NOTE, 0.85 * len(text))
    return AMONG_PLANS if closes_note or (sentence and sentence.section in _PLANS) else NEITHER
