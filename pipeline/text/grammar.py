"""Parts of speech, lemmas and chunks, from tables learned on a treebank."""

import gzip
from collections.abc import Sequence
from functools import cache

import msgspec

from clinseq.pipeline.lexicons import CONFIGS
from clinseq.pipeline.memo import memo

GRAMMAR_FILE = CONFIGS / "vocabulary" / "grammar.json.gz"
SUFFIX_LENGTHS = (4, 3, 2)
_NOUN_PHRASE = ("NN", "JJ", "DT", "CD", "PRP", "FW")


class Grammar(msgspec.Struct, frozen=True):
    """The commonest tag of each word and of each suffix, and the lemmas that differ from their words."""

    word_tags: dict[str, str]
    suffix_tags: dict[str, str]
    lemmas: dict[str, str]


@cache
def _grammar() -> Grammar:
    return msgspec.json.decode(gzip.decompress(GRAMMAR_FILE.read_bytes()), type=Grammar)


@memo(10_000)
def part_of_speech(word: str) -> str:
    grammar, lower = _grammar(), word.lower()
    if lower in grammar.word_tags:
        return grammar.word_tags[lower]
    if not word.isalpha():
        return "CD" if word[0].isdigit() else "SYM"
    suffixes = (lower[-length:] for length in SUFFIX_LENGTHS if len(lower) > length + 1)
    return next((grammar.suffix_tags[suffix] for suffix in suffixes if suffix in grammar.suffix_tags), "NN")


def lemma(word: str) -> str:
    lower = word.lower()
    return _grammar().lemmas.get(lower, lower)


def chunks(tags: Sequence[str]) -> list[str]:
    """B/I/O labels of the noun and verb phrases."""
    labels, previous = [], "O"
    for tag in tags:
        kind = "NP" if tag.startswith(_NOUN_PHRASE) else "VP" if tag.startswith(("VB", "MD")) else "O"
        labels.append("O" if kind == "O" else f"{'I' if kind == previous and tag != 'DT' else 'B'}-{kind}")
        previous = kind
    return labels
