"""Compile the tag and lemma tables from the CRAFT treebank: build_grammar.py POS.tsv.gz"""

import gzip
import sys
from pathlib import Path

import msgspec
from nltk import ConditionalFreqDist

from clinseq.pipeline.text.grammar import GRAMMAR_FILE, SUFFIX_LENGTHS, Grammar


def commonest(counts: ConditionalFreqDist, at_least: int) -> dict[str, str]:
    return {key: counts[key].max() for key in sorted(counts) if counts[key].N() >= at_least}


def main(treebank: Path) -> None:
    with gzip.open(treebank, "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines if line.count("\t") == 2]
    rows = [[word.lower(), lemma.lower(), tag] for word, lemma, tag in rows if word.isalpha() or len(word) == 1]
    word_tags = commonest(ConditionalFreqDist((word, tag) for word, _, tag in rows if not word.isdigit()), 2)
    # Each word counts once, since unknown words are more like rare words than like common ones.
    suffixes = ConditionalFreqDist(
        (word[-length:], tag) for word, tag in word_tags.items() for length in SUFFIX_LENGTHS if len(word) > length + 1
    )
    lemmas = commonest(ConditionalFreqDist((word, lemma) for word, lemma, _ in rows), 1)
    grammar = Grammar(word_tags, commonest(suffixes, 5), {word: to for word, to in lemmas.items() if word != to})
    GRAMMAR_FILE.write_bytes(gzip.compress(msgspec.json.encode(grammar), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
