"""Note dates and time expressions, on a split of the project's corpus and on a folder of E3C files.

python benchmarks/time_expressions.py --corpus corpus/dev --e3c DATA/e3c/test
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from clinseq.pipeline.corpora.e3c import read_e3c
from clinseq.pipeline.corpora.inline import read_inline
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import Span, TimeExpression
from clinseq.pipeline.text.copies import mark_copies
from clinseq.pipeline.text.sentences import split_sentences
from clinseq.pipeline.times.note_dates import date_notes
from clinseq.pipeline.times.phrases import find_phrases
from clinseq.pipeline.times.resolve import resolve_times

# E3C's conventions, from its train split. It marks no ages and no "on admission", and leaves out the event counted
# from. It keeps modifiers ("another 4 weeks"), and marks gestational ages and words such as "postoperative".
UNMARKED = {"at_admission", "at_discharge", "before_admission", "at_birth", "age", "years_of_age", "life_stage"}
EVENT_TAIL = re.compile(r" (?:before|prior|preceding|after|following|since|from|into|of|post\S*)\b.*", re.DOTALL)
MODIFIER = re.compile(r"\b(?:the(?: first| previous)?|a total of|a period of|another|almost|at least) $", re.IGNORECASE)
WITH_EVENT = {"before_event", "after_event", "amount_postop", "day_of_stay", "day_postoperative", "nth_hospital_day"}
ALSO_MARKED = re.compile(
    r"\b(?:(?:post|pre|intra|peri)-?operative(?:ly)?|(?:after|during) surgery|post delivery|recently"
    r"|(?<=at )(?:that|the) time|\d+(?:\.\d)? weeks(?=['’]? (?:of )?gestation)"
    r"|day \d+|the (?:second|third|fourth|fifth|sixth) week)\b",
    re.IGNORECASE,
)


def e3c_spans(text: str) -> Iterator[tuple[int, int]]:
    spans = []
    for phrase in find_phrases(text):
        start, end = phrase.start, phrase.end
        if phrase.pattern in WITH_EVENT and (tail := EVENT_TAIL.search(text, start, end)):
            end = tail.start()
        if phrase.pattern in ("next_day", "duration") and (words := MODIFIER.search(text, max(start - 16, 0), start)):
            start = words.start()
        if phrase.pattern not in UNMARKED:
            spans.append((start, end))
    yield from spans
    for word in ALSO_MARKED.finditer(text):
        if not any(start < word.end() and word.start() < end for start, end in spans):
            yield word.span()


def count_spans(gold: set, found: set) -> Counter:
    return Counter(gold=len(gold), found=len(found), right=len(gold & found))


def same_value(found: TimeExpression, kind: str, value: str | None) -> bool:
    """The corpus gives frequencies and clock times no value."""
    return found.type == kind and (kind in ("SET", "TIME") or found.value == value)


def count_patient(gold: GoldPatient) -> Counter:
    dated = date_notes(gold.unlabelled(), None)
    sentences = mark_copies(dated.notes, [sentence for note in dated.notes for sentence in split_sentences(note)])
    phrases = {note.id: find_phrases(note.text) for note in dated.notes}
    operations = [Span(each.note, each.start, each.end) for each in gold.mentions if each.type == "procedure"]
    found = {(time.note, time.start, time.end): time for time in resolve_times(dated, phrases, sentences, operations)}
    wanted = {(time.note, time.start, time.end): time for time in gold.times}
    notes = {note.id: note for note in dated.notes}
    return count_spans(set(wanted), set(found)) + Counter(
        notes=len(notes),
        dates=sum(notes[note.id].date == note.date for note in gold.notes),
        kinds=sum(notes[note.id].kind == note.kind for note in gold.notes),
        values=sum(same_value(found[key], time.type, time.value) for key, time in wanted.items() if key in found),
    )


def share(part: int, whole: int) -> str:
    return f"{part / whole if whole else 0:.3f} ({part}/{whole})"


def span_figures(counts: Counter) -> str:
    right, found, gold = counts["right"], counts["found"], counts["gold"]
    return f"P {share(right, found)}  R {share(right, gold)}  F1 {2 * right / max(found + gold, 1):.3f}"


def report_corpus(folder: Path) -> None:
    counts = sum((count_patient(read_inline(each)) for each in sorted(folder.iterdir()) if each.is_dir()), Counter())
    print("note dates right         ", share(counts["dates"], counts["notes"]))
    print("note kinds right         ", share(counts["kinds"], counts["notes"]))
    print("time spans, exact        ", span_figures(counts))
    print("values right, exact spans", share(counts["values"], counts["right"]))


def report_e3c(folder: Path) -> None:
    plain, converted = Counter(), Counter()
    for path in sorted(folder.glob("*.xml")):
        case = read_e3c(path)
        text, gold = case.notes[0].text, {(time.start, time.end) for time in case.times}
        plain += count_spans(gold, {(phrase.start, phrase.end) for phrase in find_phrases(text)})
        converted += count_spans(gold, set(e3c_spans(text)))
    print("E3C spans, as found      ", span_figures(plain))
    print("E3C spans, its convention", span_figures(converted))


@click.command(help=__doc__)
@click.option("--corpus", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A folder of patients.")
@click.option("--e3c", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A folder of XMI files.")
def main(corpus: Path | None, e3c: Path | None) -> None:
    if corpus is None and e3c is None:
        raise click.UsageError("give --corpus, --e3c or both")
    try:
        if corpus:
            report_corpus(corpus)
        if e3c:
            report_e3c(e3c)
    except InputError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
