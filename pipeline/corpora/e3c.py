"""E3C's layer 1 (hltfbk/E3C-Corpus, CC BY-NC): one case report a WebAnno XMI file. For benchmarks only."""

from pathlib import Path
from xml.etree import ElementTree

from clinseq.pipeline.corpora.labels import GoldMention, GoldNote, GoldPatient, GoldTime
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_bytes
from clinseq.pipeline.records import DocTime, Modality, Polarity

_POLARITIES: dict[str | None, Polarity] = {"POS": "positive", "NEG": "negative"}
_MODALITIES: dict[str | None, Modality] = {
    "ACTUAL": "actual",
    "HEDGED": "hedged",
    "HYPOTHETICAL-IF": "hypothetical",
    "HYPOTHETICAL-OTHER": "hypothetical",
    "GENERIC": "generic",
}
# An event that contains the time of writing began before it and goes on.
_DOC_TIMES: dict[str | None, DocTime] = {
    "BEFORE": "before",
    "CONTAINS": "before_overlap",
    "IS-CONTAINED": "overlap",
    "OVERLAP": "overlap",
    "AFTER": "after",
}


def read_e3c(path: Path) -> GoldPatient:
    """A mention is an event's head word. Times keep E3C's own classes and values, such as PREPOSTEXP."""
    name = f"{path.stem}.txt"
    try:
        root = ElementTree.fromstring(read_bytes(path))
        text = root.findall("{*}Sofa")[0].attrib["sofaString"]
        mentions = [
            GoldMention(
                name,
                *_span(event),
                polarity=_POLARITIES.get(event.get("polarity")),
                modality=_MODALITIES.get(event.get("contextualModality")),
                doc_time=_DOC_TIMES.get(event.get("docTimeRel")),
            )
            for event in sorted(root.findall("{*}EVENT"), key=_span)
        ]
        times = [
            GoldTime(name, *_span(time), time.get("timex3Class", ""), time.get("value"))
            for time in sorted(root.findall("{*}TIMEX3"), key=_span)
        ]
    except (ElementTree.ParseError, LookupError, ValueError):
        raise InputError(f"{path}: not a WebAnno XMI file") from None
    return GoldPatient(path.stem, [GoldNote(name, text)], mentions, times=times)


def _span(element: ElementTree.Element) -> tuple[int, int]:
    return int(element.attrib["begin"]), int(element.attrib["end"])
