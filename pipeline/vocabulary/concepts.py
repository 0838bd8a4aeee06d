"""The concepts of all sources, as one hierarchy.

A user's table wins over our lexicons, and those win over MONDO, HPO and DrugBank.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.records import EventType
from clinseq.pipeline.vocabulary import tables
from clinseq.pipeline.vocabulary.spelling import key_of, readable
from clinseq.pipeline.vocabulary.user_tables import UserTerm
from clinseq.pipeline.vocabulary.variants import bag_of, unqualified

SOURCES: dict[str, tuple[str, EventType]] = {
    "MONDO": ("mondo", "problem"),
    "HP": ("hpo", "problem"),
    "DrugBank": ("drug", "medication"),
}
# MONDO's "infectious disease" is too wide for the index, but is worth a query.
STANDS_FOR = {"MONDO:0005550": "infection"}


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


class Concepts:
    def __init__(self, user_terms: Sequence[UserTerm]) -> None:
        self._entries = tables.read_entries()
        self._by_key = {
            key_of(name): concept for concept, entry in self._entries.items() for name in (concept, *entry.synonyms)
        }
        self._by_bag = {bag: concept for key, concept in reversed(self._by_key.items()) if (bag := bag_of(key))}
        self._user_terms: dict[str, Term] = {}
        self._add(user_terms)
        self.user_keys = frozenset(key_of(row.term) for row in user_terms)
        self._keys = sorted(self._by_key)

    def named(self, key: str) -> str | None:
        if key in self._by_key:
            return self._by_key[key]
        codes = () if key.startswith("*") else tables.compiled_codes(key)
        return (self._own(key) or self._of_code(codes[0])) if codes else None

    def in_any_order(self, key: str) -> str | None:
        return self._by_bag.get(bag_of(key))

    def longer_keys(self, key: str) -> Sequence[str]:
        """The keys that go on from this one, sorted. Those of the index are followed by their codes."""
        own, compiled = (
            tables.all_with_prefix(keys, f"{key} ") for keys in (self._keys, tables.compiled_lines("index"))
        )
        return tuple(sorted(own + compiled) if own else compiled)

    def term(self, concept: str) -> Term:
        """`concept` is one that `named` gave."""
        if concept in self._user_terms:
            return self._user_terms[concept]
        if entry := self._entries.get(concept):
            flags = ("chronic" in entry.flags, "routine" in entry.flags, "vague" in entry.flags)
            return Term(concept, entry.type, own_codes(entry), *flags, source="own")
        codes = tables.compiled_codes(key_of(concept), common_words=True)
        source, type = SOURCES[codes[0].partition(":")[0]]
        # Most of MONDO is lasting disease, so a disease is taken to last unless the nearest concept of ours does not.
        wider = [self._entries[name] for name in self.broader(concept) if name in self._entries]
        telling = [entry for entry in wider if "vague" not in entry.flags or entry.concept in ("infection", "injury")]
        chronic = "chronic" in telling[0].flags if telling else source == "mondo"
        return Term(concept, type, codes, chronic and not concept.startswith("acute"), source=source)

    def broader(self, concept: str) -> tuple[str, ...]:
        found = [concept]
        for narrower in found:
            found += [parent for parent in dict.fromkeys(self._parents(narrower)) if parent not in found]
        return tuple(found[1:])

    def _parents(self, concept: str) -> list[str]:
        """A source's classes that no note would name are not in the index, and are passed over."""
        if concept in self._entries:
            return self._entries[concept].parents
        codes = tables.compiled_codes(key_of(concept), common_words=True)
        above = [parent for code in codes for parent in tables.compiled_concept(code)[1]]
        parents = []
        for code in above:
            label, higher = tables.compiled_concept(code)
            parent = self.named(key_of(label)) or STANDS_FOR.get(code)
            if parent and parent != "illness":
                parents.append(parent)
            else:
                above += [code for code in higher if code not in above]
        return parents

    def _own(self, key: str) -> str | None:
        """Ours for a source's name, so that its "acute pancreatitis" meets our "pancreatitis"."""
        if key in self._by_key:
            return self._by_key[key]
        # Only problems: "increased creatinine" is not the test, nor "fusion of joint" the operation.
        entry = self._entries.get(self.in_any_order(key) or self._by_key.get(unqualified(key), ""))
        return entry.concept if entry and entry.type == "problem" else None

    def _of_code(self, code: str) -> str:
        """Ours if we know its label. Else the label, MONDO's where HPO shares it."""
        key = key_of(tables.compiled_concept(code)[0])
        first = tables.compiled_codes(key, common_words=True)[0]
        return self._own(key) or readable(tables.compiled_concept(first)[0])

    def _add(self, user_terms: Sequence[UserTerm]) -> None:
        """Rows with one code are one concept: the one that they name, else one we know, else their first term."""
        by_code: dict[str, list[UserTerm]] = {}
        for row in user_terms:
            by_code.setdefault(row.code, []).append(row)
        for code, rows in by_code.items():
            shared = self._known([row.concept for row in rows if row.concept] or [row.term for row in rows])
            for row in rows:
                term = self._known([row.concept]) if row.concept else shared
                term = self._user_terms.get(term.concept, term)
                codes = tuple(dict.fromkeys((*term.codes, code)))
                self._user_terms[term.concept] = replace(term, type=row.type or term.type, codes=codes, source="user")
                self._by_key[key_of(row.term)] = self._by_key[key_of(term.concept)] = term.concept

    def _known(self, names: list[str]) -> Term:
        concept = next(filter(None, (self.named(key_of(name)) for name in names)), None)
        return self.term(concept) if concept else Term(readable(names[0]))


def own_codes(entry: tables.Entry) -> tuple[str, ...]:
    """The codes that a source files under our name, if its label is a name of ours too.

    Agreement both ways is asked because synonyms, ours and theirs, can be a little wider or narrower.
    """
    # Acronyms are not in the index. Their first synonym spells them out.
    is_acronym = entry.concept[-1].isupper() and " " not in entry.concept and entry.synonyms
    key = key_of(entry.synonyms[0] if is_acronym else entry.concept)
    return tuple(
        code
        for code in tables.compiled_codes(key, common_words=True)
        if SOURCES[code.partition(":")[0]][1] == entry.type
        and key_of(tables.compiled_concept(code)[0]) in map(key_of, (entry.concept, *entry.synonyms))
    )
