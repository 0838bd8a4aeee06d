"""Notes and their annotations as Anafora XML, in THYME's two schemas."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from clinseq.pipeline.exports.files import file_stems, write_file
from clinseq.pipeline.exports.links import chains, time_links
from clinseq.pipeline.exports.patients import Timeline, annotated_notes
from clinseq.pipeline.records import Mention, TimeExpression

ANNOTATOR = "clinseq"
Properties = Iterable[tuple[str, str]]


def write_anafora(timeline: Timeline, folder: Path) -> None:
    """Anafora wants a folder for each note, and in it the text under the same name."""
    stems = file_stems(note.id for note in timeline.notes)
    for each in annotated_notes(timeline):
        name = stems[each.note.id]
        write_file(folder / name / name, each.note.text.encode())
        for schema, xml in (
            ("Temporal-Relation", temporal_xml(name, each.mentions, each.times)),
            ("Coreference", coreference_xml(name, chains(each.mentions, each.event_of))),
        ):
            write_file(folder / name / f"{name}.{schema}.{ANNOTATOR}.completed.xml", xml)


def temporal_xml(document: str, mentions: Sequence[Mention], times: Sequence[TimeExpression] = ()) -> bytes:
    """An EVENT for each mention, a TIMEX3 for each time, and a TLINK where a time dates a mention."""
    annotations = Element("annotations")
    ids: dict[Mention | TimeExpression, str] = {}
    for mention in mentions:
        ids[mention] = _entity(annotations, document, mention, "EVENT", _event_properties(mention))
    for time in times:
        kind, properties = ("DOCTIME", []) if time.role == "note" else ("TIMEX3", [("Class", time.type)])
        ids[time] = _entity(annotations, document, time, kind, properties)
    for mention, relation, time in time_links(mentions, times):
        if relation == "during":
            link = [("Source", ids[time]), ("Type", "CONTAINS"), ("Target", ids[mention])]
        else:
            link = [("Source", ids[mention]), ("Type", f"{relation.upper()}-ON"), ("Target", ids[time])]
        _relation(annotations, document, "TLINK", "TemporalRelations", link)
    return _document(annotations)


def coreference_xml(document: str, chains: Iterable[Sequence[Mention]]) -> bytes:
    """An Identical relation for each chain of two mentions or more."""
    annotations = Element("annotations")
    markables = [[_entity(annotations, document, each, "Markable", []) for each in chain] for chain in chains]
    for first, *rest in markables:
        members = [("FirstInstance", first), *(("Coreferring_String", other) for other in rest)]
        _relation(annotations, document, "Identical", "CorefChains", members)
    return _document(annotations)


def _event_properties(mention: Mention) -> Iterator[tuple[str, str]]:
    """What clinseq does not decide has the schema's default."""
    yield "DocTimeRel", mention.doc_time.upper().replace("_", "/")
    yield "Type", "N/A"
    yield "Degree", "N/A"
    yield "Polarity", "NEG" if mention.polarity == "negative" else "POS"
    yield "ContextualModality", mention.modality.upper()
    yield "ContextualAspect", "N/A"
    yield "Permanence", "UNDETERMINED"


def _entity(parent: Element, document: str, span: Mention | TimeExpression, kind: str, properties: Properties) -> str:
    id = f"{len(parent) + 1}@e@{document}@{ANNOTATOR}"
    group = "Coreference" if kind == "Markable" else "TemporalEntities"
    fields = [("id", id), ("span", f"{span.start},{span.end}"), ("type", kind), ("parentsType", group)]
    _fill(SubElement(_fill(SubElement(parent, "entity"), fields), "properties"), properties)
    return id


def _relation(parent: Element, document: str, kind: str, group: str, properties: Properties) -> None:
    fields = [("id", f"{len(parent) + 1}@r@{document}@{ANNOTATOR}"), ("type", kind), ("parentsType", group)]
    _fill(SubElement(_fill(SubElement(parent, "relation"), fields), "properties"), properties)


def _fill(element: Element, children: Properties) -> Element:
    for name, text in children:
        SubElement(element, name).text = text
    return element


def _document(annotations: Element) -> bytes:
    data = Element("data")
    _fill(SubElement(data, "info"), [("progress", "completed")])
    SubElement(data, "schema", path="./", protocol="file").text = "temporal.schema.xml"
    data.append(annotations)
    indent(data, "\t")
    return bytes(tostring(data, encoding="UTF-8", xml_declaration=True)) + b"\n"
