"""What every method must do, on cases small enough to read."""

import subprocess
import sys
from typing import get_args

import msgspec
import numpy as np
import pytest

from clinseq.fst.methods import TooLongError, align
from clinseq.fst.problem import Problem
from clinseq.fst.settings import Method, Settings

INF = np.inf
METHODS = get_args(Method)
BEFORE, SIMULTANEOUS, AFTER = (0.9, 0.05, 0.05), (0.05, 0.9, 0.05), (0.05, 0.05, 0.9)
every_method = pytest.mark.parametrize("method", METHODS)


def timeline(notes, same=None, order=None, days=None, together=(), apart=(), **settings):
    """Align notes written as "a < b ~ c < /b", where /b is b's stop, and write the result so too, with = for a merge.

    `days` maps an item to (earliest, latest) or (earliest, latest, trust).
    """
    ranks = {
        name: (note, rank)
        for note, text in enumerate(notes)
        for rank, level in enumerate(text.split(" < "))
        for name in level.split(" ~ ")
        if name
    }
    names = [name for name in ranks if name[0] != "/"]
    same, order = same or {}, order or {}
    dates = [(*(days or {}).get(name, (-INF, INF)), 0.5)[:3] for name in names]

    def items(pairs):
        return [[names.index(name) for name in pair.split()] for pair in pairs]

    problem = Problem(
        note=[ranks[name][0] for name in names],
        rank=[(ranks[name][1], ranks.get(f"/{name}", (0, INF))[1]) for name in names],
        earliest=[(low, -INF) for low, _, _ in dates],
        latest=[(high, INF) for _, high, _ in dates],
        trust=[trust for _, _, trust in dates],
        corefer_pairs=items(same),
        corefer=list(same.values()),
        order_pairs=[[2 * names.index(end.strip("/")) + ("/" in end) for end in pair.split()] for pair in order],
        order=list(order.values()),
        together=items(together),
        apart=items(apart),
    )
    result = align(problem, msgspec.convert(settings, Settings))
    levels = {}
    for event, (start, stop) in enumerate(zip(result.start_rank, result.stop_rank, strict=True)):
        members = [names[item] for item in np.flatnonzero(result.event == event)]
        levels.setdefault(start, []).append("=".join(members))
        if stop < INF:
            levels.setdefault(stop, []).append(f"/{members[0]}")
    return " < ".join(" ~ ".join(sorted(levels[rank])) for rank in sorted(levels))


def events(text):
    return sorted(text.replace(" ~ ", " < ").split(" < "))


@every_method
def test_the_papers_worked_example(method):
    notes = [
        "htn1 < admission1 < pain < /pain < attack",
        "cocaine < htn2 < palpitations < infarction < admission2 < infection",
        "mrsa < admission3 < wounds",
    ]
    expected = (
        "cocaine < htn1=htn2 < admission1 < pain ~ palpitations < /pain < attack=infarction < admission2 < infection"
        " < mrsa < admission3 < wounds"
    )
    truth = {
        name: rank
        for rank, level in enumerate(expected.split(" < "))
        for name in level.replace("=", " ~ ").split(" ~ ")
    }
    order = {
        f"{a} {b}": (SIMULTANEOUS, BEFORE, AFTER)[np.sign(truth[b] - truth[a])]
        for index, older in enumerate(notes)
        for newer in notes[index + 1 :]
        for a in older.split(" < ")
        for b in newer.split(" < ")
    }
    assert timeline(notes, {"htn1 htn2": 0.95, "attack infarction": 0.9}, order, method=method) == expected


@every_method
def test_an_event_in_notes_one_and_three_is_linked_by_all_but_the_cascade(method):
    found = events(timeline(["a1", "b", "a3"], {"a1 a3": 0.95}, method=method))
    assert found == (["a1", "a3", "b"] if method == "cascade" else ["a1=a3", "b"])


@every_method
def test_links_cross_only_where_the_method_allows_it(method):
    same = {"a1 a2": 0.95, "b1 b2": 0.95, "c1 c2": 0.95}
    found = timeline(["a1 < b1 < c1", "c2 < b2 < a2"], same, method=method)
    assert found.count("=") == (3 if method in ("profile", "cluster", "sw") else 1)


@every_method
def test_ties_listed_in_another_order_do_not_cross(method):
    same = {"a1 a2": 0.95, "b1 b2": 0.95, "c1 c2": 0.95}
    assert timeline(["a1 ~ b1 ~ c1", "c2 ~ b2 ~ a2"], same, method=method) == "a1=a2 ~ b1=b2 ~ c1=c2"


@every_method
def test_a_cycle_of_certain_orders_still_gives_a_timeline(method):
    order = {"a b": (1, 0, 0), "b c": (1, 0, 0), "c a": (1, 0, 0)}
    assert events(timeline(["a", "b", "c"], order=order, method=method)) == ["a", "b", "c"]


@every_method
def test_bounds_overrule_scores_and_ranks(method):
    days = {"a": (9, 9), "b": (1, 1), "c": (5, 5)}
    assert timeline(["a < b", "c"], order={"a c": (1, 0, 0)}, days=days, method=method) == "b < c < a"


@every_method
def test_one_note_an_empty_note_and_no_notes(method):
    assert timeline(["a < b ~ c < /b < d"], method=method) == "a < b ~ c < /b < d"
    assert timeline(["a1", "", "a3"], {"a1 a3": 0.9}, method=method) == "a1=a3"
    assert timeline([], method=method) == ""


@every_method
def test_probabilities_of_zero_and_one(method):
    found = timeline(["a1 < b", "a2 < c"], {"a1 a2": 1, "b c": 0}, {"b c": (0, 0, 1)}, method=method)
    assert found == "a1=a2 < c < b"


@every_method
def test_order_scores_count_only_under_ct(method):
    forwards, backwards = {"a b": BEFORE}, {"a b": AFTER}
    assert timeline(["a", "b"], order=forwards, method=method) == "a < b"
    assert timeline(["a", "b"], order=backwards, method=method) == "b < a"
    assert timeline(["a", "b"], order=backwards, method=method, scores="c") == "a ~ b"


@every_method
def test_a_reviewer_overrules_the_scores(method):
    same = {"a1 a2": 0.99, "a2 a3": 0.99, "a1 a3": 0.9, "b1 b3": 0.01}
    found = timeline(["a1 < b1", "a2", "b3 < a3"], same, together=["b1 b3"], apart=["a1 a3"], method=method)
    assert "b1=b3" in events(found)
    assert not any("a1" in event and "a3" in event for event in events(found))


@every_method
def test_a_likely_join_stands_against_the_dates_and_the_trusted_date_places_it(method):
    days = {"a1": (1, 1, 0.4), "b": (5, 5), "a2": (9, 9, 0.9)}
    assert timeline(["a1 < b", "a2"], {"a1 a2": 0.95}, days=days, method=method) == "b < a1=a2"


@pytest.mark.parametrize("method", ["profile", "cluster"])
def test_undated_history_comes_before_the_dated_course(method):
    days = {"a": (1, 1), "b": (2, 2), "history": (-INF, 9), "c": (9, 9)}
    assert timeline(["a < b", "history < c"], days=days, method=method) == "history < a < b < c"


def test_evidence_moves_undated_history_into_the_course():
    days = {"a": (1, 1), "b": (2, 2), "history": (-INF, 9), "c": (9, 9)}
    assert timeline(["a < b", "history < c"], order={"a history": BEFORE}, days=days) == "a < history < b < c"


def test_a_later_note_dates_an_undated_mention():
    days = {"a1": (-INF, 9), "b": (2, 2), "c": (8, 8), "a2": (5, 5)}
    assert timeline(["a1 < b < c", "a2"], {"a1 a2": 0.7}, days=days) == "b < a1=a2 < c"


def test_one_days_events_share_a_rank_only_when_nothing_separates_them():
    days = dict.fromkeys("abc", (3, 3))
    assert timeline(["a", "b", "c"], days=days) == "a ~ b ~ c"
    assert timeline(["a", "b", "c"], order={"a c": AFTER, "b c": AFTER}, days=days) == "c < a ~ b"


def test_absent_pairs_neither_drown_a_join_nor_make_one():
    same = {f"a{i} a{i + 1}": 0.7 for i in range(29)}
    found = timeline([*(f"a{i}" for i in range(30)), "b"], same, profile={"join_bias": 3})
    assert events(found) == ["=".join(f"a{i}" for i in range(30)), "b"]


@pytest.mark.parametrize("block", [1, 128])
def test_two_items_of_a_note_never_share_a_column(block):
    found = timeline(["a", "b < c"], {"a b": 0.99, "a c": 0.9}, profile={"block": block})
    assert found == "a=b < c"


def test_refining_mends_an_early_join_that_later_notes_speak_against():
    notes = ["a ~ b1", "b2", "b3", "b4"]
    same = {"a b2": 0.8, "b1 b2": 0.7, "b1 b3": 0.99, "b1 b4": 0.99, "b2 b3": 0.95, "b2 b4": 0.95, "b3 b4": 0.99}
    assert "a=b2" in events(timeline(notes, same, profile={"refinements": 0}))
    assert events(timeline(notes, same)) == ["a", "b1=b2=b3=b4"]


def test_a_stop_follows_its_starts_merge_and_the_order_evidence():
    found = timeline(["a1 < b < c", "a2 < /a2"], {"a1 a2": 0.9}, {"b /a2": BEFORE, "c /a2": AFTER})
    assert found == "a1=a2 < b < /a1 < c"


def test_confidence_comes_from_the_next_best_choice():
    day = [[1, 1], [5, 5], [5, 5], [1, 1]]
    problem = Problem([0, 0, 1, 1], [[0, 0], [1, 1], [1, 1], [0, 0]], day, day, [1] * 4, [[0, 3], [1, 2]], [0.8, 0.4])
    result = align(problem, Settings())
    assert result.event.tolist() == [0, 1, 2, 0]
    assert result.merge_confidence == pytest.approx([0.8, 0.6, 0.6, 0.8])
    assert result.stop_rank.tolist() == result.start_rank.tolist() == [0, 1, 1]
    assert result.place_confidence.tolist() == [1, 1, 1]

    def sureness(before):
        same_day = [[1, 1], [1, 1]]
        order = {"order_pairs": [[0, 2]], "order": [[before, 0, 1 - before]]}
        return align(Problem([0, 1], same_day, same_day, same_day, [1, 1], **order), Settings()).place_confidence[0]

    assert [round(sureness(p), 2) for p in (0.6, 0.9)] == [0.6, 0.83]


@pytest.mark.parametrize("method", ["cascade", "pairwise", "nw", "sw", "ilp"])
def test_a_comparator_refuses_a_long_record(method):
    days = np.zeros((10_000, 2))
    with pytest.raises(TooLongError, match=f"too long for the method {method}"):
        align(Problem(np.arange(10_000) // 5000, days, days, days, days[:, 0]), Settings(method=method))


def test_the_default_does_not_import_scipy():
    code = "import sys, clinseq.fst.methods, clinseq.fst.profile; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("table", [{"profile": {"kappa": 1}}, {"beam": 0}, {"method": "x"}, {"nw": {"gap": np.nan}}])
def test_settings_refuse_what_they_do_not_know(table):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(table, Settings)
