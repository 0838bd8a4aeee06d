import pytest

from clinseq.pipeline.corpora.anafora import read_anafora
from clinseq.pipeline.corpora.labels import GoldLink, GoldTime
from clinseq.pipeline.errors import InputError

TEXT = "A mass in the colon on May 2. No bleeding. The mass will need surgery."


def entity(name, words, kind, start=0, **properties):
    start = TEXT.index(words, start)
    fields = "".join(f"<{key}>{value}</{key}>" for key, value in properties.items())
    span = f"<span>{start},{start + len(words)}</span>"
    return f"<entity><id>{name}</id>{span}<type>{kind}</type><properties>{fields}</properties></entity>"


def relation(kind, **properties):
    fields = "".join(f"<{key}>{value}</{key}>" for key, value in properties.items())
    return f"<relation><type>{kind}</type><properties>{fields}</properties></relation>"


EVENTS = [
    entity(1, "mass", "EVENT", DocTimeRel="BEFORE/OVERLAP", Polarity="POS", ContextualModality="ACTUAL"),
    entity(2, "bleeding", "EVENT", Polarity="NEG"),
    entity(3, "mass", "EVENT", 10),
    entity(4, "surgery", "EVENT", DocTimeRel="AFTER"),
    entity(5, "May 2", "TIMEX3", Class="DATE"),
]
FILES = {
    "Temporal-Entity.gold": EVENTS,
    "Temporal-Relation.gold": [
        *EVENTS,
        relation("TLINK", Source=1, Type="BEFORE", Target=4),
        relation("TLINK", Source=5, Type="CONTAINS", Target=1),
    ],
    "Coreference.gold": [
        entity(1, "The mass", "Markable"),
        entity(2, "A mass in the colon", "Markable"),
        relation("Identical", FirstInstance=2, Coreferring_String=1),
    ],
    "Temporal-Entity.kim": [entity(1, "colon", "EVENT")],
}


def write(folder, files=FILES):
    folder.mkdir(parents=True)
    (folder / folder.name).write_text(TEXT)
    for name, annotations in files.items():
        xml = f"<data><annotations>{''.join(annotations)}</annotations></data>"
        (folder / f"{folder.name}.{name}.completed.xml").write_text(xml)


def test_thyme(tmp_path):
    for name in ("ID001_clinic_001", "ID001_path_002", "ID002_clinic_004"):
        write(tmp_path / name)
    first, second = read_anafora(tmp_path)
    assert (first.id, [note.id for note in first.notes]) == ("ID001", ["ID001_clinic_001.txt", "ID001_path_002.txt"])
    assert [(TEXT[m.start : m.end], m.status, m.doc_time, m.event) for m in second.mentions] == [
        ("mass", None, "before_overlap", "chain1"),
        ("bleeding", "negated", None, None),
        ("mass", None, None, "chain1"),
        ("surgery", "planned", "after", None),
    ]
    assert second.times == [GoldTime("ID002_clinic_004.txt", 23, 28, "DATE")]
    assert first.links == [GoldLink(0, 3, "before"), GoldLink(4, 7, "before")]
    assert [event.id for event in first.events] == ["chain1", "chain2"]


def test_other_notes_belong_to_the_folder_that_holds_them(tmp_path):
    for name in ("ann/ed", "ann/ward", "bob/ed", "loose"):
        write(tmp_path / name)
    assert {patient.id: len(patient.notes) for patient in read_anafora(tmp_path)} == {"ann": 2, "bob": 1, "loose": 1}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"T.kim": EVENTS, "T.lee": EVENTS}, "several annotators"),
        ({"T.gold": ["<entity>"]}, "not XML"),
        ({"T.gold": [EVENTS[0].replace("2,6", "2,600")]}, "no span within"),
    ],
)
def test_faults(tmp_path, files, cause):
    write(tmp_path / "note", files)
    with pytest.raises(InputError, match=cause):
        read_anafora(tmp_path)


def test_a_text_that_no_longer_fits_its_offsets_is_refused(tmp_path):
    write(tmp_path / "note")
    (tmp_path / "note" / "note").write_text(f"\n{TEXT}")
    with pytest.raises(InputError, match="4 of 4 events cut a word"):
        read_anafora(tmp_path)
