"""Gives words their concept, so that MI, heart attack and myocardial infarction meet.

A user's table wins over our lexicons, and those win over MONDO, HPO and DrugBank.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.records import EventType
from clinseq.pipeline.vocabulary import tables
from clinseq.pipeline.vocabulary.definitions import defined_abbreviations
from clinseq.pipeline.vocabulary.misspellings import mend
from clinseq.pipeline.vocabulary.spelling import APOSTROPHES, fold, key_of, readable, tokens_of
from clinseq.pipeline.vocabulary.user_tables import UserTerm, read_user_table
from clinseq.pipeline.vocabulary.variants import bag_of, head_last, plain_tokens, trimmed, without_modifiers

__all__ = ["Term", "Vocabulary", "defined_abbreviations", "load_vocabulary"]

SOURCES: dict[str, tuple[str, EventType]] = {
    "MONDO": ("mondo", "problem"),
    "HP": ("hpo", "problem"),
    "DrugBank": ("drug", "medication"),
}
CACHED = 1 << 16
# Longer phrases are looked up only as they stand, since their variants grow with the square of their length.
MOST_TOKENS = 16


class Term(Struct, frozen=True):
    concept: str
    type: EventType | None = None
    codes: tuple[str, ...] = ()
    # One lasting condition, or an operation that can happen only once, rather than a repeatable episode.
    chronic: bool = False
    # A vital sign, a listed lab value, a normal finding or an ordinary visit.
    routine: bool = False
    # "Scan", "surgery", "antibiotics": likely to point back at something that was named more exactly.
    vague: bool = False
    # own, mondo, hpo, drug or user; empty when the words are unknown.
    source: str = ""


@cache
def load_vocabulary(user_tables: tuple[Path, ...] = ()) -> "Vocabulary":
    return Vocabulary([term for path in user_tables for term in read_user_table(path)])


class Vocabulary:
    def __init__(self, user_terms: Sequence[UserTerm] = ()) -> None:
        self._entries = tables.read_entries()
        self._senses = tables.read_abbreviations()
        self._concepts = {
            key_of(name): concept for concept, entry in self._entries.items() for name in (concept, *entry.synonyms)
        }
        self._user_terms: dict[str, Term] = {}
        self._add(user_terms)
        self._keys = sorted(self._concepts)
        self._step = lru_cache(CACHED)(self._find_step)
        self._first_step = lru_cache(CACHED)(self._find_first_step)
        self._resolve = lru_cache(CACHED)(self._find_variant)
        self._term = lru_cache(CACHED)(self._make_term)
        self.broader = lru_cache(CACHED)(self._find_broader)

    def match(self, words: Sequence[str]) -> list[tuple[int, int, Term]]:
        """The leftmost-longest terms among a sentence's tokens, as start, end (exclusive) and term."""
        matches = []
        reached = 0
        context = None
        for start, step in enumerate(map(self._first_step, words)):
            if step is None or start < reached:
                continue
            end, term = self._longest(words, start, *step)
            if term is None and (short := self._abbreviation(words[start])):
                context = context or context_of(words)
                term = self._sense(short, None, context)
            if term:
                is_possessive = end + 1 < len(words) and words[end] in APOSTROPHES and words[end + 1] in ("s", "S")
                reached = end + 2 * is_possessive
                matches.append((start, reached, term))
        return matches

    def lookup(self, text: str, type: EventType | None = None, context: str = "") -> Term:
        """The term for a mention's words. `type` and `context`, the sentence, choose an abbreviation's sense."""
        found = self._resolve(text)
        if isinstance(found, str):
            found = self._sense(found, type, context_of(tokens_of(context))) or Term(found)
        return found if found.type else replace(found, type=type)

    def _longest(
        self, words: Sequence[str], start: int, key: str, term: Term | None, goes_on: bool
    ) -> tuple[int, Term | None]:
        end = start + 1
        for index in range(end, min(len(words), start + 2 * MOST_TOKENS)):
            if not goes_on:
                break
            word = fold(words[index])
            if word and not (word == "s" and words[index - 1] in APOSTROPHES):
                key = f"{key} {word}"
                longer, goes_on = self._step(key)
                if longer:
                    end, term = index + 1, longer
        return end, term

    def _find_first_step(self, word: str) -> tuple[str, Term | None, bool] | None:
        key = fold(word)
        term, goes_on = self._step(key)
        if self._abbreviation(word):
            return key, None, goes_on
        return (key, term, goes_on) if term or goes_on else None

    def _find_step(self, key: str) -> tuple[Term | None, bool]:
        """The term that a key names, and whether a longer key begins with it."""
        goes_on = any(
            tables.first_with_prefix(keys, f"{key} ") for keys in (self._keys, tables.compiled_lines("index"))
        )
        concept = self._concept_of(key)
        return self._term(concept) if concept else None, goes_on

    def _concept_of(self, key: str) -> str | None:
        if key in self._concepts:
            return self._concepts[key]
        codes = () if key.startswith("*") else tables.compiled_codes(key)
        return (self._concepts_by_bag.get(bag_of(key)) or self._concept_of_code(codes[0])) if codes else None

    def _concept_of_code(self, code: str) -> str:
        label = tables.compiled_concept(code)[0]
        return self._concepts.get(key_of(label)) or self._own_by_code(code, label)

    def _own_by_code(self, code: str, label: str) -> str:
        """A source's label, unless a concept of ours has one of that label's synonyms as its name."""
        codes = tables.compiled_codes(key_of(label), common_words=True) or (code,)
        own = next((self._named_by_code[code] for code in codes if code in self._named_by_code), None)
        return own or readable(tables.compiled_concept(codes[0])[0])

    @cached_property
    def _named_by_code(self) -> dict[str, str]:
        problems = [concept for concept, entry in self._entries.items() if entry.type == "problem"]
        return {code: concept for concept in reversed(problems) for code in tables.compiled_codes(key_of(concept))}

    def _make_term(self, concept: str) -> Term:
        if concept in self._user_terms:
            return self._user_terms[concept]
        if entry := self._entries.get(concept):
            flags = ("chronic" in entry.flags, "routine" in entry.flags, "vague" in entry.flags)
            return Term(concept, entry.type, own_codes(entry), *flags, source="own")
        codes = tables.compiled_codes(key_of(concept), common_words=True)
        source, type = SOURCES[codes[0].partition(":")[0]]
        wider = [self._entries[name] for name in self._find_broader(concept) if name in self._entries]
        # Most of MONDO is lasting disease, so a disease is taken to be unless the nearest concept of ours is not.
        telling = [entry for entry in wider if "vague" not in entry.flags or entry.concept == "infection"]
        chronic = "chronic" in telling[0].flags if telling else source == "mondo"
        return Term(concept, type, codes, chronic and not concept.startswith("acute"), source=source)

    def _abbreviation(self, word: str) -> str | None:
        short = word if word in self._senses else word.removesuffix("s")
        is_users = self._concepts.get(fold(word)) in self._user_terms
        return short if short in self._senses and not is_users else None

    def _sense(self, short: str, type: EventType | None, context: str) -> Term | None:
        """The sense of the right type with most context words. A sense without a concept says it is no event."""
        best, best_score = None, (False, 0, False)
        for sense in self._senses[short]:
            term = self._term(sense.concept) if sense.concept else None
            cues = sum(f" {key_of(cue)} " in context for cue in sense.context)
            score = (term is not None and term.type == type, cues, not sense.context)
            if score > best_score:
                best, best_score = term, score
        return best

    def _find_variant(self, text: str) -> Term | str:
        """A term, or an abbreviation whose sense is yet to be chosen."""
        whole = [token for token in tokens_of(text) if fold(token)]
        if len(whole) > MOST_TOKENS:
            return self._step(key_of(text))[0] or Term(normal_form(whole))
        forms = [whole, *filter(None, map(trimmed, without_modifiers(plain_tokens(text))))]
        for spell in (fold, mend):
            for tokens in forms:
                if len(tokens) == 1 and (short := self._abbreviation(tokens[0])):
                    return short
                if concept := self._reordered([spell(token) for token in tokens]):
                    return self._term(concept)
        if len(forms[-1]) == 1 and forms[-1][0].upper() in self._senses:
            return forms[-1][0].upper()
        concept = normal_form(forms[-1]) or text.strip()
        head = self._head(concept)
        return Term(concept, chronic=head is not None and head.chronic)

    def _reordered(self, words: list[str]) -> str | None:
        key = " ".join(words)
        return (
            self._concept_of(key)
            or self._concepts_by_bag.get(bag_of(key))
            or self._concept_of(" ".join(head_last(words)))
            or self._concept_of("".join(words))
        )

    @cached_property
    def _concepts_by_bag(self) -> dict[str, str]:
        return {bag: concept for key, concept in reversed(self._concepts.items()) if (bag := bag_of(key))}

    def _head(self, concept: str) -> Term | None:
        """The term that an unknown phrase ends with: a splenic flexure mass is a mass."""
        tokens = tokens_of(concept)
        matches = self.match(tokens)
        if matches and matches[-1][1] == len(tokens):
            return matches[-1][2]
        # Tests and operations are also named head first: "MRI sacrum".
        return next((term for start, _, term in matches if start == 0 and term.type in ("test", "procedure")), None)

    def _find_broader(self, concept: str) -> tuple[str, ...]:
        """All wider concepts, nearest first."""
        found = [concept]
        for narrower in found:
            found += [parent for parent in dict.fromkeys(self._parents(narrower)) if parent not in found]
        return tuple(found[1:])

    def _parents(self, concept: str) -> list[str]:
        if concept in self._entries:
            return self._entries[concept].parents
        codes = list(tables.compiled_codes(key_of(concept)))
        if not codes:
            head = self._head(concept)
            return [head.concept] if head else []
        parents = []
        above = [parent for code in codes for parent in tables.compiled_concept(code)[1]]
        for code in above:
            label, higher = tables.compiled_concept(code)
            if self._concept_of(key_of(label)):
                parents.append(self._concept_of_code(code))
            else:
                above += [parent for parent in higher if parent not in above]
        return parents

    def _add(self, user_terms: Sequence[UserTerm]) -> None:
        """Rows with one code are one concept: the one that they name, else one we know, else their first term."""
        by_code: dict[str, list[UserTerm]] = {}
        for row in user_terms:
            by_code.setdefault(row.code, []).append(row)
        for code, rows in by_code.items():
            names = [row.concept for row in rows if row.concept] or [row.term for row in rows]
            for row in rows:
                choices = [row.concept] if row.concept else names
                known = next(filter(None, (self._concept_of(key_of(name)) for name in choices[:MOST_TOKENS])), None)
                term = self._make_term(known) if known else Term(readable(choices[0]))
                codes = tuple(dict.fromkeys((*term.codes, code)))
                self._user_terms[term.concept] = replace(term, type=row.type or term.type, codes=codes, source="user")
                self._concepts[key_of(row.term)] = self._concepts[key_of(term.concept)] = term.concept


def own_codes(entry: tables.Entry) -> tuple[str, ...]:
    """The codes filed under the concept's name, else those whose label is one of its synonyms."""
    for name in (entry.concept, *entry.synonyms):
        codes = tables.compiled_codes(key_of(name), common_words=True)
        codes = tuple(code for code in codes if SOURCES[code.partition(":")[0]][1] == entry.type)
        if codes and (name == entry.concept or key_of(tables.compiled_concept(codes[0])[0]) == key_of(name)):
            return codes
    return ()


def context_of(tokens: Sequence[str]) -> str:
    return f" {' '.join(filter(None, map(fold, tokens)))} "


def normal_form(tokens: list[str]) -> str:
    """Unknown words as a concept: lower case, head last, singular where dropping an `s` makes it so."""
    words = [token if token.isupper() and len(token) < 6 else token.lower() for token in tokens]
    words = [
        word
        for word in (head_last(words) if len(words) <= MOST_TOKENS else words)
        if word.isalnum() or word[0].isdigit()
    ]
    if words and words[-1].endswith("s") and not words[-1].endswith(("ies", "oses", "sses", "ches", "xes", "ases")):
        words[-1] = words[-1][:-1] if fold(words[-1]) == fold(words[-1][:-1]) else words[-1]
    return " ".join(words)
