"""Any of the paper's four systems as a `Tagger`, and its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast, get_args

import msgspec

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.events.tagger import Tagged, to_spans
from clinseq.pipeline.jsonl import read_bytes, write_atomically
from clinseq.pipeline.records import EventType, Modality
from clinseq.pipeline.tempeval.chain import Chain, hmm_features, load_chain
from clinseq.pipeline.tempeval.features import extended_features, paper_features
from clinseq.pipeline.tempeval.tasks import Example, Task, modality_example, type_example
from clinseq.pipeline.tempeval.tokens import Token, blanked, with_punctuation, without_punctuation
from clinseq.pipeline.text.words import Wording

System = Literal["crf", "hmm", "evolution", "climbing"]
Features = Literal["paper", "extended", "word"]
INDEX_FILE = "paper_tagger.json"


class _Index(msgspec.Struct, frozen=True):
    system: System
    features: Features
    spans: tuple[Literal["O", "B-event", "I-event"], ...]
    modality: tuple[Modality, ...]
    type: tuple[EventType, ...]


@dataclass(frozen=True)
class PaperTagger:
    system: System
    features: Features
    chains: Mapping[Task, Chain]

    def tag(self, sentences: Sequence[Wording]) -> list[list[Tagged]]:
        tokens = [blanked(wording) for wording in sentences]
        labels = iter(self._decode("spans", [words for words in tokens if words]))
        spans = [to_spans(next(labels)) if words else [] for words in tokens]
        named = [type_example(words, span) for words, own in zip(tokens, spans, strict=True) for span in own]
        types = iter(self._head_labels("type", named))
        return [
            [with_punctuation(words, span._replace(label=next(types))) for span in own]
            for words, own in zip(tokens, spans, strict=True)
        ]

    def modalities(self, sentences: Sequence[Wording], spans: Sequence[Sequence[Tagged]]) -> list[list[Modality]]:
        """The modality of each span of each sentence, whoever found it. One that is all punctuation is actual."""
        tokens = [blanked(wording) for wording in sentences]
        ranges = [[without_punctuation(words, span) for span in own] for words, own in zip(tokens, spans, strict=True)]
        worded = [[span for span in own if span.first < span.last] for own in ranges]
        asked = [modality_example(words, own) for words, own in zip(tokens, worded, strict=True) if own]
        labels = iter(cast(list[Modality], self._head_labels("modality", asked)))
        return [[next(labels) if span.first < span.last else "actual" for span in own] for own in ranges]

    def save(self, folder: Path) -> None:
        for task, chain in self.chains.items():
            chain.weights.save(_weights_file(folder, task))
        labels: dict[str, tuple[str, ...]] = {task: chain.labels for task, chain in self.chains.items()}
        index = msgspec.convert({"system": self.system, "features": self.features, **labels}, _Index)
        write_atomically(folder / INDEX_FILE, msgspec.json.encode(index) + b"\n")

    def _head_labels(self, task: Task, asked: Sequence[Example]) -> list[str]:
        decoded = self._decode(task, [example.tokens for example in asked])
        return [labels[head] for example, labels in zip(asked, decoded, strict=True) for head in example.heads]

    def _decode(self, task: Task, sequences: Sequence[Sequence[Token]]) -> list[list[str]]:
        chain = self.chains[task]
        if self.features == "word":
            return chain.decode([hmm_features(tokens, chain) for tokens in sequences])
        describe = extended_features if self.features == "extended" else paper_features
        return chain.decode([describe(tokens) for tokens in sequences])


def load_paper_tagger(folder: Path) -> PaperTagger | None:
    """None if the folder holds no such tagger."""
    path = folder / INDEX_FILE
    if not path.exists():
        return None
    try:
        index = msgspec.json.decode(read_bytes(path), type=_Index)
    except (msgspec.DecodeError, UnicodeError):
        raise InputError(f"{path}: not a clinseq model, or a damaged one") from None
    chains = {task: load_chain(_weights_file(folder, task), getattr(index, task)) for task in get_args(Task)}
    return PaperTagger(index.system, index.features, chains)


def _weights_file(folder: Path, task: Task) -> Path:
    return folder / f"paper_{task}.npz"
