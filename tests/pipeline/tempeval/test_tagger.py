import anafora
import anafora.evaluate
import pytest
from msgspec.structs import replace

from clinseq.pipeline.corpora.labels import GoldMention, GoldNote, GoldPatient
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.events.tagger import Tagged
from clinseq.pipeline.exports.anafora import temporal_xml
from clinseq.pipeline.records import Mention, Span, mention_id
from clinseq.pipeline.tempeval.measuring import score_modality, score_spans, tagged_modalities
from clinseq.pipeline.tempeval.scoring import Counts, macro_f1, modality_counts, pooled
from clinseq.pipeline.tempeval.tagger import load_paper_tagger
from clinseq.pipeline.tempeval.tasks import sentences_of
from clinseq.pipeline.tempeval.training import fit_paper_tagger, train_paper_tagger
from clinseq.pipeline.tempeval.tuning import Search

SENTENCES = [
    ("She takes ", "aspirin", "medication", "actual"),
    ("Return if ", "chest pain", "problem", "hypothetical"),
    ("She had ", "chest pain", "problem", "actual"),
    ("This is possible ", "sepsis", "problem", "hedged"),
    ("She had an ", "x-ray", "test", "actual"),
]


def small(labelled=True):
    notes, mentions = [], []
    for number, (before, words, kind, modality) in enumerate(SENTENCES * 7):
        notes.append(GoldNote(f"{number}.txt", f"{before}{words} today."))
        mention = GoldMention(notes[-1].id, len(before), len(before + words))
        mentions.append(replace(mention, type=kind, modality=modality) if labelled else mention)
    return GoldPatient("p", notes, mentions)


def read(text):
    return sentences_of(GoldPatient("new", [GoldNote("new.txt", text)], []))["new.txt"]


@pytest.mark.parametrize("system", ["crf", "hmm", "evolution", "climbing"])
def test_each_system_is_stored_and_finds_spans_types_and_modalities(system, tmp_path):
    train_paper_tagger(system, [small()], tmp_path, seed=0)
    tagger = load_paper_tagger(tmp_path)
    sentences = read("She had an x-ray today.\n\n***\n\nReturn if chest pain today.")
    spans = tagger.tag(sentences)
    assert spans == [[Tagged(3, 6, "test")], [], [Tagged(2, 4, "problem")]]
    assert tagger.modalities(sentences, spans) == [["actual"], [], ["hypothetical"]]
    assert tagger.tag([]) == []


def test_a_corpus_without_types_or_modalities_gives_actual_problems(tmp_path):
    train_paper_tagger("crf", [small(labelled=False)], tmp_path, seed=0)
    tagger, sentences = load_paper_tagger(tmp_path), read("She takes aspirin today.")
    assert tagger.tag(sentences) == [[Tagged(2, 3, "problem")]]
    assert tagger.modalities(sentences, [[Tagged(4, 5, "problem"), Tagged(2, 3, "problem")]]) == [["actual"] * 2]


@pytest.mark.parametrize("system", ["crf", "evolution"])
def test_the_same_seed_gives_the_same_bytes(system, tmp_path):
    for name in "ab":
        fit_paper_tagger(system, [small()], 3, search=Search(members=8, generations=3)).save(made(tmp_path / name))
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in "ab")
    assert len(first) == 4
    assert first == second


def made(folder):
    folder.mkdir()
    return folder


def test_partly_marked_notes_cannot_train_a_tagger(tmp_path):
    with pytest.raises(UsageError, match="every mention is marked"):
        train_paper_tagger("hmm", [replace(small(), exhaustive=False)], tmp_path, seed=0)
    assert load_paper_tagger(tmp_path) is None


@pytest.mark.parametrize("name", ["paper_tagger.json", "paper_spans.npz"])
def test_a_damaged_file_is_named(name, tmp_path):
    train_paper_tagger("hmm", [small()], tmp_path, seed=0)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:40])
    with pytest.raises(InputError, match=name):
        load_paper_tagger(tmp_path)


def test_weights_of_another_tagger_are_refused(tmp_path):
    train_paper_tagger("hmm", [small()], tmp_path / "a", seed=0)
    train_paper_tagger("hmm", [small(labelled=False)], tmp_path / "b", seed=0)
    (tmp_path / "b" / "paper_type.npz").replace(tmp_path / "a" / "paper_type.npz")
    with pytest.raises(InputError, match="does not fit"):
        load_paper_tagger(tmp_path / "a")


def test_scores():
    one, two, three = (Span("a.txt", start, start + 2) for start in (0, 5, 9))
    counts = modality_counts({one: "actual", two: "hedged"}, {one: "actual", two: "actual", three: "actual"})
    assert counts == {"actual": Counts(1, 3, 1), "hedged": Counts(0, 0, 1)}
    assert macro_f1(counts) == 0.25
    assert pooled(counts.values()).f1 == 0.4
    assert pooled([]).f1 == 0


def test_the_official_scorer_gives_our_anafora_xml_our_scores(patients, tmp_path):
    tagger, patient = fit_paper_tagger("hmm", patients[:1], seed=0), patients[1]
    gold = {Span(m.note, m.start, m.end): m.modality for m in patient.mentions}
    for side, modalities in (("gold", gold), ("predicted", tagged_modalities(tagger, patient))):
        for number, note in enumerate(patient.notes):
            mentions = [
                Mention(mention_id(note.id, s.start, s.end), note.id, s.start, s.end, "", modality=modality)
                for s, modality in modalities.items()
                if s.note == note.id
            ]
            folder = tmp_path / side / f"note{number}"
            folder.mkdir(parents=True)
            (folder / f"{folder.name}.Temporal.{side}.completed.xml").write_bytes(temporal_xml(folder.name, mentions))
    by_note = [scores for _, scores in anafora.evaluate.score_dirs(str(tmp_path / "gold"), str(tmp_path / "predicted"))]

    def official(*view):
        return pooled(Counts(each[view].correct, each[view].predicted, each[view].reference) for each in by_note)

    spans, modality = score_spans(tagger, [patient]), score_modality(tagger, [patient]).official
    assert 0 < modality.right < spans.right < spans.gold == len(patient.mentions)
    assert official("EVENT", "<span>") == spans
    assert official("EVENT", "ContextualModality") == modality
    for name, counts in modality_counts(gold, tagged_modalities(tagger, patient)).items():
        assert official("EVENT", "ContextualModality", name.upper()) == counts
