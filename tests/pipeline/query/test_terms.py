import pytest


@pytest.mark.parametrize(
    ("note", "term", "expected"),
    [
        ("Had an [NSTEMI].", "heart attack", "yes"),
        ("Had an [NSTEMI].", "infarction", "yes"),
        ("Had a [heart attack].", "NSTEMI", "not_documented"),
        ("Takes [Eliquis].", "anticoagulant", "yes"),
        ("Has [pulmonary hypertension].", "hypertension", "not_documented"),
        ("A [CT] of the chest was done.", "CT chest", "yes"),
        ("A [CT] of the abdomen was done.", "CT chest", "not_documented"),
        ("Given [zorbamycin].", "Zorbamycin", "yes"),
        ("Had a left [knee replacement].", "left knee replacement", "yes"),
        ("Had a left [knee replacement].", "L TKA", "yes"),
        ("Had a right [knee replacement].", "left knee replacement", "not_documented"),
        ("Had a right [knee replacement].", "knee replacement", "yes"),
        ("Had a [knee replacement].", "left knee replacement", "possible"),
        ("Had bilateral [knee replacements].", "left knee replacement", "yes"),
        ("Had a left [mastectomy].", "bilateral mastectomy", "possible"),
        ("Has an old [LBBB].", "left bundle branch block", "yes"),
        ("Has severe [aortic stenosis].", "severe aortic stenosis", "yes"),
        ("Has mild [aortic stenosis].", "severe aortic stenosis", "possible"),
        ("Has non-severe [aortic stenosis].", "severe aortic stenosis", "possible"),
        ("Severe pain and [aortic stenosis].", "severe aortic stenosis", "possible"),
        ("Has [CKD] stage 3.", "CKD stage 3", "yes"),
        ("Has [CKD] stage 2.", "CKD stage 3", "possible"),
        ("On [metformin] 500 mg daily.", "metformin 1000 mg", "possible"),
        ("Had an [inferior STEMI].", "anterior STEMI", "possible"),
        ("Has metastatic [breast cancer].", "metastatic breast cancer", "yes"),
        ("Has early [breast cancer].", "metastatic breast cancer", "possible"),
        ("Had a [stroke].", "history of stroke", "yes"),
        ("Had a [stroke].", "family history of stroke", "not_documented"),
    ],
)
def test_an_event(patient, ask, note, term, expected):
    patient.event(note)
    assert ask(term) == expected


@pytest.mark.parametrize(
    ("note", "term", "expected"),
    [
        ("No history of [MI].", "heart attack", "no"),
        ("No [diabetes].", "type 2 diabetes", "no"),
        ("No [STEMI].", "heart attack", "not_documented"),
        ("No left [DVT].", "DVT", "not_documented"),
        ("No left [DVT].", "left DVT", "no"),
        ("No left [DVT].", "right DVT", "not_documented"),
        ("No [DVT].", "left DVT", "no"),
        ("No [mass] in the liver.", "mass", "not_documented"),
        ("No new [seizures].", "seizure", "not_documented"),
        ("No severe [aortic stenosis].", "aortic stenosis", "not_documented"),
        ("No severe [aortic stenosis].", "severe aortic stenosis", "no"),
        ("Declined [surgery].", "CABG", "not_documented"),
    ],
)
def test_a_denial(patient, ask, note, term, expected):
    patient.mention(note, excluded="negated", polarity="negative")
    assert ask(term) == expected


def test_a_relatives_denial_is_not_the_patients(patient, ask):
    patient.mention("No [diabetes] in her mother.", excluded="negated", experiencer="other")
    assert ask("diabetes") == "not_documented"


@pytest.mark.parametrize("excluded", ["planned", "other_person", "hypothetical", "generic", "allergy"])
def test_what_did_not_happen_is_not_documented(patient, ask, excluded):
    patient.mention("[Avastin]", excluded=excluded)
    assert ask("bevacizumab") == "not_documented"


def test_a_routine_value_may_answer_but_a_normal_finding_does_not(patient, ask):
    patient.mention("[Creatinine] 0.9", excluded="routine")
    patient.mention("[Edema]: none", excluded="routine")
    assert (ask("creatinine"), ask("edema")) == ("possible", "not_documented")
    assert ask("creatinine", as_of="2024-01-01", within="1y") == "no"
