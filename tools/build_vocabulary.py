"""Compiles configs/vocabulary/. Run it through `make vocabulary`; docs/vocabulary.md names the sources."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import click
from ontologies import Record, read_drugs, read_hpo, read_mondo
from word_vectors import corpus_words, english_words, words_in, write_vectors

from clinseq.pipeline.vocabulary.anatomy import is_anatomy
from clinseq.pipeline.vocabulary.spelling import key_of
from clinseq.pipeline.vocabulary.tables import everyday_words

CONFIGS = Path(__file__).parent.parent / "configs"
LONGEST_NAME = 6
# A class with more kinds than this ("nervous system disorder") says nothing of a patient.
MOST_KINDS = 700
NOT_IN_NOTES = re.compile(
    r"[^\w '’/-]|^abnormal|^disease of|^disorder of|morphology|physiology|susceptib|caused by|mutation|\bor\b"
    r"|\bnos\b|unspecified|^other |^rare |^obsolete|disease or|-related|\bdiseases\b|\bdisorders\b"
    r"|^(?:the|a|an|of|in|on|to|with|and|no|not|at|as|by|for|he|her|his|was|had|is|has|\d+) ",
    re.I,
)
# The stems of international nonproprietary names.
DRUG_STEM = re.compile(
    r"^(cef|ceph|sulfa)|(mab|nib|parib|ciclib|lisib|zomib|degib|cept|leucel|vir|navir|mycin|micin|cillin|cycline|oxacin"
    r"|penem|azole|fungin|olol|pril|sartan|dipine|statin|fibrate|parin|xaban|gatran|grel|gliptin|gliflozin|glitazone"
    r"|tide|azepam|azolam|barbital|caine|curium|curonium|triptan|setron|tidine|profen|fenac|coxib|oxicam|asone|olone"
    r"|onide|terol|lukast|dronate|platin|taxel|rubicin|tecan|abine|mustine|limus|lutamide|relin|relix|azine|pramine"
    r"|triptyline|oxetine|peridol|pride|apine|thiazide|semide|vaptan|entan|afil|prost|poetin|grastim|racetam|quine)$"
)


def is_usable(name: str, is_label: bool, common: set[str]) -> bool:
    """Leaves out what no note would say, obscure acronyms, and names that are also common words."""
    words = key_of(name).split()
    if NOT_IN_NOTES.search(name) or not 0 < len(words) <= LONGEST_NAME:
        return False
    if len(words) == 1:
        return words[0] not in common and len(name) > 4 and name[1:].islower()
    long_words = [word for word in re.findall(r"[^\W\d_]+", name) if len(word) > 3 and word[1:].islower()]
    is_obscure = any(re.search(r"[A-Z]{2}", word) or word.isdigit() for word in name.split()) and len(long_words) < 2
    return bool(long_words) and (is_label or not is_obscure)


def misleads(synonym: str, label: str, common: set[str]) -> bool:
    """Whether a synonym is everyday speech ("Hers disease", "short arm") or a label cut short ("hard palate")."""
    words, label_words = key_of(synonym).split(), key_of(label).split()
    is_cut_short = words == label_words[:-1] and label_words[-1] not in (key_of("disease"), "syndrome", "disorder")
    is_everyday = len(words) == 2 and common.issuperset(words) and not set(words) & set(label_words[:-1])
    return is_anatomy(synonym) or is_cut_short or is_everyday


def ancestors_of(records: list[Record]) -> dict[str, frozenset[str]]:
    parents = {record.code: record.parents for record in records}
    found: dict[str, frozenset[str]] = {}

    def visit(code: str) -> frozenset[str]:
        if code not in found:
            found[code] = frozenset(parents.get(code, ())).union(*map(visit, parents.get(code, ())))
        return found[code]

    return {code: visit(code) for code in parents}


def build_index(records: list[Record], common: set[str]) -> dict[str, list[str]]:
    """Key to codes. A label beats a synonym, and a synonym of two concepts in one source is dropped."""
    kinds = Counter(code for ancestors in ancestors_of(records).values() for code in ancestors)
    labels, synonyms = defaultdict(list), defaultdict(list)
    for record in records:
        if kinds[record.code] > MOST_KINDS:
            continue
        if not (is_usable(record.label, True, common) or key_of(record.label) in common):
            continue
        labels[key_of(record.label)].append(record.code)
        for key in {
            key_of(name)
            for name in record.synonyms
            if is_usable(name, False, common) and not misleads(name, record.label, common)
        }:
            synonyms[key].append(record.code)
    unambiguous = {
        key: codes[:1] for key, codes in synonyms.items() if len({code.split(":")[0] for code in codes}) == len(codes)
    }
    return unambiguous | labels


def write_table(path: Path, rows: Iterable[tuple[str, ...]]) -> None:
    path.write_bytes(gzip.compress("\n".join(sorted(map("\t".join, rows))).encode(), mtime=0))


def write_terms(records: list[Record], common: set[str], folder: Path) -> None:
    """A common word that is a label stays in the index, marked, to lend its code to a lexicon's concept."""
    index = build_index(records, common)
    ancestors = ancestors_of(records)
    indexed = {code for codes in index.values() for code in codes}
    needed = indexed.union(*(ancestors[code] for code in indexed))
    write_table(
        folder / "index.tsv.gz", (("*" * (key in common) + key, " ".join(codes)) for key, codes in index.items())
    )
    write_table(
        folder / "concepts.tsv.gz",
        ((record.code, record.label, " ".join(record.parents)) for record in records if record.code in needed),
    )


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Holds craft/, maccrobat/.")
def main(data: Path | None) -> None:
    """Compile the terms and, if --data is given, the word vectors."""
    folder = CONFIGS / "vocabulary"
    english = english_words()
    problems = read_mondo() + read_hpo()
    substances, prescribed = read_drugs()
    drugs = [drug for drug in substances if drug.code in prescribed or DRUG_STEM.search(drug.label)]
    write_terms(problems + drugs, set(map(key_of, english.union(everyday_words()))), folder)
    if data:
        base = english | corpus_words(data) | words_in((problem.label for problem in problems), at_least=3)
        base |= words_in(drug.label for drug in substances if drug.code in prescribed)
        lexicons = [*CONFIGS.glob("lexicons/terms_*.tsv"), CONFIGS / "lexicons" / "body_sites.tsv"]
        write_vectors(base, words_in(path.read_text("utf-8") for path in lexicons), folder)


if __name__ == "__main__":
    main()
