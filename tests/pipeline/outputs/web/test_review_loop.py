"""From the page to a file, through `clinseq correct`, and on through reruns with other notes and mentions."""

import json

from click.testing import CliRunner

from clinseq.cli.main import main
from clinseq.pipeline import store

TEXTS = {
    "a.txt": "Date: 03/14/2021\r\n🙂 She has hypertension and a rash. Started on aspirin. Feels zonked all day.\r\n",
    "b.txt": "Date: 06/21/2021\nHer hypertension is unchanged. She has cellulitis. An MRI was done today.\n",
}
SELECT = """words => {
    const node = [...document.getElementById("note").childNodes].find((each) => each.data?.includes(words));
    getSelection().setBaseAndExtent(node, node.data.indexOf(words), node, node.data.indexOf(words) + words.length);
}"""


def clinseq(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result


def run(folder, texts, marked):
    """The mentions are given, so that the test does not rest on what the shipped tagger finds."""
    (folder / "ann").mkdir(exist_ok=True)
    spans = []
    for note, text in texts.items():
        (folder / "ann" / note).write_bytes(text.encode())
        places = [(text.index(words), text.index(words) + len(words)) for words in marked if words in text]
        spans += [{"patient": "ann", "note": note, "start": a, "end": b, "excluded": None} for a, b in places]
    (folder / "spans.jsonl").write_text("\n".join(map(json.dumps, spans)))
    return clinseq("run", folder / "ann", "-o", folder / "out", "--spans", folder / "spans.jsonl")


def corrected(folder):
    events = store.read_timeline(folder / "out" / "ann")
    assert not any("aspirin" in passage.text for event in events for passage in event.mentions)
    return {
        tuple(f"{passage.note[0]}:{passage.text}" for passage in event.mentions): event.start.date
        for event in events
        if event.corrected
    }


def test_corrections_made_on_the_page_outlive_reruns(visit, tmp_path):
    run(tmp_path, TEXTS, ["hypertension", "rash", "aspirin", "cellulitis", "MRI"])
    page = visit(tmp_path / "out" / "ann" / "timeline.html")

    def press(*names):
        for name in names:
            page.get_by_role("button", name=name, exact=True).click()

    def choose(words):
        page.click(f"#note mark:text-is('{words}')")

    page.evaluate(SELECT, " zonked ")
    press("Add as event")
    page.get_by_label("Start").fill("2021-02")
    press("Add event")
    choose("aspirin")
    press("Reject")
    choose("rash")
    press("Merge…", "Next note")
    choose("cellulitis")
    page.select_option("#note-choice", index=1)
    choose("MRI")
    press("Redate…")
    page.get_by_label("Start").fill("2019-11-05")
    press("Set dates")
    choose("hypertension")
    press("Split…")
    page.locator(".mentions input").last.check()
    press("Make a new event")
    with page.expect_download() as download:
        press("Save corrections")
    assert download.value.suggested_filename == "ann.corrections.jsonl"

    assert "ann: 5 corrections stored" in clinseq("correct", tmp_path / "out", download.value.path()).stdout
    expected = {("a:zonked",), ("a:rash", "b:cellulitis"), ("b:MRI",), ("a:hypertension",), ("b:hypertension",)}
    events = corrected(tmp_path)
    assert (set(events), events["a:zonked",], events["b:MRI",]) == (expected, "2021-02", "2019-11-05")
    page.reload()
    page.click("#chart .event.test")
    assert page.inner_text(".dates dd") == "5 Nov 2019 · set in review"
    assert page.inner_text("#note-choice :checked").endswith("b.txt")

    edited = {"0.txt": "Date: 01/22/2020\nShe has gout.", "a.txt": f"Dr Lee\n{TEXTS['a.txt']}", "b.txt": TEXTS["b.txt"]}
    assert "no longer fits" not in run(tmp_path, edited, ["gout", "a rash", "on aspirin", "An MRI"]).stderr
    events = corrected(tmp_path)
    assert (set(events), events["a:zonked",], events["b:MRI",]) == (expected, "2021-02", "2019-11-05")

    rewritten = edited | {"b.txt": TEXTS["b.txt"].replace("MRI", "EEG")}
    assert "correction 4 (redate) no longer fits the text at b.txt:" in run(tmp_path, rewritten, ["gout"]).stderr
    assert len((tmp_path / "out" / "ann" / "corrections.jsonl").read_text().splitlines()) == 5
