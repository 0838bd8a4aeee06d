import anafora
from pybrat.parser import BratParser

from clinseq.pipeline.exports.files import file_stems


def test_brat_lines(out, export, text):
    folder = export("brat")
    assert (folder / "ann" / "ward_clinic.txt").read_bytes() == text.encode()
    lines = (folder / "ann" / "ward_clinic.ann").read_text().splitlines()
    assert {
        "T2\tProblem 34 39;43 49\theart attack",
        "T13\tDate 53 60\t3/14/21",
        "A25\tExcluded T6 negated",
        "R2\tDuring Arg1:T2 Arg2:T13",
        "#2\tAnnotatorNotes T2\tconcept=myocardial infarction; event=e-2; start=2021-03-14",
        "*\tEquiv T2 T3",
    } <= set(lines)
    declared = {line.split("\t")[0] for line in (folder / "annotation.conf").read_text().splitlines()}
    assert {line.split()[1] for line in lines} - declared == {"AnnotatorNotes"}


def test_another_reader_of_brat_finds_the_same_words(out, export, text):
    (document,) = BratParser(error="raise").parse(export("brat") / "ann")
    assert len(document.entities) == 14
    for entity in document.entities:
        assert " ".join(text[span.start : span.end] for span in entity.spans) == entity.mention


def test_anaforatools_reads_it(out, export, text):
    folder = export("anafora") / "ann"
    ((subfolder, name, (coreference, temporal)),) = [(a, b, sorted(c)) for a, b, c in anafora.walk(str(folder))]
    assert (folder / subfolder / name).read_bytes() == text.encode()
    assert temporal == "ward_clinic.Temporal-Relation.clinseq.completed.xml"

    def words(entity):
        return text[slice(*entity.spans[0])]

    annotations = anafora.AnaforaData.from_file(str(folder / subfolder / temporal)).annotations
    events = {words(each): each.properties for each in annotations.select_type("EVENT")}
    assert len(events) == 11
    assert (events["fever"]["Polarity"], events["pneumonia"]["ContextualModality"]) == ("NEG", "HEDGED")
    assert (events["aspirin"]["DocTimeRel"], events["CT"]["DocTimeRel"]) == ("BEFORE/OVERLAP", "AFTER")
    assert list(map(words, annotations.select_type("DOCTIME"))) == ["2021-03-18"]
    links = [each.properties for each in annotations.select_type("TLINK")]
    assert {(words(link["Source"]), link["Type"], words(link["Target"])) for link in links} >= {
        ("3/14/21", "CONTAINS", "ECG"),
        ("aspirin", "BEGINS-ON", "2019"),
    }
    (chain,) = anafora.AnaforaData.from_file(str(folder / subfolder / coreference)).annotations.select_type("Identical")
    assert words(chain.properties["Coreferring_String"]) == "MI"


def test_file_names_are_plain_and_distinct():
    stems = file_stems(["a.txt", "A.TXT", "a", "a~2", "../b@c.d", ".txt"])
    assert list(stems.values()) == ["a", "A~2", "a~3", "a_2", "___b_c_d", "_"]
