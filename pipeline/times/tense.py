"""Whether the words around a date without a year look back or forward."""

import re

from clinseq.pipeline.records import Sentence
from clinseq.pipeline.times.meanings import Phrase
from clinseq.pipeline.times.words import any_of, lexicon, word_list

# A weak cue moves a date forward only by a few months: "through 2/21", read in April, is over.
BACK, NEITHER, AMONG_PLANS, WEAKLY_FORWARD, FORWARD = -1, 0, 1, 2, 3

_CUES = (
    dict.fromkeys(word_list("backward"), BACK)
    | dict.fromkeys(word_list("weakly_forward"), WEAKLY_FORWARD)
    | dict.fromkeys(word_list("forward"), FORWARD)
)
_LOOKING_BACK = frozenset(lexicon("time_words")["looking_back"])
_TO_COME = frozenset(word_list("to_come"))
_LAST_OF_COURSE = frozenset(lexicon("time_words")["last_of_course"])
_BEFORE_ADJECTIVE = ("a", "an", "plan")
_PLANS = ("plan", "assessment_plan", "follow_up", "instructions")
_SHORT_NOTE = 600
_WORDS = re.compile(r"[a-z]+(?:/[a-z]\b)?")
# Among plans, "Scans in July" is an order.
_ORDER = re.compile(rf"\b{any_of(word_list('ordered'))}(?: again)? in (?:the )?\Z")
_CLAUSE_END = re.compile(r"(?<!\bdr)[.;] |\n\s?[-*#•\d\n]")


def lean_of(text: str, phrase: Phrase, sentence: Sentence | None) -> int:
    """The nearest verb of the clause decides; failing that a weak cue, the verb that follows, or its place."""
    start = max(phrase.start - 120, sentence.start if sentence else 0)
    clause = _CLAUSE_END.split(text[start : phrase.start].lower())[-1]
    words = _WORDS.findall(clause)
    if words[-1:] == ["for"]:
        return FORWARD
    if words[-1:] == ["addendum"]:
        return AMONG_PLANS
    weak = False
    for place in reversed(range(len(words))):
        word = words[place]
        lean = _CUES.get(word, BACK if word.endswith("ed") and not word.endswith("eed") and word[3:] else NEITHER)
        lead = words[max(place - 4, 0) : place]
        if " ".join([*lead[-1:], word]) in _LOOKING_BACK:
            return BACK
        if lead[-1:] == ["to"] and word in _TO_COME and lead[-2:-1] in ([], ["is"], ["are"]):
            return FORWARD
        if lead[-1:] == ["to"] and word in _TO_COME and f", to {word}" in clause:
            return WEAKLY_FORWARD
        if " ".join(words[place : place + 2]) in _LAST_OF_COURSE and len(words) - place <= 3:
            return NEITHER
        if word not in _CUES and lead and lead[-1] in _BEFORE_ADJECTIVE:
            continue
        if lean == BACK and "be" in lead[-2:]:
            return BACK if "had" in lead or "needed" in lead or lead[-3:-1] == ["could", "not"] else FORWARD
        if lean == WEAKLY_FORWARD:
            weak = True
        elif lean:
            # "Started amoxicillin, through Friday" may still be going on.
            return AMONG_PLANS if lean == BACK and words[-1] in ("through", "thru") else lean
    following = _WORDS.findall(_CLAUSE_END.split(text[phrase.end : phrase.end + 24].lower())[0].partition("\n")[0])
    verb = next((word for word in following if word not in ("he", "she")), "")
    if (verb.endswith("ed") and verb != "provided") or verb in ("was", "were", "done", "shows", "fell", "found"):
        return _CUES.get(verb, BACK)
    # "For theatre on Thursday" is a plan.
    if weak or (words[:1] == ["for"] and len(words) <= 5 and words[-1] != "since"):
        return WEAKLY_FORWARD
    closes_note = phrase.start > max(_SHORT_NOTE, 0.85 * len(text))
    if not (closes_note or (sentence and sentence.section in _PLANS)):
        return NEITHER
    return WEAKLY_FORWARD if _ORDER.search(clause) else AMONG_PLANS
