import json
import re
from base64 import b64decode
from xml.etree.ElementTree import fromstring

import pytest
from fhir.resources.R4B.bundle import Bundle

from clinseq.pipeline.records import Extraction, Note


@pytest.fixture
def bundle(out, export):
    return json.loads((export("fhir") / "ann.json").read_bytes())


def of_type(bundle, kind):
    return [entry["resource"] for entry in bundle["entry"] if entry["resource"]["resourceType"] == kind]


def test_the_validator_accepts_it_and_would_not_accept_a_fault(bundle):
    assert len(Bundle.model_validate(bundle).entry) == 8
    del of_type(bundle, "Encounter")[0]["class"]
    with pytest.raises(ValueError, match="class"):
        Bundle.model_validate(bundle)


def test_every_reference_resolves_and_nothing_is_empty(bundle):
    text = json.dumps(bundle)
    assert set(re.findall(r'"reference": "([^"]+)"', text)) < {entry["fullUrl"] for entry in bundle["entry"]}
    assert not re.search(r': (null|""|\[\]|\{\})', text)


def test_conditions(bundle):
    infarction, pneumonia = of_type(bundle, "Condition")
    assert infarction["code"]["coding"] == [
        {"system": "http://purl.obolibrary.org/obo/mondo.owl", "code": "MONDO:0005068"},
        {"system": "http://snomed.info/sct", "code": "22298006"},
        {"code": "local-7"},
    ]
    assert (infarction["onsetDateTime"], infarction["abatementDateTime"]) == ("2021-03-14", "2021-03-14")
    # Invariant con-4: what has abated is not active.
    assert infarction["clinicalStatus"]["coding"][0]["code"] == "inactive"
    assert pneumonia["verificationStatus"]["coding"][0]["code"] == "unconfirmed"
    assert (pneumonia["onsetString"], pneumonia["bodySite"]) == ("by 18 Mar 2021", [{"text": "left"}])


def test_dates_keep_their_precision(bundle):
    (aspirin,), (stay,), (stent,) = (
        of_type(bundle, kind) for kind in ("MedicationStatement", "Encounter", "Procedure")
    )
    assert (aspirin["status"], aspirin["effectivePeriod"]) == ("active", {"start": "2019"})
    assert (stay["class"]["code"], stay["period"]) == ("IMP", {"start": "2021-03-14", "end": "2021-03-18"})
    # Invariant per-1 cannot hold of a period from 2021-03-14 to 2021-03.
    assert (stent["status"], stent["performedDateTime"]) == ("completed", "2021-03-14")


def test_words_of_a_note_stay_text(bundle, text):
    assert fromstring(of_type(bundle, "Observation")[0]["text"]["div"])[0].text == r"ECG <12-lead>\x07: 14 Mar 2021"
    (document,) = of_type(bundle, "DocumentReference")
    assert b64decode(document["content"][0]["attachment"]["data"]).decode() == text
    assert len(document["context"]["related"]) == 6


def test_one_bundle_for_the_cohort(out, add_patient, export):
    add_patient("bob", Extraction([Note(id="ward/clinic.txt", text="Well.")], [], [], []))
    bundle = Bundle.model_validate_json(export("fhir", name="all.json").read_bytes())
    assert len({entry.fullUrl for entry in bundle.entry}) == 10
