import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.vocabulary.spelling import TOKEN
from clinseq.pipeline.vocabulary.terms import Term, load_vocabulary

vocabulary = load_vocabulary()


def matched(sentence):
    words = TOKEN.findall(sentence)
    return [("".join(words[start:end]), term.concept) for start, end, term in vocabulary.match(words)]


@pytest.mark.parametrize(
    ("concept", "texts"),
    [
        ("myocardial infarction", ["MI", "mi", "heart attack", "Myocardial Infarction", "old MIs", "heart attacks"]),
        ("clopidogrel", ["Plavix", "PLAVIX", "clopidogrel 75 mg daily", "clopidogrl", "Plavix®"]),
        ("knee replacement", ["knee arthroplasty", "TKR", "left total knee replacement", "R TKA"]),
        ("diabetes mellitus", ["DM", "diabetes", "poorly controlled diabetes", "diabetis"]),
        ("type 2 diabetes", ["T2DM", "type II diabetes", "diabetes mellitus, type 2", "DM2"]),
        ("atrial fibrillation", ["AFib", "AF", "a-fib", "a fib", "atrial fibrilation", "new onset AF"]),
        ("anemia", ["anaemia", "anaemic", "mild anemia"]),
        ("esophagitis", ["oesophagitis"]),
        ("diarrhea", ["diarrhoea", "chronic diarrhoea", "loose stools"]),
        ("admission", ["hospitalised", "hospitalisation", "admitted"]),
        ("colon cancer", ["cancer of the colon", "colonic cancer", "stage III colon cancer"]),
        ("kidney biopsy", ["renal biopsy", "biopsy of the left kidney"]),
        ("CT abdomen", ["CT of the abdomen and pelvis", "repeat abdominal CT", "CT A/P"]),
        ("chest x-ray", ["CXR", "chest X ray", "portable chest radiographs", "x-ray of the chest"]),
        ("pancreatitis", ["acute pancreatitis", "severe acute pancreatitis"]),
        ("acute kidney injury", ["severe acute kidney injury", "AKI"]),
        ("chronic kidney disease", ["CKD stage 3", "stage IIIa chronic kidney disease", "CKD 3"]),
        ("Crohn disease", ["Crohn's", "Crohn’s disease", "crohns disease"]),
        ("Sjögren syndrome", ["Sjogren syndrome", "Sjögren's syndrome"]),
        ("metastasis", ["metastases", "mets"]),
        ("intubation", ["intubated"]),
        ("fall", ["fell", "recurrent falls"]),
        ("hypothyroidism", ["hypothyrodism", "underactive thyroid"]),
        ("hyperthyroidism", ["hyperthyrodism"]),
        ("cholecystectomy", ["cholecystecomy", "lap chole", "s/p cholecystectomy"]),
    ],
)
def test_ways_to_say_one_thing_meet(concept, texts):
    assert {text: vocabulary.lookup(text).concept for text in texts} == dict.fromkeys(texts, concept)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("hypothyroidism", "hyperthyroidism"),
        ("hyporthyroidism", "hyperthyroidism"),
        ("hypethyroidism", "hypothyroidism"),
        ("hypokalemia", "hypocalcemia"),
        ("dysphagia", "dysphasia"),
        ("cholecystotomy", "cholecystostomy"),
        ("ureterotomy", "urethrotomy"),
        ("hydralazine", "hydroxyzine"),
        ("prednisone", "prednisolone"),
        ("hepatitis A", "hepatitis"),
        ("hepatitis B", "hepatitis C"),
        ("type 1 diabetes", "type 2 diabetes"),
        ("acute myeloid leukemia", "chronic myeloid leukemia"),
        ("small cell lung cancer", "non-small cell lung cancer"),
        ("heart failure therapy", "heart failure"),
        ("R-CHOP", "CHOP"),
        ("homelessness", "hopelessness"),
        ("increased creatinine", "creatinine"),
        ("patellar tear", "meniscal tear"),
        ("vitamin A", "vitamins"),
    ],
)
def test_things_alike_in_spelling_stay_apart(one, other):
    assert vocabulary.lookup(one).concept != vocabulary.lookup(other).concept


@pytest.mark.parametrize(
    ("short", "sentence", "concept"),
    [
        ("MS", "Relapsing MS, on ocrelizumab.", "multiple sclerosis"),
        ("MS", "Echo shows severe rheumatic MS.", "mitral stenosis"),
        ("PE", "CTA confirmed a segmental PE.", "pulmonary embolism"),
        ("PE", "PE: vitals stable, lungs clear.", "physical examination"),
        ("RA", "RA, on methotrexate.", "rheumatoid arthritis"),
        ("RA", "Sats 96% on RA.", "RA"),
        ("CP", "Substernal CP since noon.", "chest pain"),
        ("CP", "Spastic CP since birth.", "cerebral palsy"),
    ],
)
def test_context_chooses_the_sense(short, sentence, concept):
    assert vocabulary.lookup(short, context=sentence).concept == concept


def test_type_chooses_the_sense():
    assert vocabulary.lookup("PT", "test").concept == "prothrombin time"
    assert vocabulary.lookup("PT", "procedure").concept == "physical therapy"
    assert vocabulary.lookup("potassium", "test").routine
    assert vocabulary.lookup("potassium", "medication").concept == "potassium chloride"
    assert vocabulary.lookup("phosphate", "medication") == Term("phosphate", "medication")


def test_a_term_has_its_type_codes_and_flags():
    codes = ("MONDO:0005068", "HP:0001658")
    assert vocabulary.lookup("MI") == Term("myocardial infarction", "problem", codes, source="own")
    assert vocabulary.lookup("Plavix").codes == ("DrugBank:DB00758",)
    assert [vocabulary.lookup(text).chronic for text in ("COPD", "appendectomy", "pneumonia")] == [True, True, False]
    assert [vocabulary.lookup(text).routine for text in ("BP", "clinic visit", "admitted")] == [True, True, False]
    assert [vocabulary.lookup(text).vague for text in ("the scan", "antibiotics", "MRI")] == [True, True, False]


def test_a_code_is_given_only_where_both_sides_agree():
    assert vocabulary.lookup("COPD").codes[0] == "MONDO:0005002"
    assert vocabulary.lookup("short of breath").codes == ("HP:0002094",)
    assert vocabulary.lookup("iron supplement").codes == ()
    assert vocabulary.lookup("stillbirth").codes == ()


def test_compiled_sources_know_the_rare():
    wilson = vocabulary.lookup("Wilson's disease")
    assert (wilson.codes, wilson.source, wilson.chronic) == (("MONDO:0010200",), "mondo", True)
    assert not vocabulary.lookup("leptospirosis").chronic
    assert vocabulary.lookup("dysmetria").source == "hpo"
    assert vocabulary.lookup("ruxolitinib") == Term("ruxolitinib", "medication", ("DrugBank:DB08877",), source="drug")


def test_unknown_words_are_their_own_concept():
    assert vocabulary.lookup("Severe left Zorbic Wobbles", "problem") == Term("zorbic wobble", "problem")
    assert vocabulary.lookup("mass of the splenic flexure").concept == "splenic flexure mass"


@pytest.mark.parametrize(
    ("concept", "wider"),
    [
        ("NSTEMI", ("myocardial infarction", "acute coronary syndrome", "coronary artery disease", "heart disease")),
        ("apixaban", ("direct oral anticoagulant", "anticoagulant")),
        ("CT head", ("CT", "imaging")),
        ("colectomy", ("surgery",)),
        ("ductal carcinoma", ("breast cancer", "cancer", "tumour")),
        ("splenic flexure mass", ("mass", "lesion")),
        ("zorbic wobble", ()),
    ],
)
def test_broader(concept, wider):
    assert vocabulary.broader(concept) == wider


def test_compiled_concepts_join_our_hierarchy():
    assert {"sarcoma", "cancer"} <= set(vocabulary.broader("liposarcoma"))
    assert "infection" in vocabulary.broader("leptospirosis")


def test_match_takes_the_leftmost_longest():
    assert matched("T2DM, Crohn's and C. diff; chest x-ray shows small cell lung cancer.") == [
        ("T2DM", "type 2 diabetes"),
        ("Crohn's", "Crohn disease"),
        ("C.diff", "C. difficile infection"),
        ("chestx-ray", "chest x-ray"),
        ("smallcelllungcancer", "small cell lung cancer"),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Ms Lee told us all about her pet, as it aids her.",
        "He is 95% on RA.",
        "We met and sat; blood and fluid are present, secondary to inactivity.",
        "The pituitary and the hard palate look well.",
        "ALL QUESTIONS ANSWERED AS ASKED",
    ],
)
def test_common_words_are_no_terms(sentence):
    assert matched(sentence) == []


PIECES = ["left", "acute", "of", "the", "knee", "pain", "MS", "CT", "-", "'", "s", "(", ")", "2", "A", "*", "test", "é"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=20).map(" ".join))
def test_any_text_gets_a_term_and_matches_that_do_not_overlap(text):
    term = vocabulary.lookup(text, "problem", text)
    assert term.type is not None
    assert term.concept not in vocabulary.broader(term.concept)
    words = TOKEN.findall(text)
    edges = [edge for start, end, _ in vocabulary.match(words) for edge in (start, end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(words) for edge in edges)
