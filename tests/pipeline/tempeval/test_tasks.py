from clinseq.pipeline.corpora.labels import GoldMention, GoldNote, GoldPatient
from clinseq.pipeline.tempeval.features import extended_features, paper_features
from clinseq.pipeline.tempeval.tasks import examples, sentences_of
from clinseq.pipeline.tempeval.tokens import blanked


def patient(text, marks=(), exhaustive=True):
    mentions = [
        GoldMention("a.txt", text.index(words), text.index(words) + len(words), kind, modality=modality)
        for words, kind, modality in marks
    ]
    return GoldPatient("p", [GoldNote("a.txt", text)], mentions, exhaustive=exhaustive)


def test_punctuation_is_blanked_and_offsets_are_kept():
    [wording] = sentences_of(patient("PMH: cough x5days, chest x-ray (CXR)."))["a.txt"]
    tokens = blanked(wording)
    assert [token.word for token in tokens] == ["PMH", "cough", "x", "5", "days", "chest", "x", "ray", "CXR"]
    assert [wording.sentence.tokens[token.place][0] for token in tokens] == [0, 5, 11, 12, 13, 19, 25, 27, 32]
    assert [token.after for token in tokens] == [":_", "_", "", "", ",_", "_", "-", "_(", ")."]
    assert {token.section for token in tokens} == {"past_history"}


def test_the_papers_features():
    [wording] = sentences_of(patient("The Tumors grew."))["a.txt"]
    assert {
        "word=Tumors",
        "lower=tumors",
        "lemma=tumor",
        "pos=NNS",
        "chunk=I-NP NNS",
        "type=title",
        "section=none",
        "bigram<the tumors",
        "bigram>tumors grew",
    } <= set(paper_features(blanked(wording))[1])


def test_no_feature_of_the_span_task_depends_on_the_labels():
    text = "She had chest pain."
    [marked] = examples([patient(text, [("chest pain", "problem", "actual")])])["spans"]
    [unmarked] = examples([patient(text)])["spans"]
    assert marked.labels == ["O", "O", "B-event", "I-event"]
    assert extended_features(marked.tokens) == extended_features(unmarked.tokens)


def test_words_take_the_modality_of_the_span_that_they_lead_up_to():
    marks = [("aspirin", "medication", "actual"), ("chest pain", "problem", "hypothetical")]
    found = examples([patient("Took aspirin; return if chest pain recurs.", marks)])
    [example] = found["modality"]
    assert example.labels == ["actual"] * 2 + ["hypothetical"] * 5
    assert example.heads == [1, 5]
    assert [each.labels for each in found["type"]] == [["medication"], ["problem", "problem"]]


def test_partly_marked_notes_teach_modality_but_not_spans():
    found = examples([patient("Possible sepsis and cough.", [("sepsis", None, "hedged")], exhaustive=False)])
    assert {task: len(taught) for task, taught in found.items()} == {"spans": 0, "modality": 1, "type": 0}
