"""Note dates and time expressions, on a split of the project's corpus and on a folder of E3C files.

python benchmarks/time_expressions.py --corpus corpus/dev --e3c DATA/e3c/test --e3c-train DATA/e3c/train
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

import click
import numpy as np
from time_crf import FOLDS, RECIPES, Case, Recipe, Spans, cross_validate, train_and_tag

from clinseq.pipeline.corpora.e3c import read_e3c
from clinseq.pipeline.corpora.inline import read_inline
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import Note, Span, TimeExpression
from clinseq.pipeline.text.copies import mark_copies
from clinseq.pipeline.text.sentences import split_sentences
from clinseq.pipeline.times.note_dates import date_notes
from clinseq.pipeline.times.phrases import find_phrases
from clinseq.pipeline.times.resolve import resolve_times

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

# E3C's conventions, from its train split. It marks no ages and no "on admission", and leaves out the event counted
# from. It keeps modifiers ("another 4 weeks"), and marks gestational ages and words such as "postoperative".
UNMARKED = {"at_admission", "at_discharge", "before_admission", "at_birth", "age", "years_of_age", "life_stage"}
EVENT_TAIL = re.compile(r" (?:before|prior|preceding|after|following|since|from|into|of|post\S*)\b.*", re.DOTALL)
MODIFIER = re.compile(r"\b(?:the(?: first| previous)?|a total of|a period of|another|almost|at least) $", re.IGNORECASE)
WITH_EVENT = {"before_event", "after_event", "day_of_stay", "day_postoperative", "nth_hospital_day"}
ALSO_MARKED = re.compile(
    r"\b(?:(?:post|pre|intra|peri)-?operative(?:ly)?|(?:after|during) surgery|post delivery|recently"
    r"|(?<=at )(?:that|the) time(?! of admission)|night(?:time)?|daytime|soon after"
    r"|\d+(?:\.\d)? weeks(?=['’]? (?:of )?gestation)"
    r"|day \d+|the (?:second|third|fourth|fifth|sixth) week)\b",
    re.IGNORECASE,
)


def e3c_spans(text: str) -> Iterator[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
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
        # In "2 years after surgery", the event counted from is no second span.
        if not any(start < word.end() and word.start() <= end + 1 for start, end in spans):
            yield word.span()


def count_spans(gold: Set[object], found: Set[object]) -> Counter[str]:
    return Counter(gold=len(gold), found=len(found), right=len(gold & found))


def same_value(found: TimeExpression, kind: str, value: str | None) -> bool:
    """The corpus gives frequencies and clock times no value."""
    return found.type == kind and (kind in ("SET", "TIME") or found.value == value)


def count_patient(gold: GoldPatient) -> Counter[str]:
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


def pooled(counts: Sequence[Counter[str]]) -> Counter[str]:
    return sum(counts, Counter[str]())


def f1(counts: Counter[str]) -> float:
    return 2 * counts["right"] / max(counts["found"] + counts["gold"], 1)


def span_figures(counts: Counter[str]) -> str:
    right = counts["right"]
    return f"P {share(right, counts['found'])}  R {share(right, counts['gold'])}  F1 {f1(counts):.3f}"


def report_corpus(folder: Path) -> None:
    counts = pooled([count_patient(read_inline(each)) for each in sorted(folder.iterdir()) if each.is_dir()])
    print("note dates right         ", share(counts["dates"], counts["notes"]))
    print("note kinds right         ", share(counts["kinds"], counts["notes"]))
    print("time spans, exact        ", span_figures(counts))
    print("values right, exact spans", share(counts["values"], counts["right"]))


def read_cases(folder: Path) -> list[Case]:
    cases = []
    for path in sorted(folder.glob("*.xml")):
        labelled = read_e3c(path)
        note = Note(id=path.name, text=labelled.notes[0].text)
        gold = frozenset((time.start, time.end) for time in labelled.times)
        converted = frozenset(e3c_spans(note.text))
        cases.append(Case(note.text, split_sentences(note), find_phrases(note.text), converted, gold))
    if not cases:
        raise InputError(f"{folder}: holds no .xml files")
    return cases


def count_cases(cases: Sequence[Case], found: Sequence[Spans]) -> list[Counter[str]]:
    return [count_spans(case.gold, spans) for case, spans in zip(cases, found, strict=True)]


def report_spans(name: str, cases: Sequence[Case], found: Sequence[Spans]) -> None:
    """The interval resamples whole cases, since the spans of one case share an author and a labeller."""
    counts = count_cases(cases, found)
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    low, high = np.percentile([f1(pooled([counts[each] for each in draw])) for draw in draws], [2.5, 97.5])
    print(f"{name:25} {span_figures(pooled(counts))}  95% {low:.3f} to {high:.3f}")


def choose_recipe(taught: Sequence[Case]) -> Recipe:
    """The best by cross-validation; of equals, the first."""
    counts = {}
    for recipe in RECIPES:
        counts[recipe] = pooled(count_cases(taught, cross_validate(recipe, taught)))
        print(f"cross-validated: {recipe!s:38} {span_figures(counts[recipe])}", flush=True)
    best = max(counts, key=lambda recipe: f1(counts[recipe]))
    print("chosen:", best)
    return best


def report_e3c(folder: Path | None, train_folder: Path | None) -> None:
    cases = read_cases(folder) if folder else []
    taught = read_cases(train_folder) if train_folder else []
    if taught and len(taught) < FOLDS:
        raise InputError(f"{train_folder}: cross-validation needs at least {FOLDS} cases")
    if {case.text for case in cases} & {case.text for case in taught}:
        raise InputError(f"{folder}: shares cases with {train_folder}, on which the CRF is trained")
    recipe = choose_recipe(taught) if taught else None
    if cases:
        report_spans("E3C spans, as found", cases, [case.matched for case in cases])
        report_spans("E3C spans, its convention", cases, [case.converted for case in cases])
        if recipe:
            report_spans("E3C spans, CRF", cases, train_and_tag(recipe, taught, cases))


@click.command(help=__doc__)
@click.option("--corpus", type=FOLDER, help="A folder of patients.")
@click.option("--e3c", type=FOLDER, help="A folder of XMI files to score.")
@click.option("--e3c-train", type=FOLDER, help="Other XMI files, on which a CRF is chosen and trained.")
def main(corpus: Path | None, e3c: Path | None, e3c_train: Path | None) -> None:
    if not (corpus or e3c or e3c_train):
        raise click.UsageError("give at least one of --corpus, --e3c and --e3c-train")
    try:
        if corpus:
            report_corpus(corpus)
        report_e3c(e3c, e3c_train)
    except InputError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
