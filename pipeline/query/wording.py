"""Questions and answers as plain text."""

from collections.abc import Iterator
from itertools import groupby, islice

from clinseq.pipeline.outputs.date_words import point_words, stop_words
from clinseq.pipeline.outputs.terminal import full_label, inert
from clinseq.pipeline.query.answers import Answer, Question, Quote
from clinseq.pipeline.query.windows import FIRST_DAY

MOST_EVENTS, MOST_QUOTES = 5, 2


def question_lines(question: Question) -> Iterator[str]:
    """How the question was read, so that a misread term is seen."""
    parts = [f"{question.subject}, or a kind of it"]
    if window := question.window:
        days = {FIRST_DAY: "by", window.last: "on"}.get(window.first, f"from {window.first} to")
        parts.append(f"{'active' if question.active else 'starting'} {days} {window.last}")
    parts += (f"{relation} {other}" for relation, other in question.relations.items())
    parts += [f"at least {question.at_least} times"] * (question.at_least > 1)
    yield inert(f"Asking for {', '.join(parts)}.")
    for subject in (question.subject, *question.relations.values()):
        if not subject.term.source:
            yield inert(f'warning: "{subject.term.concept}" is not in the vocabulary, so only these words are found.')


def answer_text(answer: Answer) -> str:
    """With the first few of the passages that the answer rests on."""
    lines = [inert(f"{answer.patient}: {answer.answer} ({answer.reason})")]
    events = answer.events or answer.other_events
    for event in events[:MOST_EVENTS]:
        when = ", ".join(
            filter(None, (point_words(event.start, answer.birth_date), stop_words(event.start, event.stop)))
        )
        caveats = "".join(f" [{caveat}]" for caveat in event.caveats)
        lines.append("  " + inert(f"{full_label(event.label, event.side)}: {when}{caveats}"))
        first_of_each_note = (next(quotes) for _, quotes in groupby(event.mentions, lambda quote: quote.note))
        lines += (f"    {_quoted(quote)}" for quote in islice(first_of_each_note, MOST_QUOTES))
    left_off = [] if answer.events else answer.left_off
    lines += (f"  [{quote.excluded}] {_quoted(quote)}" for quote in left_off[:MOST_QUOTES])
    if more := len(events[MOST_EVENTS:]) + len(left_off[MOST_QUOTES:]):
        lines.append(f"  and {more} more; --json lists all")
    return "\n".join(lines)


def _quoted(quote: Quote) -> str:
    return inert(f'{quote.note}:{quote.start} "{quote.passage}"')
