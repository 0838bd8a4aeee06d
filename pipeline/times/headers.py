"""Reads what a note's header says: what each date is, the kind of note, and the record number."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import cast

from msgspec import Struct

from clinseq.pipeline.records import NoteKind, SourceNote
from clinseq.pipeline.times.meanings import CalendarDate, Phrase
from clinseq.pipeline.times.words import WEEKDAYS

_LEXICON = tomllib.loads(files("clinseq.configs").joinpath("lexicons/note_headers.toml").read_text("utf-8"))
_FIELDS: dict[str, str] = {cue: field for field, cues in _LEXICON["fields"].items() for cue in cues}
_ELSEWHERE = frozenset(_LEXICON["elsewhere"].split())
_KINDS = {cue: cast(NoteKind, kind) for kind, cues in _LEXICON["kinds"].items() for cue in cues}
_KIND_RANKS = {kind: rank for rank, kind in enumerate(_LEXICON["kinds"])}
_FILLERS = frozenset(["date", "dates", "time", "datetime", "of", "on", "the", "at", "and", "am", "pm", *WEEKDAYS])

_WORDS = re.compile(r"[a-z]+")
_COLUMN_GAP = re.compile(r"\s{2,}|[\t|;]")
_TO = re.compile(r"(?: \d\d:?\d\d)? ?(?:-|–|—|to|through|until) ?")
_RECORD_NUMBER = re.compile(
    r"\b(mrn|medical record (?:number|no)|nhs (?:number|no)|hospital (?:number|no))\b[ .:#\t]{0,40}"
    r"([a-z]{0,3}-?\d{1,12}(?:[ -]\d{2,8}(?![\d/.:])){0,3})",
    re.IGNORECASE,
)
_HEAD_LINES = 25
_LABEL_WIDTH = 120


class Field(Struct, frozen=True):
    """A whole date with what the note calls it: a key of the lexicon's `fields`, or "bare". `prose`: in a sentence."""

    start: int
    name: str
    written: CalendarDate
    prose: bool = False


def read_fields(text: str, dates: list[Phrase]) -> list[Field]:
    head_end = sum(len(line) + 1 for line in text.split("\n", _HEAD_LINES)[:_HEAD_LINES])
    fields: list[Field] = []
    previous_end = 0
    previous: Field | None = None
    for phrase in dates:
        written = cast(CalendarDate, phrase.meaning)
        lead = text[max(previous_end, phrase.start - _LABEL_WIDTH) : phrase.start]
        if previous and previous.name in ("admitted", "visit", "note", "bare") and _TO.fullmatch(lead):
            fields[-1] = Field(previous.start, "admitted", previous.written, previous.prose)
            previous = Field(phrase.start, "discharged", written, previous.prose)
        else:
            name, prose = _name(text, phrase, lead, phrase.start < head_end)
            previous = Field(phrase.start, name, written, prose) if name else None
        if previous:
            fields.append(previous)
        previous_end = phrase.end
    return fields


def _name(text: str, phrase: Phrase, lead: str, in_head: bool) -> tuple[str | None, bool]:
    above, _, line = lead.lower().rpartition("\n")
    label = _COLUMN_GAP.split(line.rstrip(" \t.:_|*=-–—[("))[-1]
    rest = text[phrase.end : phrase.end + _LABEL_WIDTH].partition("\n")[0]
    punctuated = line.rstrip(" \t*").endswith((":", "..", "|", "=")) or line.endswith(("  ", "\t"))
    if not _WORDS.search(label):
        label = _label_above(text, phrase.start)
        punctuated = bool(label)
    # An earlier field of the same line is no part of this one's name.
    own = label.rpartition(":")[2]
    words = _WORDS.findall(own)
    content = [word for word in words if word not in _FILLERS]
    name = _cued(content)
    if name == "birth":
        return name, False
    if _ELSEWHERE.intersection(content[-4:]) and name not in ("signed", "clerical"):
        return None, False
    if name and (punctuated or (in_head and len(content) <= 4 and not re.match(r"\.| [a-z]", rest))):
        return name, False
    if re.search(r"\b(?:e-?)?(?:signed|dictated|authenticated)\b", line + above[-60:] * (not content)):
        return "signed", False
    if not name and words[-1:] in (["date"], ["time"], ["datetime"]) and "date" in own:
        return ("note", False) if in_head or not content else (None, False)
    if in_head and not name and len(content) <= 8 and len(_WORDS.findall(rest.lower())) <= 8 and rest[:1] != ".":
        return _cued(_WORDS.findall(label), anywhere=True) or "bare", bool(content) and not _kind_of(label)
    if cued := _cued(_WORDS.findall(re.split(r"(?<=[a-z]{4})\. ", own)[-1])[-10:], anywhere=True):
        return (cued, True) if cued in ("admitted", "discharged") or (cued == "visit" and in_head) else (None, False)
    return ("bare", True) if not content and not _WORDS.search(rest.lower()) else (None, False)


def _label_above(text: str, start: int) -> str:
    """The name of a field whose value stands below it, alone or in the same column of a table."""
    lines = text[max(start - 4 * _LABEL_WIDTH, 0) : start].lower().split("\n")
    above = [line for line in lines[-3:-1] if _WORDS.search(line)]
    if not above or re.search(r"\d", above[-1]):
        return ""
    names, values = _COLUMN_GAP.split(above[-1].strip(" |\r")), _COLUMN_GAP.split(lines[-1].lstrip(" |"))
    names = [name for name in names if name.strip()]
    column = sum(1 for value in values if value.strip())
    label = names[column].strip() if column < len(names) else ""
    return label.rstrip(":") if label.endswith(":") or "date" in label or len(names) > 1 else ""


def _cued(words: list[str], anywhere: bool = False) -> str | None:
    for end in range(len(words), 0 if anywhere else max(len(words) - 1, 0), -1):
        for start in range(max(end - 3, 0), end):
            cue = " ".join(words[start:end])
            # A lone letter is a cue only as the whole name: "D:" and "T:" under a dictation, but not "M.D.".
            if cue in _FIELDS and (len(cue) > 2 or len(words) == 1 or cue in ("dc", "op")):
                return _FIELDS[cue]
    return None


def note_kind(note: SourceNote) -> NoteKind:
    """From the title that came with the note, else a title in its first lines, else its file name."""
    file_name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", note.id.rpartition("/")[2])
    titles = list(_titles(note.text))
    named = [title for title in titles if re.search(r"note|report|summary|letter|physical|type|h ?& ?p", title)]
    return next(filter(None, map(_kind_of, [note.title or "", *named, file_name, *titles])), "other")


def _titles(text: str) -> Iterator[str]:
    lines = [line.strip() for line in text[:2000].lower().splitlines() if _WORDS.search(line)]
    for line in lines[:14]:
        cell = _COLUMN_GAP.split(line)[0]
        name, colon, value = cell.partition(":")
        if re.search(r"\b(?:type|title|exam|examination|study)\b", name) and "date" not in name:
            yield line[:100]
        elif line.startswith("dear "):
            yield "dear"
        elif len(name) < 70 and "date" not in name and not (colon and value) and not cell.endswith((".", ":")):
            yield name


def _kind_of(title: str) -> NoteKind | None:
    words = _WORDS.findall(title.lower())
    kinds = []
    start = 0
    while start < len(words):
        size = next((size for size in (3, 2, 1) if " ".join(words[start : start + size]) in _KINDS), 0)
        if size:
            kinds.append(_KINDS[" ".join(words[start : start + size])])
        start += size or 1
    return min(kinds, key=_KIND_RANKS.__getitem__, default=None)


def record_numbers(text: str) -> dict[str, str]:
    """The first number of each scheme (MRN, NHS, hospital) near the top, as bare digits."""
    numbers: dict[str, str] = {}
    for scheme, value in _RECORD_NUMBER.findall(text[:1500]):
        numbers.setdefault(scheme[0].lower(), re.sub(r"\D", "", value).lstrip("0"))
    return numbers
