import pytest

from clinseq.pipeline.records import Patient, SourceNote
from clinseq.pipeline.times.note_dates import date_notes


def dated(*texts, order=None):
    return date_notes(Patient("p", tuple(SourceNote(f"{n}.txt", text) for n, text in enumerate(texts))), order)


@pytest.mark.parametrize(
    "header",
    [
        "DOB: 04/01/1960\nPrinted: 12/30/2021\nVisit date: 03/14/2021",
        "Typed: 20 March 2021   Clinic: 14 March 2021",
        "Principal Date.........20210314 1045\nPatient DOB............04/01/1960",
        "Elm Practice\nMr Tom REED   17-Apr-1971\n14-Mar-2021 09:12",
        "Elm Clinic\n\nMarch 14, 2021\n\nDear Dr. Ash,",
        "HISTORY AND PHYSICAL     03/14/21 2240",
        "REED, TOM      03/10/21 to 03/14/21",
        "Initial consultation      March 14th, 2021",
        "Study date: 3/14/2021     Scored: 3/17/2021",
        "Taken 3-10-2021   Authorised 3-14-2021",
        "Date of service:\n3/14/21",
        "Name | DOB | Visit date\nAnn | 4/1/1960 | 3/14/2021",
        "Admitted: 3/10/21   Discharged: 3/14/21",
        "Discharge summary\nDates of stay: 3/10/21 - 3/14/21",
        "PATHOLOGY REPORT\nCollected: 3/10/21  Received: 3/11/21  Reported: 3/14/21",
        "OPERATIVE REPORT\nDictated: 3/15/21\nSurgery date 3/14/21, start 09:52",
        "Last visit: 1/20/21\nDOS 031421",
        "Progress note  Sun 3/14  (adm 3/9/21)",
        "Doing well.\n\nElectronically signed by A. Ash, MD on 3/14/2021 10:02",
        "From: A. Ash\nTo: B. Birch\nSent: Sun 3/14/2021 4:03 PM\n\nAgreed.\n\nFrom: B. Birch\nSent: 3/12/2021",
        "From: A. Ash\nSent: 3/16/2021\nVisit date: 3/14/2021",
        "Elm Fire Rescue\nRun 21-0456 | 03-14-2021 | Toned out 05:10",
        "SURGERY HANDOVER    updated Sun Mar 14, 2021 17:00",
        "Elm Neurology\nReturn visit, March 14, 2021",
        "Elm Practice\n\n02-Feb-2021 Cough\n\n14-Mar-2021 10:40 Better\n\n01-Jun-2021 Smear due",
        "Elm Practice\n\n14-Mar-2021 10:40 Better\n\n02-Feb-2021 09:00 Cough",
        "March 14, 2021\n\nDear Ann,\n\n2 April 2021 Scan\n9 April 2021 Clinic",
        "chest unit fourteenth march twenty twenty one letter to the family doctor",
        "note for tom reed sunday the fourteenth of march two thousand and twenty one he is well",
        "Ann is well.\n" * 30 + "A. Ash, physiotherapist, 14 March 2021",
    ],
)
def test_header(header):
    note = dated(header + "\n").notes[0]
    assert (note.date, note.date_source) == ("2021-03-14", "header")


def test_history_and_birth_do_not_date_a_note():
    result = dated("DOB: 4/21/60\nPrinted 3/20/2021\nMRI on 2/20/21 followed a mammogram on 2/3/21.")
    assert (result.notes[0].date, result.birth_date) == (None, "1960-04-21")
    assert result.warnings == (
        "0.txt: no date found in its header or name; give one with --note-dates, or name a table's --date-column",
    )


@pytest.mark.parametrize(
    "line",
    [
        "Printed by A. Ash for the ward 3/14/2021",
        "Sent: 3/14/2021",
        "Allergies updated 3/14/2021",
        "Next appointment 3/14/2021",
        "Return visit 3/14/2021",
        "The crash was 3/14/2021 by her account",
        "Appendectomy 3/14/2021.",
    ],
)
def test_a_lone_date_of_something_else_does_not_date_a_note(line):
    assert dated("Ann is well.\n" * 30 + line).notes[0].date is None


def test_a_course_of_treatment_is_no_stay():
    note = dated("She received radiation from 1/4/2021 to 2/22/2021 and remains well.").notes[0]
    assert (note.date, note.admitted, note.discharged) == (None, None, None)


def test_table_then_header_then_file_name():
    notes = (
        SourceNote("a_2020-01-01.txt", "Date: 2/20/2020", "2020-03-01T10:00:00Z"),
        SourceNote("b_2020-01-01.txt", "Date: 2/20/2020", "soon"),
        SourceNote("c_2020_01_01.txt", "Well."),
    )
    result = date_notes(Patient("p", notes), None)
    assert [(note.date, note.date_source) for note in result.notes] == [
        ("2020-01-01", "file_name"),
        ("2020-02-20", "header"),
        ("2020-03-01", "table"),
    ]
    assert result.warnings == ("b_2020-01-01.txt: the date given for it cannot be read as a day",)


def test_ties_follow_the_day_and_then_the_names():
    titles = {"a": "Discharge summary", "doc10": "Progress note", "doc2": "Progress note", "z": "ED note"}
    notes = tuple(SourceNote(name, "", "2021-03-14", title) for name, title in titles.items())
    for given in (notes, notes[::-1]):
        assert [note.id for note in date_notes(Patient("p", given), None).notes] == ["z", "doc2", "doc10", "a"]


@pytest.mark.parametrize(
    "texts",
    [
        ("Seen: 06/05/2021", "Seen: 28/01/2021"),
        ("Seen: Thursday 06/05/2021",),
        ("Seen: 06/05/2021", "Date: 6 May 2021"),
        ("Admitted: 03/05/2021  Discharged: 06/05/2021",),
    ],
)
def test_day_first_is_settled(texts):
    result = dated(*texts)
    assert (result.date_order, result.notes[-1].date, result.warnings) == ("dmy", "2021-05-06", ())


def test_an_unsettled_order_is_warned_of_unless_given():
    assert "--date-order" in dated("Seen: 06/05/2021").warnings[0]
    assert dated("Seen: 06/05/2021", order="dmy").warnings == ()


def test_notes_of_two_people_are_warned_of_without_quoting():
    own = "DOB: 4/21/1960  MRN: 5551\nDate: 3/14/2021"
    warnings = dated(own, own, "DOB: 7/22/1971  MRN: 8882\nDate: 3/15/2021").warnings
    assert [warning.split(" differs")[0] for warning in warnings] == [
        "2.txt: the birth date",
        "2.txt: the record number",
    ]
    assert not any("1971" in warning or "8882" in warning for warning in warnings)


def test_dates_that_de_identification_moved_ahead_are_read():
    [note] = dated("Admission Date: [**2150-3-4**]  Discharge Date: [**2150-3-9**]\n\nDoing well.").notes
    assert (note.admitted, note.date) == ("2150-03-04", "2150-03-09")
