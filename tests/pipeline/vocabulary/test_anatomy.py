import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.vocabulary.anatomy import is_anatomy, side_and_site


@pytest.mark.parametrize(
    ("marked", "side", "site"),
    [
        ("[left knee replacement]", "left", "knee"),
        ("L knee [pain]", "left", "knee"),
        ("Rt. hip [fracture]", "right", "hip"),
        ("[TKR] (R) in 2019", "right", None),
        ("[mastectomy] (left)", "left", None),
        ("b/l [edema]", "bilateral", None),
        ("B/L lower extremity [edema]", "bilateral", "leg"),
        ("RLL [pneumonia]", "right", "lower lobe"),
        ("left-sided [weakness]", "left", None),
        ("R-sided [weakness]", "right", None),
        ("A 2 cm [nodule] of the right upper lobe was seen.", "right", "upper lobe"),
        ("[Cataract], left", "left", None),
        ("[Mass], left breast, stable.", "left", "breast"),
        ("right renal [cyst]", "right", "kidney"),
        ("[pain] in both knees", "bilateral", "knee"),
        ("left and right [mastectomy]", "bilateral", None),
        ("[crackles] bilaterally", "bilateral", None),
        ("right total hip [arthroplasty]", "right", "hip"),
        ("left breast invasive ductal [carcinoma]", "left", "breast"),
        ("[pain] in the left arm radiating to the jaw", "left", "arm"),
        ("[CT] of the abdomen showed free air", None, "abdomen"),
        ("[swelling] of the left calf started today", "left", "calf"),
        ("left [knee replacement] and right knee replacement", "left", "knee"),
        ("left knee replacement and right [knee replacement]", "right", "knee"),
        ("left knee pain, [cough]", None, None),
        ("[cough], left knee pain", None, None),
        ("[appendectomy] and right hip replacement", None, None),
        ("fracture of the left wrist; [gout]", None, None),
        ("- sprain, left ankle\n- [gout]", None, None),
        ("[gout]\nLeft ankle", None, None),
        ("[gout]\n- left ankle", None, None),
        ("[cough] from right lung cancer", None, None),
        ("[pneumonia] on chest x-ray", None, None),
        ("[chest pain], R/O MI", None, "chest"),
        ("[R-CHOP]", None, None),
        ("adjuvant [RT]", None, None),
        ("2 L [oxygen]", None, None),
        ("[hypoxia] on 2 L.", None, None),
        ("[fusion] of L4", None, None),
        ("[MRI] L spine", None, "lumbar spine"),
        ("[surgery] right away", None, None),
        ("[infection], left untreated", None, None),
    ],
)
def test_side_and_site(marked, side, site):
    start, end = marked.index("["), marked.index("]") - 1
    assert side_and_site(marked.replace("[", "").replace("]", ""), start, end) == (side, site)


def test_is_anatomy():
    assert all(map(is_anatomy, ["renal", "Kidneys", "oesophageal", "RLL"]))
    assert not any(map(is_anatomy, ["left", "pain", "lad", "", "-"]))


@settings(derandomize=True, deadline=None)
@given(st.text("LRleft and/,(-\n2", max_size=30), st.text("LRleft and/,(-\n2", max_size=30))
def test_nothing_is_borrowed_across_a_semicolon(before, after):
    start = len(before) + 2
    assert side_and_site(f"{before}; gout; {after}", start, start + 4) == (None, None)
