import json
import shutil
from pathlib import Path
from typing import get_args

import pytest
from click.testing import CliRunner

from clinseq.cli.main import main
from clinseq.cli.options import METHODS
from clinseq.fst.settings import Method

NOTES = {
    "ann/a.txt": "Date of visit: 2021-03-04\n\nShe was admitted with pneumonia. Started ceftriaxone.\n",
    "ann/b.txt": "Date of visit: 2021-04-01\n\nThe pneumonia has resolved. No fever.\n",
    "bo/a.txt": "Date of visit: 2020-01-02\n\nHe had an appendectomy in 2015.\n",
}


@pytest.fixture(autouse=True)
def cohort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in NOTES.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(text)


def clinseq(line, status=0):
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def files(out):
    return {str(path.relative_to(out)): path.read_bytes() for path in Path(out).rglob("*") if path.is_file()}


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_run_writes_timelines_and_pages():
    assert clinseq("run in -o out").stdout == "2 patients with 3 notes in out.\n"
    assert "appendectomy" in [event["label"] for event in lines("out/bo/timeline.jsonl")]
    assert {"index.html", "ann/timeline.html", "ann/pairs.jsonl"} < files("out").keys()
    assert {path.stat().st_mode & 0o077 for path in [Path("out"), *Path("out").rglob("*")]} == {0}


def test_run_is_extract_then_align_wherever_the_files_lie(tmp_path):
    clinseq("run in -o one --no-report")
    clinseq(f"extract {tmp_path}/in -o {tmp_path}/two")
    assert "ann/timeline.jsonl" not in files("two")
    clinseq("align two/ann")
    clinseq("align two")
    assert files("one") == files("two")


def test_a_rerun_redoes_only_what_changed():
    clinseq("run in -o out")
    assert "(2 unchanged)" in clinseq("run in -o out").stdout
    assert "unchanged" not in clinseq("run in -o out --force").stdout
    Path("in/bo/a.txt").write_text("He has gout.")
    assert "(1 unchanged)" in clinseq("run in -o out").stdout
    mentions = Path("out/ann/mentions.jsonl").stat().st_mtime_ns
    assert "unchanged" not in clinseq("run in -o out --beam 2").stdout
    assert Path("out/ann/mentions.jsonl").stat().st_mtime_ns == mentions
    clinseq("run in -o clean --beam 2")
    assert files("out") == files("clean")


@pytest.mark.parametrize("name", ["manifest.json", "mentions.jsonl", "pairs.jsonl", "timeline.jsonl"])
def test_a_rerun_mends_damage(name):
    clinseq("run in/ann -o out")
    clean = files("out")
    Path("out/ann", name).write_text("{")
    clinseq("run in/ann -o out")
    assert files("out") == clean


def test_a_term_table_counts_by_its_content(tmp_path):
    Path("my.toml").write_text('[mentions]\nterm_tables = ["terms.csv"]\n')
    Path("terms.csv").write_text("term,code\nappendectomy,X:1\n")
    clinseq("extract in/bo -o out --config my.toml")
    assert str(tmp_path) not in Path("out/bo/manifest.json").read_text()
    Path("terms.csv").write_text("term,code\nappendectomy,X:2\n")
    assert "unchanged" not in clinseq("extract in/bo -o out --config my.toml").stdout


def test_new_notes_leave_nothing_stale():
    clinseq("run in -o out")
    Path("in/bo/a.txt").write_text("He has gout.")
    assert "clinseq report out" in clinseq("extract in -o out").stderr
    assert not files("out").keys() & {"bo/timeline.jsonl", "bo/timeline.html", "bo/pairs.jsonl", "index.html"}
    assert "out/bo/sequences.jsonl: No such file" in clinseq("align out --from pairs", 1).stderr


def test_corrections_are_kept_and_applied():
    clinseq("run in/bo -o out")
    (event,) = (event for event in lines("out/bo/timeline.jsonl") if event["label"] == "appendectomy")
    quote = {name: event["mentions"][0][name] for name in ("note", "start", "end", "text")}
    correction = json.dumps({"action": "reject", "patient": "bo", "mentions": [quote]})
    Path("out/bo/corrections.jsonl").write_text(correction)
    clinseq("run in/bo -o out")
    assert "appendectomy" not in [event["label"] for event in lines("out/bo/timeline.jsonl")]
    clinseq("run in/bo -o out --force")
    assert Path("out/bo/corrections.jsonl").read_text() == correction


def test_a_bad_note_costs_only_that_note_until_it_is_mended():
    Path("in/ann/c.txt").write_bytes(b"Caf\xe9")
    for _ in range(2):
        result = clinseq("run in -o out", 1)
        assert "Failed: 1 note; see out/failures.jsonl." in result.stdout
        message = "in/ann/c.txt: not utf-8 text; name its encoding with --encoding"
        assert result.stderr == f"failed: {message}\n"
        failure = {"patient": "ann", "note": "c.txt", "stage": "read", "message": message, "input": "in"}
        assert lines("out/failures.jsonl") == [failure]
    assert len(lines("out/ann/notes.jsonl")) == 2
    clinseq("align out")
    clinseq("run in/bo -o out")
    assert lines("out/failures.jsonl") == [failure]
    clinseq("run in -o out --encoding cp1252")
    assert "failures.jsonl" not in files("out")


def test_a_patient_who_can_no_longer_be_read_loses_the_old_timeline():
    clinseq("run in -o out")
    Path("in/bo/a.txt").unlink()
    assert "Failed: 1 patient" in clinseq("run in -o out", 1).stdout
    assert [name for name in files("out") if name.startswith("bo/")] == ["bo/manifest.json"]


def test_a_fault_costs_one_patient_and_quotes_no_note(monkeypatch):
    from clinseq.pipeline import extract

    def faulty(patient, *arguments, real=extract.extract):
        if patient.id == "ann":
            raise KeyError(patient.notes[0].text)
        return real(patient, *arguments)

    monkeypatch.setattr(extract, "extract", faulty)
    result = clinseq("run in -o out", 1)
    assert "KeyError at test_run.py" in result.stderr
    assert "pneumonia" not in result.output + Path("out/failures.jsonl").read_text()
    assert "bo/timeline.jsonl" in files("out")


def test_align_names_a_damaged_line_and_goes_on():
    clinseq("extract in -o out")
    Path("out/ann/mentions.jsonl").write_text("{\n")
    assert "out/ann/mentions.jsonl, line 1: " in clinseq("align out", 1).stderr
    assert "bo/timeline.jsonl" in files("out")


def test_newer_output_is_not_overwritten():
    Path("out/bo").mkdir(parents=True)
    Path("out/bo/manifest.json").write_text('{"format": 99}')
    assert "newer clinseq" in clinseq("run in/bo -o out --no-report", 1).stderr
    assert Path("out/bo/manifest.json").read_text() == '{"format": 99}'


def give_pneumonias():
    starts = {name: NOTES[f"ann/{name}"].index("pneumonia") for name in ("a.txt", "b.txt")}
    spans = [{"patient": "ann", "note": name, "start": start, "end": start + 9} for name, start in starts.items()]
    Path("spans.jsonl").write_text("\n".join(json.dumps(span | {"excluded": None}) for span in spans))


@pytest.mark.parametrize(("corefer", "events"), [(0.999, 1), (0.001, 2)])
def test_given_spans_and_given_pairs(corefer, events):
    give_pneumonias()
    assert "bo: --spans gives no span" in clinseq("run in -o out --spans spans.jsonl").stderr
    one, other = (mention["id"] for mention in lines("out/ann/mentions.jsonl"))
    pair = json.dumps({"a": one, "b": other, "corefer": corefer})
    Path("out/ann/pairs.jsonl").write_text(pair)
    clinseq("align out --from pairs")
    assert len(lines("out/ann/timeline.jsonl")) == events
    assert Path("out/ann/pairs.jsonl").read_text() == pair


def test_options_reach_the_stages():
    give_pneumonias()
    Path("dates.csv").write_text("note,date\na.txt,02/03/2021\n")
    options = "--note-dates dates.csv --date-order dmy --spans spans.jsonl --method cascade --scores c --beam 3"
    clinseq(f"run in/ann -o out {options} --draw drawn")
    assert lines("out/ann/notes.jsonl")[0]["date"] == "2021-03-02"
    chosen = json.loads(Path("out/ann/manifest.json").read_text())["align"]["recipe"]["settings"]["align"]
    assert (chosen["method"], chosen["scores"], chosen["beam"]) == ("cascade", "c", 3)
    assert {drawing.split()[0] for drawing in files("drawn/ann").values()} == {b"digraph"}
    assert get_args(Method) == METHODS


def test_an_id_from_a_table_stays_inside_out():
    Path("t.csv").write_text("who,text\n../ann,Gout.\nfailures.jsonl,Gout.\n")
    clinseq("run t.csv -o deep/out --patient-column who")
    assert [path.name for path in Path("deep").iterdir()] == ["out"]
    assert json.loads(Path("deep/out/%2E.%2Fann/manifest.json").read_text())["patient"] == "../ann"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run gone -o out", "does not exist"),
        ("run in -o in", "is INPUT too"),
        ("run in/ann -o in", "among the notes"),
        ("run in -o in/ann/a.txt/out", "cannot be made a folder"),
        ("run in -o out --encoding klingon", "no text encoding"),
        ("run in -o out --models in", "not a folder that clinseq train wrote"),
        ("run in -o out --config in/ann/a.txt", "in/ann/a.txt: "),
        ("run in -o out --spans in/ann/a.txt", "in/ann/a.txt, line 1: "),
        ("run in -o out --text-column body", "for a table"),
        ("run in -o out -j 2 --scheduler x", "--jobs is for this machine"),
        ("align in", "holds no output"),
    ],
)
def test_a_wrong_call_does_nothing(line, message):
    before = files(".")
    assert message in clinseq(line, 2).stderr
    assert files(".") == before


def test_inspect():
    shutil.rmtree("in/ann")
    Path("in/bo/gold.jsonl").touch()
    Path("in/bo/2020-02-03.txt").write_text("Gout.")
    Path("in/bo/copy.txt").write_text("Gout.")
    result = clinseq("inspect in")
    assert [" ".join(line.split()[:2] + line.split()[-1:]) for line in result.stdout.splitlines()[3:6]] == [
        "2020-01-02 header a.txt",
        "2020-02-03 file_name 2020-02-03.txt",
        "no date copy.txt",
    ]
    assert result.stdout.endswith(
        "  left out: gold.jsonl: it is not a .txt file\n\n1 patient, 3 notes (1 undated), 1 left out, 0 failed\n"
    )
    assert "warning: bo: copy.txt: is a duplicate of 2020-02-03.txt" in result.stderr
    Path("in/bo/a.txt").write_bytes(b"\xff")
    assert json.loads(clinseq("inspect in --json", 1).stdout)["failures"][0]["note"] == "a.txt"
