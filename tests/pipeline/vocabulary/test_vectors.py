import numpy as np
import pytest

from clinseq.pipeline.vocabulary.vectors import load_vectors

vectors = load_vectors()


def test_a_word_has_a_cluster_at_each_grain():
    clusters = vectors.clusters("Pneumonia")
    assert clusters == vectors.clusters("pneumonia")
    assert all(0 <= cluster < grain for cluster, grain in zip(clusters, (64, 256, 1024), strict=True))
    assert vectors.clusters("zzqqx") == ()


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [("renal failure", "kidney injury", "ankle sprain"), ("tumour", "neoplasm", "Tuesday"), ("MRI", "scan", "cough")],
)
def test_related_phrases_are_nearer(text, near, far):
    assert vectors.phrase(text) @ vectors.phrase(near) > vectors.phrase(text) @ vectors.phrase(far)


def test_a_phrase_has_unit_length_or_none():
    known, unknown = vectors.phrase("pain in the zzqqx knee"), vectors.phrase("zzqqx 12")
    assert (known.dtype, known.shape, unknown.dtype, unknown.shape) == (np.float32, (64,), np.float32, (64,))
    assert np.linalg.norm(known) == pytest.approx(1)
    assert not unknown.any()
