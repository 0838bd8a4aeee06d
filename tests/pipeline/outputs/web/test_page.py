import json
from datetime import date, timedelta
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from clinseq.pipeline import store
from clinseq.pipeline.corrections.files import read_corrections
from clinseq.pipeline.outputs.index import write_index
from clinseq.pipeline.outputs.page import write_page
from clinseq.pipeline.records import (
    Conflict,
    Event,
    Extraction,
    Mention,
    Note,
    Passage,
    Point,
    PossiblySame,
    Span,
    Stop,
    When,
)
from clinseq.pipeline.times.calendar import point_of

TEXTS = {
    "ed.txt": "🙂🙂 Gout. Appendectomy in 1998.\r\nNSTEMI on 3/14/21; ECG, then aspirin. Possible pneumonia. No fever.",
    "clinic.txt": "Her heart attack was in April. Chest infection settled. Wheeze at night. Mother had a stroke.",
}
NOTES = [
    Note(id="ed.txt", kind="ed", date="2021-03-14", text=TEXTS["ed.txt"]),
    Note(id="clinic.txt", kind="clinic", date="2021-06-01", text=TEXTS["clinic.txt"]),
]


def mention(words, **fields):
    note = next(note for note, text in TEXTS.items() if words in text)
    start = TEXTS[note].index(words)
    return Mention(words, note, start, start + len(words), words, **fields)


def event(rank, *words, type="problem", concept="", **fields):
    passages = tuple(Passage(m.id, m.note, m.start, m.end, m.text) for m in map(mention, words))
    return Event(id=words[0], label=words[0], type=type, concept=concept, rank=rank, mentions=passages, **fields)


def write(out, patient, notes, mentions, events, warnings=()):
    folder = store.patient_folder(out, patient)
    store.write_extraction(folder, patient, Extraction(notes, [], [], mentions, "1950-02-03", warnings=warnings))
    store.write_timeline(folder, events)
    return write_page(folder)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    day = point_of("2021-03-14")
    stated = Point("2021-03-14", "2021-03-14", "2021-03-14", "stated", Span("ed.txt", 42, 49))
    events = [
        event(1, "Gout", start=Point(None, "1950-02-03", "2021-03-14")),
        event(2, "Appendectomy", type="procedure", start=point_of("1998")),
        event(3, "NSTEMI", "heart attack", concept="myocardial infarction", start=stated,
              conflicts=(Conflict("date", ("NSTEMI", "heart attack")),)),
        event(4, "ECG", type="test", start=day, stop=Stop("2021-03-14", status="ended")),
        event(5, "aspirin", type="medication", start=day, stop=Stop(earliest="2021-06-01", status="ongoing")),
        event(6, "pneumonia", start=day, modality="hedged", possibly_same=(PossiblySame("Chest infection", 0.4),)),
        event(7, "Chest infection", start=point_of("2021-05"), possibly_same=(PossiblySame("pneumonia", 0.4),)),
    ]  # fmt: skip
    mentions = [mention("NSTEMI", when=When(day)), mention("heart attack", when=When(point_of("2021-04")))]
    mentions += [mention("fever", excluded="negated", cue="no"), mention("stroke", excluded="other_person")]
    return write(tmp_path_factory.mktemp("out"), "ann", NOTES, mentions, events, ("x.txt: is empty",))


@pytest.fixture
def page(visit, written):
    return visit(written)


def on_chart(page, label):
    return page.locator("#chart .event", has_text=label)


def shown(page):
    return sorted(page.locator(".view .event .name").all_inner_texts())


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def saved(page, tmp_path):
    """The saved file in brief, once the real reader has accepted it."""
    with page.expect_download() as download:
        press(page, "Save corrections")
    download.value.save_as(tmp_path / "saved.jsonl")
    assert read_corrections(tmp_path / "saved.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "saved.jsonl").read_text().splitlines()]
    for line in lines:
        for side in {"mentions", "rest"} & line.keys():
            assert all(TEXTS[each["note"]][each["start"] : each["end"]] == each["text"] for each in line[side])
            line[side] = [each["text"] for each in line[side]]
        assert line.pop("patient") == "ann"
    return lines


def test_marks_say_what_is_known(page):
    def labels(selector):
        return page.locator(f"{selector} .name").all_inner_texts()

    assert labels(".undated") == ["Gout"]
    assert labels(".event:has(.whisker)") == ["Chest infection", "Appendectomy"]
    assert labels(".event:has(.bar)") == labels(".event:has(.ongoing)") == ["aspirin"]
    assert labels(".event:has(.suspected)") == ["pneumonia"]
    assert labels(".event:has(.conflict)") == ["NSTEMI"]
    assert page.inner_text("#warnings") == "1 warning"


def test_the_axis_is_elastic_until_true_scale_is_asked_for(page):
    def places():
        labels = ("Appendectomy", "NSTEMI", "ECG", "aspirin", "Chest infection")
        return [on_chart(page, label).locator(".dot").bounding_box()["x"] for label in labels]

    old, first, second, third, last = places()
    assert old < first < second - 20 < third - 40 < last
    assert last - first > first - old
    page.check("#linear")
    old, first, *_, last = places()
    assert first - old > 50 * (last - first) > 0


def test_an_event_shows_its_mentions_and_the_source_of_its_date(page):
    on_chart(page, "NSTEMI").click()
    assert page.inner_text(".dates dd") == "14 Mar 2021 · stated as “3/14/21” (Emergency, 14 Mar 2021)"
    assert "The notes disagree about its date: 14 Mar 2021 or Apr 2021." in page.inner_text(".doubts")
    assert (page.inner_text("#note .current"), page.inner_text("#note .evidence")) == ("NSTEMI", "3/14/21")
    assert page.text_content("#note") == TEXTS["ed.txt"]
    page.locator(".cited").last.click()
    assert page.inner_text("#note .current") == "heart attack"


def test_a_mention_finds_its_event_even_through_a_filter(page):
    page.fill("#search", "gout")
    page.click("#note mark:text('aspirin')")
    assert page.inner_text("#chart .selected") == "aspirin"


def test_search_and_filters(page):
    page.fill("#search", " Infarction  myocardial")
    assert shown(page) == ["NSTEMI"]
    page.fill("#search", "wheeze (")
    press(page, "Show all")
    press(page, "Problems")
    assert shown(page) == ["Appendectomy", "ECG", "aspirin"]
    press(page, "Problems")
    page.click("#flags button:has(.duplicate)")
    assert shown(page) == ["Chest infection", "pneumonia"]


def test_left_off_mentions_and_unmarked_words_can_be_found(page):
    press(page, "Left off")
    assert page.locator(".reason summary").all_inner_texts() == ["Denied or ruled out 1", "Family or another person 1"]
    page.click("#left-off button:text('fever')")
    assert "Left off: denied or ruled out (no)" in page.inner_text("#details")
    page.fill("#search", "then aspirin")
    page.click("#tabs button:has-text('Notes')")
    page.click("#notes .passage")
    assert "".join(page.locator("#note .current").all_text_contents()) == "then aspirin"


def test_keyboard(page):
    for key in ("ArrowDown", "j", "j", "n"):
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text("NSTEMI")
    expect(page.locator("#note .current")).to_have_text("heart attack")
    width = page.locator(".sheet").bounding_box()["width"]
    page.keyboard.press("+")
    assert page.locator(".sheet").bounding_box()["width"] == pytest.approx(1.6 * width, abs=1)
    page.keyboard.press("2")
    expect(page.locator("#list .selected .name")).to_have_text("NSTEMI")
    page.keyboard.type("/ecg\n")
    expect(page.locator("#details h2")).to_have_text("ECG")
    assert shown(page) == ["ECG"]


def test_print_has_the_chart_and_the_list_but_no_controls(page):
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    visible = [page.is_visible(part) for part in (".sheet", "#list table", "#warnings li", "#search", "#note")]
    page.emulate_media(media="null")
    assert visible == [True, True, True, False, False]


def test_merge_split_and_undo(page, tmp_path):
    on_chart(page, "pneumonia").click()
    press(page, "Same")
    assert "Chest infection" not in shown(page)
    press(page, "Undo")
    press(page, "Different")
    assert page.locator("#chart .duplicate").count() == 0
    on_chart(page, "NSTEMI").click()
    press(page, "Split…")
    press(page, "Make a new event")
    assert page.inner_text(".fault") == "Tick some of the mentions, but not all."
    page.locator(".mentions input").last.check()
    press(page, "Make a new event")
    press(page, "Merge…")
    on_chart(page, "Gout").click()
    assert saved(page, tmp_path) == [
        {"action": "split", "mentions": ["pneumonia"], "rest": ["Chest infection"]},
        {"action": "split", "mentions": ["heart attack"], "rest": ["NSTEMI"]},
        {"action": "merge", "mentions": ["heart attack", "Gout"]},
    ]


def test_redate_confirm_reject_and_restore(page, tmp_path):
    on_chart(page, "ECG").click()
    press(page, "Redate…")
    for wrong in ("2021-02-30", "14/3/21"):
        page.get_by_label("Start").fill(wrong)
        page.keyboard.press("Enter")
        assert page.inner_text(".fault") == "The start is not a date."
    page.get_by_label("Start").fill("2021-04-02")
    page.keyboard.press("Enter")
    for label, action in (("pneumonia", "Confirm"), ("Gout", "Reject")):
        on_chart(page, label).click()
        press(page, action)
    page.click("#note mark:text('fever')")
    press(page, "Add to the timeline…")
    press(page, "Add event")
    assert page.locator(".undated .name").all_inner_texts() == ["fever"]
    assert saved(page, tmp_path) == [
        {"action": "redate", "mentions": ["ECG"], "start": "2021-04-02", "stop": "2021-04-02"},
        {"action": "add", "mentions": ["pneumonia"]},
        {"action": "reject", "mentions": ["Gout"]},
        {"action": "add", "mentions": ["fever"]},
    ]


def test_markup_stays_text(visit, tmp_path):
    markup = "</script><!--<img src=x onerror=alert(1)>$body &amp; #?%20"
    note = Note(id=markup, text=markup)
    passage = Passage("m", markup, 0, len(markup), markup)
    events = [Event(id=markup, label=markup, type="test", concept=markup, rank=1, mentions=(passage,))]
    write(tmp_path, markup, [note], [], events, (markup,))
    page = visit(write_index(tmp_path))
    assert page.text_content("details li") == markup
    page.get_by_role("link", name=markup).click()
    page.click("#chart .event")
    for part in ("h1", "#note", "#details h2", "#warnings li", ".event .name"):
        assert page.text_content(part) == markup
    assert page.locator("img").count() == 0


def test_a_patient_without_events(visit, tmp_path):
    page = visit(write(tmp_path, "p", [Note(id="a", text="")], [], []))
    page.keyboard.type("jn]+2341")
    assert page.inner_text("#chart") == "No events."


def test_the_index_counts_sorts_and_searches(visit, written):
    out = written.parents[1]
    write(out, "bob", NOTES[:1], [], [])
    store.clear_extraction(out / "cy", "cy")
    page = visit(write_index(out))
    ann, _, cy = (row.split("\t") for row in page.locator("tbody tr").all_inner_texts())
    assert [cell.strip() for cell in ann] == ["ann", "14 Mar 2021 – 1 Jun 2021", *"271120", "1 warning"]
    assert cy[-1].startswith("cy: extraction failed")
    press(page, "Patient")
    assert page.locator("td:first-child").all_inner_texts() == ["cy", "bob", "ann"]
    page.fill("#search", "B")
    assert page.locator("td:first-child").all_inner_texts() == ["bob"]


def test_three_thousand_events_are_drawn_as_they_come_into_sight(visit, tmp_path):
    days = [(date(2010, 1, 1) + timedelta(number // 10 * 13)).isoformat() for number in range(3000)]
    passages = event(0, "ECG").mentions
    events = [
        Event(id=f"e{n}", label=f"test {n}", type="test", concept="", rank=n, start=point_of(day), mentions=passages)
        for n, day in enumerate(days)
    ]
    page = visit(write(tmp_path, "p", NOTES, [], events))
    assert page.locator(".placed").count() < 500
    page.keyboard.press("k")
    assert page.inner_text("#details h2") == "test 2999"
    assert 0 < page.locator(".event.selected").bounding_box()["x"] < 1400
    on_chart(page, "test 2990").click()
    boxes = page.locator(".placed").evaluate_all("all => all.map(e => [e.offsetTop, e.offsetLeft, e.offsetWidth])")
    for (row, left, width), (next_row, next_left, _) in pairwise(sorted(boxes)):
        assert row != next_row or left + width <= next_left
