import pytest

from clinseq.pipeline.corpora.brat import read_brat
from clinseq.pipeline.corpora.labels import GoldLink, GoldMention, GoldTime
from clinseq.pipeline.errors import InputError

TEXT = "Cough on May 2. No fever. It led to a CT on May 9: possible hepatitis B or C, then cough."
MARKS = """T1\tSign_symptom 0 5\tCough
E1\tSign_symptom:T1
T2\tDate 9 14\tMay 2
E2\tDate:T2
A1\tPOLARITY E3 NEG
T3\tSign_symptom 19 24\tfever
E3\tSign_symptom:T3
T4\tCoreference 26 28\tIt
T5\tDiagnostic_procedure 38 40\tCT
T6\tDate 44 49\tMay 9
T7\tDisease_disorder 60 69;75 76\thepatitis C
A2\tPOLARITY T7 UNCERTAIN
T8\tSign_symptom 83 88\tcough
#1\tAnnotatorNotes T8\ta remark
R1\tIDENTICAL Arg1:T4 Arg2:E1\t
R2\tIDENTICAL Arg1:T8 Arg2:T4
*\tOVERLAP E1 E2 E3
*\tOVERLAP T5 T6
R3\tBEFORE Arg1:E2 Arg2:T6
R4\tAFTER Arg1:T7 Arg2:T5
"""


def written(folder, marks=MARKS, text=TEXT):
    (folder / "case.txt").write_bytes(text.encode())
    (folder / "case.ann").write_bytes(marks.encode())
    return folder / "case.ann"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_maccrobat(tmp_path, line_end):
    patient = read_brat(written(tmp_path, MARKS.replace("\n", line_end)))
    assert [(TEXT[m.start : m.end], m.type, m.status, m.polarity, m.modality, m.event) for m in patient.mentions] == [
        ("Cough", "problem", None, "positive", "actual", "chain1"),
        ("fever", "problem", "negated", "negative", "actual", None),
        ("CT", "test", None, "positive", "actual", None),
        ("hepatitis B or C", "problem", "hedged", "positive", "hedged", None),
        ("cough", "problem", None, "positive", "actual", "chain1"),
    ]
    assert patient.times == [GoldTime("case.txt", 9, 14, "DATE"), GoldTime("case.txt", 44, 49, "DATE")]
    assert patient.links == [GoldLink(2, 3, "before"), GoldLink(0, 1, "simultaneous")]


def test_our_own_types_and_attributes(tmp_path):
    marks = "T1\tProblem 0 5\tCough\nT2\tProblem 83 88\tcough\n*\tEquiv T1 T2\nA1\tDoc_time T1 before\n"
    marks += "A2\tExperiencer T1 other\nA3\tExcluded T1 other_person\nA4\tModality T1 hedged\n"
    assert read_brat(written(tmp_path, marks)).mentions[0] == GoldMention(
        "case.txt", 0, 5, "problem", "chain1", "other_person", "positive", "hedged", "other", "before"
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T9\tMedication 1 6\tCough", "not those at its offsets"),
        ("T9\tMedication 80 900\tx", "outside the text"),
        ("T9\tMedication five\tx", "offsets must be"),
        ("T1\tMedication 0 5\tCough", "used twice"),
        ("R9\tBEFORE Arg1:E1 Arg2:E99", "does not define"),
        ("R9\tBEFORE Arg1:E1", "two arguments"),
        ("Cough", "not a brat annotation"),
    ],
)
def test_a_broken_line_is_named_and_not_quoted(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"case.ann, line 21: .*{cause}") as error:
        read_brat(written(tmp_path, MARKS + line))
    assert "Cough" not in str(error.value)
