"""Finds a correction's words in the notes as they are now."""

from collections.abc import Mapping

from clinseq.pipeline.corrections.actions import Quote
from clinseq.pipeline.records import Span


def locate(quote: Quote, texts: Mapping[str, str]) -> Span | None:
    """None unless exactly one place fits: a correction on the wrong words is worse than one that is reported."""
    text = texts.get(quote.note)
    if text is None:
        return _in_renamed_note(quote, texts)
    if _stands_in_place(quote, text):
        return Span(quote.note, quote.start, quote.end)
    if quote.before or quote.after:
        passage = quote.before + quote.text + quote.after
        found = text.find(passage)
        if found >= 0 and text.find(passage, found + 1) < 0:
            start = found + len(quote.before)
            return Span(quote.note, start, start + len(quote.text))
    return None


def _stands_in_place(quote: Quote, text: str) -> bool:
    start = quote.start - len(quote.before)
    return start >= 0 and text.startswith(quote.before + quote.text + quote.after, start)


def _in_renamed_note(quote: Quote, texts: Mapping[str, str]) -> Span | None:
    if not (quote.before or quote.after):
        return None
    notes = [note for note, text in texts.items() if _stands_in_place(quote, text)]
    return Span(notes[0], quote.start, quote.end) if len(notes) == 1 else None
