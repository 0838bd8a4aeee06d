"""The records that stages pass to each other and write as JSONL. docs/formats.md describes each field.

Offsets count characters of the decoded note. Dates are ISO strings: `2021`, `2021-03` or `2021-03-14`.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT = 1

EventType = Literal["problem", "test", "procedure", "medication", "encounter"]
Polarity = Literal["positive", "negative"]
Modality = Literal["actual", "hedged", "hypothetical", "generic"]
Experiencer = Literal["patient", "other"]
DocTime = Literal["before", "before_overlap", "overlap", "after"]
Exclusion = Literal["negated", "other_person", "planned", "hypothetical", "generic", "allergy", "routine"]
Side = Literal["left", "right", "bilateral"]
Basis = Literal["stated", "computed", "note_date", "unknown"]
Edge = Literal["start", "stop"]
DateOrder = Literal["mdy", "dmy"]
NoteKind = Literal[
    "ed", "hp", "progress", "consult", "clinic", "operative", "radiology", "pathology", "discharge", "nursing",
    "letter", "other",
]  # fmt: skip

Offset = Annotated[int, Meta(ge=0)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Day = Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\d$")]
PartialDate = Annotated[str, Meta(pattern=r"^\d{4}(-\d\d){0,2}$")]


class Span(Struct, frozen=True):
    note: str
    start: Offset
    end: Offset


class SourceNote(Struct, frozen=True):
    """A note as it was read. `date` and `title` are what a table or FHIR said of it, spelled as they were there."""

    id: str
    text: str
    date: str | None = None
    title: str | None = None


class Patient(Struct, frozen=True):
    id: str
    notes: tuple[SourceNote, ...]
    birth_date: Day | None = None


class Note(Struct, frozen=True, kw_only=True):
    """`performed` is the day of the operation, examination or specimen that the header names."""

    id: str
    kind: NoteKind = "other"
    date: Day | None = None
    date_source: Literal["table", "header", "file_name"] | None = None
    admitted: Day | None = None
    discharged: Day | None = None
    performed: Day | None = None
    text: str


class Sentence(Struct, frozen=True):
    """`copied_from` is where the same words first stood in an earlier note."""

    note: str
    start: Offset
    end: Offset
    section: str
    tokens: list[tuple[int, int]]
    tags: list[str]
    copied_from: Span | None = None


class TimeExpression(Struct, frozen=True):
    """A TIMEX3. A DATE's `value` is a partial date within `earliest` and `latest`, or null if it has no anchor."""

    note: str
    start: Offset
    end: Offset
    text: str
    type: Literal["DATE", "TIME", "DURATION", "SET"]
    value: str | None
    earliest: Day | None = None
    latest: Day | None = None
    basis: Basis = "unknown"
    pattern: str = ""
    # What a header calls this date, if it is a header's: note, admitted, discharged, performed, birth, clerical.
    role: str | None = None


class Point(Struct, frozen=True):
    date: PartialDate | None = None
    earliest: Day | None = None
    latest: Day | None = None
    basis: Basis = "unknown"
    evidence: Span | None = None
    confidence: Probability | None = None


class Stop(Point, frozen=True):
    status: Literal["ended", "ongoing", "unknown"] = "unknown"


class When(Struct, frozen=True):
    """`other_starts` are the starts that were weighed and found less likely; other notes may bear one out."""

    start: Point = Point()
    stop: Stop = Stop()
    other_starts: tuple[Point, ...] = ()


class Mention(Struct, frozen=True):
    """`presence` is the probability that it belongs on the timeline."""

    id: str
    note: str
    start: Offset
    end: Offset
    text: str
    type: EventType = "problem"
    concept: str = ""
    codes: tuple[str, ...] = ()
    side: Side | None = None
    site: str | None = None
    polarity: Polarity = "positive"
    modality: Modality = "actual"
    experiencer: Experiencer = "patient"
    doc_time: DocTime = "overlap"
    excluded: Exclusion | Literal["rejected"] | None = None
    cue: str | None = None
    presence: Probability = 1.0
    when: When = When()


class Item(Struct, frozen=True):
    """One note's mentions of one event, named by the first of them."""

    id: str
    mentions: tuple[str, ...]
    start: Point = Point()
    stop: Stop = Stop()


class Endpoint(Struct, frozen=True):
    item: str
    edge: Edge
    rank: int


class NoteSequence(Struct, frozen=True):
    """A stop that is not among the endpoints lies at +∞."""

    note: str
    items: tuple[Item, ...]
    endpoints: tuple[Endpoint, ...]


class Relation(Struct, frozen=True):
    before: Probability = 0.0
    simultaneous: Probability = 0.0
    after: Probability = 0.0


class Pair(Struct, frozen=True):
    """`order` is keyed by a's edge and b's, and holds if the two are different events."""

    a: str
    b: str
    corefer: Probability = 0.0
    order: dict[Literal["start-start", "start-stop", "stop-start", "stop-stop"], Relation] = {}


class Passage(Struct, frozen=True):
    """A mention, as an event cites it."""

    id: str
    note: str
    start: Offset
    end: Offset
    text: str
    copied: bool = False
    # That this mention's item belongs to the event.
    confidence: Probability = 1.0


class PossiblySame(Struct, frozen=True):
    event: str
    probability: Probability


class Conflict(Struct, frozen=True):
    about: Literal["date", "side", "polarity"]
    mentions: tuple[str, ...]


class Event(Struct, frozen=True, kw_only=True):
    id: str
    label: str
    type: EventType
    concept: str
    # The wider concepts that this one is a kind of, so that a query needs no vocabulary of its own.
    broader: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    side: Side | None = None
    site: str | None = None
    modality: Modality = "actual"
    confidence: Probability = 1.0
    rank: int
    stop_rank: int | None = None
    rank_confidence: Probability = 1.0
    start: Point = Point()
    stop: Stop = Stop()
    mentions: tuple[Passage, ...]
    possibly_same: tuple[PossiblySame, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    corrected: bool = False


class Extraction(Struct, frozen=True):
    """All that `extract` knows of one patient. Notes are oldest first; the rest follows notes and offsets."""

    notes: list[Note]
    sentences: list[Sentence]
    times: list[TimeExpression]
    mentions: list[Mention]
    birth_date: Day | None = None
    date_order: DateOrder = "mdy"
    warnings: tuple[str, ...] = ()


def mention_id(note: str, start: int, end: int) -> str:
    return f"{note}:{start}-{end}"
