import json

import pytest

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.events.given import GivenSpan
from clinseq.pipeline.extract import extract
from clinseq.pipeline.records import Patient, Point, SourceNote, When


@pytest.fixture
def mentions(shipped_models, default_settings):
    def mentions(text, spans=None):
        patient = Patient("p", (SourceNote("n", text, "2021-03-14"),))
        return extract(patient, shipped_models, default_settings, spans=spans).mentions

    return mentions


@pytest.fixture
def described(mentions):
    """The last place where the words stand, given as a span so that the tagger plays no part."""

    def described(text, words, **fields):
        start = text.rindex(words)
        [mention] = mentions(text, [GivenSpan("p", "n", start, start + len(words), **fields)])
        return mention

    return described


@pytest.mark.parametrize(
    ("text", "words", "excluded", "cue"),
    [
        ("She denies chest pain.", "chest pain", "negated", "denies"),
        ("Her mother had breast cancer.", "breast cancer", "other_person", "mother"),
        ("Return if fever develops.", "fever", "hypothetical", "if"),
        ("He is allergic to penicillin.", "penicillin", "allergy", "allergic"),
        ("She is scheduled for colonoscopy next month.", "colonoscopy", "planned", "scheduled"),
    ],
)
def test_what_is_left_off_names_its_cue(described, text, words, excluded, cue):
    mention = described(text, words)
    assert mention.excluded == excluded
    assert cue in mention.cue.lower()


def test_a_fact_is_kept_and_a_suspicion_is_hedged(described):
    fact, suspicion = described("She has pneumonia.", "pneumonia"), described("Possible pneumonia.", "pneumonia")
    assert (fact.excluded, fact.polarity, fact.modality, fact.experiencer) == (None, "positive", "actual", "patient")
    assert (suspicion.excluded, suspicion.modality) == (None, "hedged")


@pytest.mark.parametrize(
    ("text", "words", "side", "site"),
    [
        ("She has pain in the left knee.", "pain", "left", "knee"),
        ("He sustained a right hip fracture.", "fracture", "right", "hip"),
        ("He left the ward with a fever.", "fever", None, None),
    ],
)
def test_side_and_site(described, text, words, side, site):
    mention = described(text, words)
    assert (mention.side, mention.site) == (side, site)


@pytest.mark.parametrize(
    ("text", "words", "concept"),
    [
        ("He had a heart attack in 2019.", "heart attack", "myocardial infarction"),
        ("He had an MI in 2019.", "MI", "myocardial infarction"),
        ("She takes Plavix daily.", "Plavix", "clopidogrel"),
        ("She has atrial fibrilation.", "atrial fibrilation", "atrial fibrillation"),
        ("She has mitral stenosis (MS). Her MS is worse.", "MS", "mitral stenosis"),
        ("She has multiple sclerosis (MS). Her MS is worse.", "MS", "multiple sclerosis"),
        ("He has a pleural effusion (PE). The PE is larger.", "PE", "pleural effusion"),
    ],
)
def test_concepts(described, text, words, concept):
    assert described(text, words).concept == concept


def test_mentions_quote_the_note_exactly(mentions):
    text = "😷😷\r\n\r\nShe was treated for pneumonia.\r\n"
    assert [(m.id, m.start, m.end) for m in mentions(text) if m.text == "pneumonia"] == [("n:26-35", 26, 35)]


def test_given_spans_replace_the_taggers_once_each_and_in_order(mentions):
    text = "Has gout, asthma and anemia."
    gout, anemia = GivenSpan("p", "n", 4, 8), GivenSpan("p", "n", 21, 27)
    assert [mention.text for mention in mentions(text, [anemia, gout, anemia])] == ["gout", "anemia"]
    assert mentions(text, []) == []


def test_given_fields_are_kept(described):
    when = When(Point("1999", "1999-01-01", "1999-12-31", "stated"))
    fields = {"type": "test", "concept": "mine", "codes": ("X:1",), "side": "right", "site": None, "when": when}
    mention = described("Left knee pain since 2020.", "pain", excluded=None, **fields)
    assert {name: getattr(mention, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("text", "fields", "excluded"),
    [
        ("She has asthma.", {"polarity": "negative"}, "negated"),
        ("She has asthma.", {"experiencer": "other"}, "other_person"),
        ("She has asthma.", {"modality": "generic"}, "generic"),
        ("She has asthma.", {"doc_time": "after"}, "planned"),
        ("She denies asthma.", {"polarity": "positive"}, None),
        ("Her mother had asthma.", {"excluded": None}, None),
    ],
)
def test_a_given_attribute_decides_whether_a_mention_is_kept(described, text, fields, excluded):
    assert described(text, "asthma", **fields).excluded == excluded


@pytest.mark.parametrize(
    ("span", "cause"),
    [
        (GivenSpan("p", "other", 4, 8), "no such note"),
        (GivenSpan("p", "n", 4, 99), "past the end"),
        (GivenSpan("p", "n", 8, 4), "empty"),
        (GivenSpan("p", "n", 3, 4), "empty"),
        (GivenSpan("p", "n", 3, 8, text="gout"), "not what stands there"),
    ],
)
def test_bad_spans_are_refused_without_quoting_the_note(mentions, span, cause):
    with pytest.raises(InputError, match=cause) as error:
        mentions("Has gout.", [span])
    assert "gout" not in str(error.value)


def test_spans_on_the_command_line(tmp_path, invoke):
    (tmp_path / "p").mkdir()
    (tmp_path / "p" / "n.txt").write_text("Has gout and asthma.")
    spans, line = tmp_path / "spans.jsonl", {"patient": "p", "note": "n.txt", "start": 4, "end": 8}
    command = ["extract", tmp_path / "p", "-o", tmp_path / "out", "--spans", spans]
    spans.write_text(json.dumps(line))
    invoke(*command)
    assert json.loads((tmp_path / "out/p/mentions.jsonl").read_text())["text"] == "gout"
    spans.write_text(json.dumps(line | {"type": "illness"}))
    assert "spans.jsonl, line 1" in invoke(*command, status=2).stderr
