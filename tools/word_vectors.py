"""Embeds single words with a sentence encoder, then reduces and clusters them."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer

ENCODER = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 64
GRAINS = (64, 256, 1024)
BATCH = 256


def load_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.enable_padding()
    return tokenizer


def english_words() -> set[str]:
    """The encoder's whole words, which are the commonest of general English."""
    return {word for word in load_tokenizer().get_vocab() if re.fullmatch("[a-z]+", word)}


def words_in(texts: Iterable[str], at_least: int = 1) -> set[str]:
    counts = Counter(word for text in texts for word in re.findall(r"[^\W\d_]+", text.lower()))
    return {word for word, count in counts.items() if count >= at_least and word.isascii()}


def corpus_words(data: Path) -> set[str]:
    with gzip.open(data / "craft" / "pos.tsv.gz", "rt", encoding="utf-8") as craft:
        words = words_in((line.partition("\t")[0] for line in craft), at_least=3)
    return words | words_in(path.read_text("utf-8") for path in (data / "maccrobat" / "train").glob("*.txt"))


def embed(words: list[str]) -> NDArray[np.float32]:
    tokenizer = load_tokenizer()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    encoder = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"), options)
    # Words with as many pieces go together, so that little of a batch is padding.
    order = np.argsort([len(tokenizer.encode(word).ids) for word in words], kind="stable")
    sums = []
    for start in range(0, len(words), BATCH):
        batch = tokenizer.encode_batch([words[row] for row in order[start : start + BATCH]])
        ids = np.array([pieces.ids for pieces in batch])
        mask = np.array([pieces.attention_mask for pieces in batch])
        states = encoder.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        sums.append((states * mask[:, :, None]).sum(axis=1))
    return np.asarray(normalize(np.concatenate(sums))[np.argsort(order)], np.float32)


def write_vectors(base: set[str], added: set[str], folder: Path) -> None:
    """Axes and clusters are fitted on `base` alone, so a lexicon can grow without renumbering a tagger's features."""
    words = sorted(base) + sorted(added - base)
    embedded = np.concatenate([embed(part) for part in (words[: len(base)], words[len(base) :]) if part])
    axes = PCA(DIMENSIONS, svd_solver="covariance_eigh").fit(embedded[: len(base)])
    vectors = normalize(axes.transform(embedded))
    clusters = [
        KMeans(grain, max_iter=30, random_state=0).fit(vectors[: len(base)]).predict(vectors) for grain in GRAINS
    ]
    (folder / "words.txt").write_text("\n".join(words) + "\n", "utf-8")
    np.save(
        folder / "vectors.npy", np.round(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    )
    np.save(folder / "clusters.npy", np.array(clusters, np.int16).T.copy())
