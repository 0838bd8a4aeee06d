import base64
import json

import pytest

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.records import Patient, SourceNote
from clinseq.pipeline.sources.charts import LeftOut, Reading
from clinseq.pipeline.sources.inputs import open_input


def attachment(text, kind="text/plain", encoding="utf-8"):
    return {"contentType": kind, "data": base64.b64encode(text.encode(encoding)).decode()}


def document(id, *attachments, subject="Patient/ann", **fields):
    content = [{"attachment": item} for item in attachments or [attachment(f"Cough {id}.")]]
    return {
        "resourceType": "DocumentReference",
        "id": id,
        "subject": {"reference": subject},
        "content": content,
    } | fields


def report(id, **fields):
    return {"resourceType": "DiagnosticReport", "id": id, "subject": {"reference": "Patient/ann"}} | fields


@pytest.fixture
def export(tmp_path):
    def read(*resources):
        lines = [resource if isinstance(resource, str) else json.dumps(resource) for resource in resources]
        (tmp_path / "export.ndjson").write_text("\n".join(lines))
        return open_input(tmp_path, Reading())

    return read


def test_dates_by_preference(export):
    (chart,) = export(
        document("1", date="2021-03-09T23:00:00-05:00", context={"period": {"start": "2021-03-01T10:00:00Z"}}),
        document("2", date="2021-03-02T23:00:00-05:00", context=None),
        report("3", conclusion="Mass.", effectiveDateTime="2021-03-03", issued="2021-03-09T00:00:00Z"),
        report("4", conclusion="Cyst.", effectivePeriod={"start": "2021-03-04"}, issued="2021-03-09T00:00:00Z"),
        report("5", conclusion="Short.", presentedForm=[attachment("Long.")], issued="2021-03-05T00:00:00Z"),
    ).charts
    assert sorted((note.date, note.text) for note in chart.patient.notes) == [
        ("2021-03-01", "Cough 1."),
        ("2021-03-02", "Cough 2."),
        ("2021-03-03", "Mass."),
        ("2021-03-04", "Cyst."),
        ("2021-03-05", "Long."),
    ]


def test_mistaken_and_replaced_are_left_out_but_not_superseded(export):
    def replaces(id):
        return [{"code": "replaces", "target": {"reference": f"DocumentReference/{id}/_history/1"}}]

    (chart,) = export(
        document("1"),
        document("2", status="superseded", relatesTo=replaces(1)),
        document("3", docStatus="entered-in-error", relatesTo=replaces(2)),
    ).charts
    assert [note.id for note in chart.patient.notes] == ["DocumentReference/2"]
    assert chart.left_out == (
        LeftOut("DocumentReference/1", "another document replaces it"),
        LeftOut("DocumentReference/3", "it was entered in error"),
    )


def test_a_bundle_resolves_its_urls(tmp_path):
    note = document("1", {"url": "urn:uuid:b"}, subject="urn:uuid:a", type={"coding": [{"display": "Consult note"}]})
    entries = [
        {"resource": note},
        {"fullUrl": "urn:uuid:a", "resource": {"resourceType": "Patient", "id": "ann", "birthDate": "1950-02-03"}},
        {"fullUrl": "urn:uuid:b", "resource": {"resourceType": "Binary", **attachment("Rash.")}},
        {"resource": {"resourceType": "Observation"}},
    ]
    (tmp_path / "ann.json").write_text(json.dumps({"resourceType": "Bundle", "entry": entries}, indent=2))
    cohort = open_input(tmp_path / "ann.json", Reading())
    expected = Patient("ann", (SourceNote("DocumentReference/1", "Rash.", None, "Consult note"),), "1950-02-03")
    assert [chart.patient for chart in cohort.charts] == [expected]
    assert cohort.left_out == (LeftOut("Observation (1)", "these resources hold no notes"),)


def test_forms_of_text(export):
    html = "<style>p {}</style><h1>Plan</h1><p>BP &lt; 90,\n  dizzy<br>No <b>fever</b></p>"
    (chart,) = export(
        document("1", attachment(html, "text/html")),
        document(
            "2", attachment("%PDF", "application/pdf"), attachment("Café", "text/plain; charset=latin-1", "latin-1")
        ),
    ).charts
    assert [note.text for note in chart.patient.notes] == ["Plan\n\nBP < 90, dizzy\nNo fever", "Café"]


def test_what_cannot_be_read_fails_alone(export):
    cohort = export(
        document("1"),
        document("2", attachment("%PDF", "application/pdf")),
        document("3", {"url": "Binary/gone"}),
        document("4", {"data": "not base64!"}),
        document("5", subject="Group/all"),
        document("6", content="Cough."),
        '{"resourceType": "Docu',
    )
    (chart,) = cohort.charts
    assert [note.id for note in chart.patient.notes] == ["DocumentReference/1"]
    assert sorted(failure.message.partition(", ")[2] for failure in chart.failures + cohort.failures) == [
        "line 2: its attachment is application/pdf; only plain text and HTML are read",
        "line 3: its attachment's data is not in the input, and nothing is fetched",
        "line 4: the attachment's data is not base64",
        "line 5: its subject is no Patient",
        "line 6: Expected `array`, got `str` - at `$.content`",
        "line 7: Input data was truncated",
    ]


def test_patients_that_share_an_id_are_not_merged(export):
    cohort = export(*(document(name, subject=f"https://{name}.example/fhir/Patient/1") for name in "ab"))
    assert [len(chart.patient.notes) for chart in cohort.charts] == [1]
    assert "is of https://b.example/fhir" in cohort.failures[0].message
    namesakes = ({"resourceType": "Patient", "id": "ann", "birthDate": day} for day in ("1950-02-03", "1961-01-01"))
    (chart,) = export(*namesakes, document("1")).charts
    assert "two Patients with different birth dates" in chart.failures[0].message


def test_no_documents(export):
    with pytest.raises(UsageError, match="holds no DocumentReference or DiagnosticReport"):
        export({"resourceType": "Patient", "id": "ann"})
