"""timeline.html: one patient's timeline beside the notes, to read and to correct."""

from pathlib import Path

from msgspec import Struct

from clinseq.pipeline.corrections.apply import apply_corrections
from clinseq.pipeline.jsonl import read_jsonl, write_atomically
from clinseq.pipeline.outputs.date_words import point_words, stop_words
from clinseq.pipeline.outputs.document import document
from clinseq.pipeline.records import Event, EventType, Mention, Note
from clinseq.pipeline.store import CORRECTIONS, MENTIONS, NOTES, PAGE, read_extraction, read_manifest, read_timeline

_STYLES = ("base.css", "page.css", "chart.css", "reader.css", "print.css")
_SCRIPTS = (
    "dom.js", "record.js", "review.js", "state.js", "scale.js", "axis.js", "chart.js", "tables.js", "note.js",
    "forms.js", "details.js", "toolbar.js", "keys.js", "page.js",
)  # fmt: skip


class _ShownEvent(Struct, frozen=True):
    event: Event
    start_words: str
    stop_words: str
    # For each mention in a conflict, its side of the story.
    claims: dict[str, str]


class _LeftOff(Struct, frozen=True):
    id: str
    note: str
    start: int
    end: int
    text: str
    type: EventType
    reason: str
    cue: str | None


class _Page(Struct, frozen=True):
    patient: str
    birth_date: str | None
    warnings: tuple[str, ...]
    notes: list[Note]
    events: list[_ShownEvent]
    left_off: list[_LeftOff]


def write_page(folder: Path) -> Path:
    manifest, events = read_manifest(folder), read_timeline(folder)
    mentions = {mention.id: mention for mention in _reviewed_mentions(folder)}
    cited = {passage.id for event in events for passage in event.mentions}
    page = _Page(
        manifest.patient,
        manifest.birth_date,
        manifest.warnings,
        read_jsonl(folder / NOTES, Note),
        [_shown(event, mentions, manifest.birth_date) for event in events],
        [_left_off(mention) for mention in mentions.values() if mention.id not in cited],
    )
    write_atomically(folder / PAGE, document("page.html", _STYLES, _SCRIPTS, page))
    return folder / PAGE


def _reviewed_mentions(folder: Path) -> list[Mention]:
    """Only corrections need the rest of the extraction, which takes longer to read than the page to write."""
    if (folder / CORRECTIONS).exists():
        return apply_corrections(read_extraction(folder), folder)[0].mentions
    return read_jsonl(folder / MENTIONS, Mention)


def _shown(event: Event, mentions: dict[str, Mention], birth_date: str | None) -> _ShownEvent:
    claims: dict[str, list[str]] = {}
    for conflict in event.conflicts:
        for mention in filter(None, map(mentions.get, conflict.mentions)):
            said = {
                "date": point_words(mention.when.start, birth_date),
                "side": mention.side or "no side",
                "polarity": "denied" if mention.polarity == "negative" else "affirmed",
            }
            claims.setdefault(mention.id, []).append(said[conflict.about])
    return _ShownEvent(
        event,
        point_words(event.start, birth_date),
        stop_words(event.start, event.stop),
        {mention: ", ".join(words) for mention, words in claims.items()},
    )


def _left_off(mention: Mention) -> _LeftOff:
    """A mention that is not excluded itself is off the timeline when its event was too unlikely."""
    reason = mention.excluded or "unlikely"
    return _LeftOff(
        mention.id, mention.note, mention.start, mention.end, mention.text, mention.type, reason, mention.cue
    )
