import pytest

from clinseq.pipeline.vocabulary.terms import defined_abbreviations


@pytest.mark.parametrize(
    ("text", "definitions"),
    [
        ("She has chronic kidney disease (CKD).", {"CKD": "chronic kidney disease"}),
        ("Known MS (mitral stenosis).", {"MS": "mitral stenosis"}),
        ("He takes methotrexate (MTX) weekly.", {"MTX": "methotrexate"}),
        ("Two transient ischemic attacks (TIAs) in May.", {"TIAs": "transient ischemic attacks"}),
        ("Diffuse alveolar damage [DAD] was seen.", {"DAD": "Diffuse alveolar damage"}),
        ("Raised creatine kinase (CK, 900 U/L).", {"CK": "creatine kinase"}),
        ("Mitral stenosis (MS). Multiple sclerosis (MS).", {"MS": "Mitral stenosis"}),
        ("Pneumonia (RLL) and knee pain (left).", {}),
        ("CT (done last week) was normal.", {}),
        ("Seen by cardiology. Today (CT) is due.", {}),
        ("(CKD)", {}),
    ],
)
def test_defined_abbreviations(text, definitions):
    assert defined_abbreviations(text) == definitions
