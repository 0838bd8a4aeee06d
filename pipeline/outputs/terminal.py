"""A timeline as plain text."""

import textwrap
import unicodedata
from collections.abc import Mapping, Sequence

from clinseq.pipeline.outputs.date_words import point_words, stop_words
from clinseq.pipeline.records import Event

HEADINGS = ("#", "Start", "Type", "Event", "Stop", "Notes")
LABEL_WIDTH = 44
NOTES_NAMED = 2


def inert(text: str) -> str:
    """One line, in which escape codes and direction marks are spelled out instead of obeyed."""
    return "".join(
        character.encode("unicode_escape").decode() if unicodedata.category(character)[0] == "C" else character
        for character in " ".join(text.split())
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def full_label(label: str, side: str | None) -> str:
    """With the side, unless the label has it."""
    return f"{label} ({side})" if side and side not in label.lower() else label


def timeline_text(patient: str, events: Sequence[Event], birth_date: str | None = None, quote: bool = False) -> str:
    """`quote` lists each event's mentions below it."""
    heading = f"{inert(patient)}: {counted(len(events), 'event')}"
    if not events:
        return heading
    numbers = {event.id: number for number, event in enumerate(events, 1)}
    rows = [_rows(event, numbers, birth_date) for event in events]
    widths = [max(map(len, column)) for column in zip(HEADINGS, *(row for own in rows for row in own), strict=True)]

    def line(cells: Sequence[str]) -> str:
        return "  ".join([cells[0].rjust(widths[0]), *map(str.ljust, cells[1:], widths[1:])]).rstrip()

    lines = [heading, line(HEADINGS)]
    for event, own in zip(events, rows, strict=True):
        lines += map(line, own)
        if quote:
            margin = " " * (widths[0] + 4)
            lines += (margin + inert(f'{each.note}:{each.start} "{each.text}"') for each in event.mentions)
    return "\n".join(lines)


def _rows(event: Event, numbers: Mapping[str, int], birth_date: str | None) -> list[tuple[str, ...]]:
    """A long label, and the flags, go on below in the label's column."""
    flags = "".join(f" [{flag}]" for flag in _flags(event, numbers)).replace(" ", "\N{NO-BREAK SPACE}")
    label = inert(full_label(event.label, event.side)) + flags.replace("\N{NO-BREAK SPACE}[", " [")
    first, *rest = [part.replace("\N{NO-BREAK SPACE}", " ") for part in textwrap.wrap(label, LABEL_WIDTH)] or [""]
    notes = list(dict.fromkeys(mention.note for mention in event.mentions))
    named = inert(", ".join(notes[:NOTES_NAMED])) + f" +{len(notes) - NOTES_NAMED}" * (len(notes) > NOTES_NAMED)
    start, stop = point_words(event.start, birth_date), stop_words(event.start, event.stop)
    return [
        (str(numbers[event.id]), start, event.type, first, stop, named),
        *(("", "", "", part, "", "") for part in rest),
    ]


def _flags(event: Event, numbers: Mapping[str, int]) -> list[str]:
    flags = ["suspected"] * (event.modality == "hedged")
    flags += dict.fromkeys(f"{conflict.about} conflict" for conflict in event.conflicts)
    flags += (f"same as #{numbers[other.event]}?" for other in event.possibly_same if other.event in numbers)
    return flags + ["corrected"] * event.corrected
