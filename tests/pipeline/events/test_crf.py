from itertools import pairwise, product
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.events.crf import CrfTagger, viterbi
from clinseq.pipeline.events.tagger import Tagged, to_labels, to_spans
from clinseq.pipeline.events.token_features import token_features
from clinseq.pipeline.training.lessons import prepare
from clinseq.pipeline.training.tagging import fit_crf, weights_of

EXAMPLES = Path(__file__).parents[3] / "examples" / "patients"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.integers(0, 10_000))
def test_viterbi_equals_brute_force(lengths, seed):
    random = np.random.default_rng(seed)
    emissions = random.standard_normal((sum(lengths), 3), np.float32)
    transitions = random.standard_normal((3, 3), np.float32)

    def best(rows):
        def total(path):
            return rows[range(len(path)), path].sum() + sum(transitions[step] for step in pairwise(path))

        return max(product(range(3), repeat=len(rows)), key=total)

    expected = [label for rows in np.split(emissions, np.cumsum(lengths)[:-1]) for label in best(rows)]
    assert viterbi(emissions, np.array(lengths), transitions).tolist() == expected


def test_the_decoder_gives_crfsuites_own_labels_on_unseen_notes(shipped_models):
    vocabulary = shipped_models.vocabulary
    taught, unseen = (prepare(patient, vocabulary) for patient in read_corpus(EXAMPLES).patients[:2])
    crf = fit_crf([taught], vocabulary, iterations=25)
    sentences = [wording for note in unseen.reading.wordings.values() for wording in note]
    expected = [to_spans(crf.predict_single(rows)) for rows in token_features(sentences, vocabulary)]
    assert sum(map(len, expected)) > 20
    assert CrfTagger(weights_of(crf), vocabulary).tag(sentences) == expected


def test_neighbouring_spans_stay_apart():
    spans = [Tagged(0, 2, "problem"), Tagged(2, 3, "problem"), Tagged(4, 5, "test")]
    assert to_labels(5, spans) == ["B-problem", "I-problem", "B-problem", "O", "B-test"]
    assert to_spans(to_labels(5, spans)) == spans
