"""The lexicons are edited as text, and the compiled index must keep up with `spelling`."""

from collections import Counter
from typing import get_args

from clinseq.pipeline.records import EventType
from clinseq.pipeline.vocabulary import tables
from clinseq.pipeline.vocabulary.concepts import Concepts
from clinseq.pipeline.vocabulary.spelling import key_of
from clinseq.pipeline.vocabulary.terms import load_vocabulary

entries = tables.read_entries()


def test_a_name_has_one_meaning():
    rows = [row for type in get_args(EventType) for row in tables.lexicon_rows(f"terms_{type}.tsv")]
    keys = Counter(key_of(name) for concept, synonyms, *_ in rows for name in (concept, *tables.listed(synonyms)))
    assert [key for key, count in keys.items() if count > 1] == []
    assert [short for short in tables.read_abbreviations() if key_of(short) in keys] == []


def test_parents_senses_and_flags_exist():
    named = {parent for entry in entries.values() for parent in entry.parents}
    named |= {sense.concept for senses in tables.read_abbreviations().values() for sense in senses if sense.concept}
    assert named - set(entries) == set()
    assert {flag for entry in entries.values() for flag in tables.listed(entry.flags)} == {
        "chronic",
        "routine",
        "vague",
    }


def test_no_concept_is_wider_than_itself():
    broader = load_vocabulary().broader
    assert [name for name, entry in entries.items() if any(name in broader(parent) for parent in entry.parents)] == []


def test_every_name_finds_its_concept():
    lookup = load_vocabulary().lookup
    names = [(name, concept) for concept, entry in entries.items() for name in (concept, *entry.synonyms)]
    assert [name for name, concept in names if lookup(name).concept != concept] == []


def test_the_index_is_sorted_and_holds_the_label_of_every_code():
    index = tables.compiled_lines("index")
    assert index == sorted(index)
    codes = {code for line in index for code in line.partition("\t")[2].split()}
    keys = {code: key_of(tables.compiled_concept(code)[0]) for code in codes}
    assert [code for code, key in keys.items() if code not in tables.compiled_codes(key, common_words=True)] == []


def test_compiled_keys_give_terms():
    concepts = Concepts([])
    keys = [line.partition("\t")[0] for line in tables.compiled_lines("index")[::40] if line[0] != "*"]
    assert {concepts.term(concepts.named(key)).source for key in keys} == {"own", "mondo", "hpo", "drug"}
