"""Reads the lexicons that we wrote, and the tables compiled from MONDO, HPO and DrugBank."""

import gzip
import sys
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import get_args

from msgspec import Struct

from clinseq.pipeline.records import EventType
from clinseq.pipeline.vocabulary.spelling import key_of

CONFIGS = files("clinseq.configs")


class Entry(Struct, frozen=True):
    """A concept of our own lexicons."""

    concept: str
    type: EventType
    synonyms: list[str]
    parents: list[str]
    flags: str


class Sense(Struct, frozen=True):
    """What an abbreviation means near any of the keys in `context`. A sense without context is its default."""

    concept: str
    context: list[str]


def lexicon_rows(name: str) -> list[list[str]]:
    """The cells of a file in configs/lexicons/, without its header and comments."""
    header, *lines = (CONFIGS / "lexicons" / name).read_text("utf-8").splitlines()
    width = header.count("\t") + 1
    return [(line + "\t" * width).split("\t")[:width] for line in lines if line and line[0] != "#"]


def listed(cell: str) -> list[str]:
    return cell.split("|") if cell else []


@cache
def read_entries() -> dict[str, Entry]:
    return {
        concept: Entry(concept, type, listed(synonyms), listed(parents), flags)
        for type in get_args(EventType)
        for concept, synonyms, parents, flags in lexicon_rows(f"terms_{type}.tsv")
    }


def read_kindred() -> list[tuple[EventType, list[str]]]:
    """Lists of names that notes often use for one and the same event, though they are no synonyms."""
    return [
        (type, listed(names))
        for type in get_args(EventType)
        for of_type, names in lexicon_rows("kindred.tsv")
        if of_type == type
    ]


@cache
def read_abbreviations() -> dict[str, list[Sense]]:
    senses: dict[str, list[Sense]] = {}
    for short, concept, context in lexicon_rows("terms_abbreviations.tsv"):
        senses.setdefault(short, []).append(Sense(concept, [f" {key_of(cue)} " for cue in listed(context)]))
    return senses


@cache
def compiled_lines(name: str) -> list[str]:
    """Sorted lines, which are searched as they are: parsing them all would slow every start."""
    return gzip.decompress((CONFIGS / "vocabulary" / f"{name}.tsv.gz").read_bytes()).decode().split("\n")


def first_with_prefix(lines: Sequence[str], prefix: str) -> str | None:
    row = bisect_left(lines, prefix)
    return lines[row] if row < len(lines) and lines[row].startswith(prefix) else None


def all_with_prefix(lines: list[str], prefix: str) -> list[str]:
    first = bisect_left(lines, prefix)
    if first == len(lines) or not lines[first].startswith(prefix):
        return []
    return lines[first : bisect_left(lines, prefix + chr(sys.maxunicode), first)]


def compiled_codes(key: str, common_words: bool = False) -> tuple[str, ...]:
    """The codes of the concept that a key names. The index marks keys that are common words with a star."""
    index = compiled_lines("index")
    line = first_with_prefix(index, f"{key}\t") or (common_words and first_with_prefix(index, f"*{key}\t"))
    return tuple(line.partition("\t")[2].split()) if line else ()


def compiled_concept(code: str) -> tuple[str, list[str]]:
    """The label and the parents' codes."""
    _, label, parents = (first_with_prefix(compiled_lines("concepts"), f"{code}\t") or "\t\t").split("\t")
    return label, parents.split()


def everyday_words() -> list[str]:
    return [word for (words,) in lexicon_rows("terms_everyday.tsv") for word in listed(words)]


@cache
def embedded_words() -> list[str]:
    return (CONFIGS / "vocabulary" / "words.txt").read_text("utf-8").split()
