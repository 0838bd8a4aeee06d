import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from clinseq.pipeline.corrections.apply import apply_corrections
from clinseq.pipeline.records import Extraction, Mention, Note, Point, Sentence, Span, Stop, When
from clinseq.pipeline.timeline.bindings import Bindings

TEXTS = {
    "a": "Admitted with severe chest pain. NSTEMI confirmed. Left knee pain too.",
    "b": "Since her heart attack she is well. No gout.",
    "c": "Second MI last week.",
}
MARCH = Point("2021-03", "2021-03-01", "2021-03-31", "stated")


def quote(note, words, **fields):
    text = TEXTS[note]
    start = text.index(words)
    end = start + len(words)
    context = {"before": text[max(0, start - 10) : start], "after": text[end : end + 10]}
    return {"note": note, "start": start, "end": end, "text": words, **context, **fields}


def mention(note, words, texts=TEXTS, **fields):
    start = texts[note].index(words)
    return Mention(f"{note}:{start}-{start + len(words)}", note, start, start + len(words), words, **fields)


def extraction(*mentions, texts=TEXTS, sentences=()):
    notes = [Note(id=name, date="2021-06-01", text=text) for name, text in texts.items()]
    return Extraction(notes, list(sentences), [], list(mentions))


NSTEMI, ATTACK, MI = quote("a", "NSTEMI"), quote("b", "heart attack"), quote("c", "MI")
A, B, C = "a:33-39", "b:10-22", "c:7-9"
TAGGED = extraction(mention("a", "NSTEMI"), mention("b", "heart attack"), mention("c", "MI"))


def line(action, *mentions, **fields):
    return {"action": action, "patient": "p", "mentions": mentions, **fields}


@pytest.fixture(scope="module")
def apply(tmp_path_factory):
    folder = tmp_path_factory.mktemp("p")

    def apply(*lines, to=TAGGED):
        (folder / "corrections.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return apply_corrections(to, folder)

    return apply


def test_without_a_file_nothing_changes(tmp_path):
    assert apply_corrections(TAGGED, tmp_path) == (TAGGED, Bindings(), [])


def test_merge(apply):
    assert apply(line("merge", NSTEMI, ATTACK)) == (TAGGED, Bindings(together=((A, B),)), [])


def test_split_binds_each_side_and_parts_them(apply):
    _, bindings, _ = apply(line("split", MI, rest=[NSTEMI, ATTACK]))
    assert bindings == Bindings(together=((C, C), (A, B)), apart=((C, A),))


def test_a_split_overrides_a_merge_and_a_merge_a_split(apply):
    merge, split = line("merge", NSTEMI, ATTACK, MI), line("split", MI, rest=[NSTEMI, ATTACK])
    assert apply(merge, split)[1].apart == ((C, A),)
    assert apply(split, merge)[1] == Bindings(together=((A, B), (A, C)))


def test_a_merge_lifts_only_the_part_of_a_split_that_it_contradicts(apply):
    lines = line("split", MI, rest=[NSTEMI, ATTACK]), line("split", ATTACK, rest=[NSTEMI]), line("merge", MI, ATTACK)
    assert apply(*lines)[1] == Bindings(together=((C, B), (A, A)), apart=((C, A),))


def test_redate(apply):
    corrected, bindings, _ = apply(line("redate", NSTEMI, ATTACK, start="2020-02", stop="ongoing"))
    start, stop = Point("2020-02", "2020-02-01", "2020-02-29", "stated", None, 1), Stop(confidence=1, status="ongoing")
    assert bindings == Bindings(((A, B),), (), {A: start, B: start}, {A: stop, B: stop})
    assert [each.when for each in corrected.mentions] == [When(start, stop), When(start, stop), When()]


def test_a_date_can_be_made_unknown(apply):
    dated = extraction(mention("a", "NSTEMI", when=When(MARCH, other_starts=(MARCH,))))
    assert apply(line("redate", NSTEMI, start="unknown"), to=dated)[0].mentions[0].when == When(Point(confidence=1))


def test_merged_events_take_the_date_that_was_set_last(apply):
    lines = line("redate", ATTACK, start="2019"), line("redate", NSTEMI, start="2018"), line("merge", ATTACK, NSTEMI)
    assert {name: start.date for name, start in apply(*lines)[1].starts.items()} == {A: "2018", B: "2018"}


def test_events_given_different_dates_stay_apart(apply):
    lines = [line("redate", *pair[:1], start=pair[1]) for pair in ((NSTEMI, "2018"), (ATTACK, "2018-05"), (MI, "2020"))]
    assert apply(*lines)[1].apart == ((A, C), (B, C))


def test_a_new_start_drops_an_older_stop_that_it_contradicts(apply):
    _, bindings, _ = apply(line("redate", MI, stop="2019-04"), line("redate", MI, start="2020"))
    assert (bindings.starts[C].date, bindings.stops) == ("2020", {})


def test_what_is_split_off_leaves_the_corrected_date_behind(apply):
    assert list(apply(line("redate", NSTEMI, MI, start="2018"), line("split", MI, rest=[NSTEMI]))[1].starts) == [A]


def test_reject_unbinds_and_add_restores(apply):
    lines = [line("merge", NSTEMI, ATTACK, MI), line("reject", NSTEMI)]
    corrected, bindings, _ = apply(*lines)
    assert ([each.excluded for each in corrected.mentions], bindings.together) == (["rejected", None, None], ((B, C),))
    assert apply(*lines, line("add", NSTEMI))[0] == TAGGED


def test_a_rejection_follows_text_that_is_copied_forward(apply):
    texts = TEXTS | {"d": "Seen. Second MI last week.", "e": "An MI."}
    copy = Sentence("d", 6, 26, "", [], [], copied_from=Span("c", 0, 20))
    record = extraction(*(mention(note, "MI", texts) for note in "cde"), texts=texts, sentences=[copy])
    assert [each.excluded for each in apply(line("reject", MI), to=record)[0].mentions] == ["rejected"] * 2 + [None]


def test_add_makes_a_mention_where_there_was_none(apply):
    corrected, _, _ = apply(line("add", quote("a", "knee pain", type="problem")))
    added = corrected.mentions[1]
    assert (added.id, added.concept, added.side, added.excluded) == ("a:56-65", "knee pain", "left", None)
    assert added.when.start == Point(latest="2021-06-01")


@pytest.mark.parametrize(
    "fields",
    [
        {"excluded": "negated", "polarity": "negative", "cue": "no", "presence": 0.1},
        {"excluded": "planned", "doc_time": "after"},
        {"excluded": "other_person", "experiencer": "other"},
        {"modality": "hedged", "cue": "possible"},
    ],
)
def test_add_overrules_what_the_model_thought(apply, fields):
    corrected, _, _ = apply(line("add", quote("b", "gout")), to=extraction(mention("b", "gout", **fields)))
    assert corrected.mentions == [mention("b", "gout")]


def test_redating_does_not_confirm_a_suspicion(apply):
    corrected, _, _ = apply(line("redate", MI, start="2020"), to=extraction(mention("c", "MI", modality="hedged")))
    assert corrected.mentions[0].modality == "hedged"


@pytest.mark.parametrize("tagged", [["severe chest pain"], ["pain"], ["chest", "pain"]])
def test_the_reviewers_span_replaces_a_new_taggers_and_keeps_its_date(apply, tagged):
    record = extraction(*(mention("a", words, when=When(MARCH)) for words in tagged), mention("c", "MI"))
    corrected, bindings, warnings = apply(line("merge", quote("a", "chest pain"), MI), to=record)
    assert [(each.text, each.when.start) for each in corrected.mentions] == [("chest pain", MARCH), ("MI", Point())]
    assert (bindings.together, warnings) == ((("a:21-31", C),), [])


def test_another_event_within_a_new_taggers_wider_span_is_not_lost(apply):
    wide = extraction(mention("a", "chest pain. NSTEMI"))
    corrected, _, _ = apply(line("reject", NSTEMI), to=wide)
    assert [(each.text, each.excluded) for each in corrected.mentions] == [("chest pain", None), ("NSTEMI", "rejected")]


def test_corrections_hold_when_a_new_tagger_finds_nothing(apply):
    corrected, bindings, _ = apply(line("merge", NSTEMI, ATTACK), to=extraction())
    assert ([each.id for each in corrected.mentions], bindings.together) == ([A, B], ((A, B),))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [({"c": "Dr Lee\nSecond MI last week."}, "c:14-16"), ({"renamed": TEXTS["c"]}, "renamed:7-9")],
)
def test_words_are_found_again_in_an_edited_or_renamed_note(apply, texts, expected):
    corrected, _, warnings = apply(line("add", MI), to=extraction(texts=texts))
    assert ([each.id for each in corrected.mentions], warnings) == ([expected], [])


@pytest.mark.parametrize(
    "texts",
    [{}, {"c": "Denies MI last week."}, {"c": f" {TEXTS['c']} {TEXTS['c']}"}, {"x": TEXTS["c"], "y": TEXTS["c"]}],
)
def test_a_correction_that_fits_nowhere_or_twice_is_reported(apply, texts):
    record = extraction(texts=texts)
    assert apply(line("redate", MI, start="2020"), to=record) == (
        record,
        Bindings(),
        ["corrections.jsonl: correction 1 (redate) no longer fits the text at c:7-9; it is kept, but not applied"],
    )


def test_the_part_that_still_fits_is_applied(apply):
    record = replace(TAGGED, notes=TAGGED.notes[:2], mentions=TAGGED.mentions[:2])
    _, bindings, [warning] = apply(line("merge", MI, NSTEMI, ATTACK), to=record)
    assert bindings.together == ((A, B),)
    assert warning.endswith("at c:7-9; it is applied to its other mentions")


QUOTES = [NSTEMI, ATTACK, MI, quote("a", "chest pain"), quote("b", "gout")]


@st.composite
def lines(draw):
    first, *others = draw(st.lists(st.sampled_from(QUOTES), min_size=2, max_size=4, unique_by=json.dumps))
    choices = [line("merge", first, *others), line("split", first, rest=others), line("split", *others, rest=[first])]
    choices += [line("reject", first), line("add", first), line("redate", *others, start="2019", stop="2019")]
    return draw(st.sampled_from([*choices, line("redate", first, start="2020"), line("redate", first, stop="2018")]))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(lines(), min_size=1, max_size=7))
def test_any_history_is_consistent_and_its_last_correction_holds(apply, history):
    corrected, bindings, _ = apply(*history)
    head = {other: first for first, other in bindings.together} | {first: first for first, _ in bindings.together}
    assert set(head) <= {each.id for each in corrected.mentions if not each.excluded}
    assert all(head[a] != head[b] for a, b in bindings.apart)
    assert all(
        start.date <= bindings.stops[name].date for name, start in bindings.starts.items() if name in bindings.stops
    )
    assert apply(*history, to=corrected)[:2] == (corrected, bindings)

    last = history[-1]
    ids = [["{note}:{start}-{end}".format(**each) for each in last.get(side, ())] for side in ("mentions", "rest")]
    own, rest = ({head.get(name) for name in side} for side in ids)
    assert len(own) == 1 and (own == {None}) == (last["action"] == "reject")
    if rest:
        assert (*own, *rest) in bindings.apart
    if "start" in last:
        assert bindings.starts[ids[0][0]].date == last["start"]
