import pytest
from click.testing import CliRunner

from clinseq.cli.main import main
from clinseq.pipeline import store
from clinseq.pipeline.records import (
    Event,
    Extraction,
    Mention,
    Note,
    Passage,
    Point,
    Span,
    Stop,
    TimeExpression,
    When,
    mention_id,
)

TEXT = (
    "Date: 2021-03-18\r\nAdmitted with a heart\r\n  attack on 3/14/21. The MI was stented. ECG done. No fever.\r\n"
    "Père had gout. On aspirin since 2019. Possible left pneumonia. BP 120/80. Plan <CT> & review."
)
NOTE = "ward/clinic.txt"


def span(words):
    return NOTE, TEXT.index(words), TEXT.index(words) + len(words)


def mention(words, **fields):
    return Mention(mention_id(*span(words)), *span(words), words, **{"concept": words.lower()} | fields)


def event(id, label, mentions, rank, **fields):
    first = mentions[0]
    passages = tuple(Passage(each.id, each.note, each.start, each.end, each.text) for each in mentions)
    own = {"type": first.type, "concept": first.concept, "start": first.when.start, "stop": first.when.stop}
    return Event(id=id, label=label, rank=rank, mentions=passages, **own | fields)


def chart():
    day = ("2021-03-14", "2021-03-14", "2021-03-14", "stated", Span(*span("3/14/21")))
    instant = When(Point(*day), Stop(*day, status="ended"))
    since = Point("2019", "2019-01-01", "2019-12-31", "stated", Span(*span("2019")))
    mentions = admitted, attack, mi, stent, ecg, _, _, aspirin, pneumonia, _, _ = [
        mention(
            "Admitted",
            type="encounter",
            concept="admission",
            when=When(Point(*day), Stop("2021-03-18", status="ended")),
        ),
        mention("heart\r\n  attack", concept="myocardial infarction", doc_time="before", when=instant),
        mention("MI", concept="myocardial infarction", doc_time="before"),
        mention("stented", type="procedure", when=When(Point(*day), Stop("2021-03", status="ended"))),
        mention("ECG", type="test", when=instant),
        mention("fever", polarity="negative", excluded="negated"),
        mention("gout", experiencer="other", excluded="other_person"),
        mention("aspirin", type="medication", doc_time="before_overlap", when=When(since, Stop(status="ongoing"))),
        mention("pneumonia", modality="hedged", side="left", when=When(Point(latest="2021-03-18"))),
        mention("BP", type="test", excluded="routine"),
        mention("CT", type="test", doc_time="after", excluded="planned"),
    ]
    events = [
        event("e-1", "aspirin", [aspirin], 0),
        event("e-2", "heart attack", [attack, mi], 1, codes=("MONDO:0005068", "SNOMED:22298006", "local-7")),
        event("e-3", "admission", [admitted], 2),
        event("e-4", "ECG <12-lead>\x07", [ecg], 3),
        event("e-5", "stent", [stent], 4),
        event("e-6", "pneumonia", [pneumonia], 5, modality="hedged", side="left"),
    ]
    times = [
        TimeExpression(*span("2021-03-18"), "2021-03-18", "DATE", "2021-03-18", role="note"),
        TimeExpression(*span("3/14/21"), "3/14/21", "DATE", "2021-03-14"),
        TimeExpression(*span("2019"), "2019", "DATE", "2019"),
    ]
    notes = [Note(id=NOTE, kind="discharge", date="2021-03-18", text=TEXT)]
    return Extraction(notes, [], times, mentions, "1950-02-03"), events


@pytest.fixture
def text():
    return TEXT


@pytest.fixture
def add_patient(tmp_path):
    def add(patient, extraction, events=()):
        folder = store.patient_folder(tmp_path / "out", patient)
        store.write_extraction(folder, patient, extraction)
        store.write_timeline(folder, events)

    return add


@pytest.fixture
def out(tmp_path, add_patient):
    add_patient("ann", *chart())
    return tmp_path / "out"


@pytest.fixture
def run_export(tmp_path):
    def run(format, path, *options):
        return CliRunner().invoke(
            main, ["export", str(tmp_path / "out"), "--format", format, "-o", str(path), *options]
        )

    return run


@pytest.fixture
def export(tmp_path, run_export):
    def export(format, *options, name="exported"):
        result = run_export(format, tmp_path / name, *options)
        assert result.exit_code == 0, result.output
        return tmp_path / name

    return export
