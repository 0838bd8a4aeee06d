import json
import shutil

import pytest
from click.testing import CliRunner

from clinseq.cli.main import main
from clinseq.pipeline import store
from clinseq.pipeline.lexicons import CONFIGS

TEXT = "Date: 03/14/2021\nShe has gout and asthma.\n"


def clinseq(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def line(action, words, patient="ann", **fields):
    start = TEXT.index(words)
    quote = {"note": "a.txt", "start": start, "end": start + len(words), "text": words}
    return {"action": action, "patient": patient, "mentions": [quote], **fields}


def correct(out, *lines, options=()):
    (out.parent / "given.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return clinseq("correct", out, out.parent / "given.jsonl", *options)


def starts(folder):
    return {event.mentions[0].text: event.start.date for event in store.read_timeline(folder) if event.corrected}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    notes = tmp_path_factory.mktemp("notes")
    for patient in ("ann", "bob"):
        (notes / patient).mkdir()
        (notes / patient / "a.txt").write_text(TEXT)
    return notes


@pytest.fixture
def out(notes, tmp_path):
    assert clinseq("run", notes, "-o", tmp_path / "out", "--method", "nw").exit_code == 0
    return tmp_path / "out"


def test_corrections_add_up_and_the_settings_stay(out, notes):
    assert correct(out, line("add", "gout", start="2001"), line("add", "gout", "bob", start="2002")).exit_code == 0
    result = correct(out, line("redate", "asthma", start="1990-05"))
    assert (result.exit_code, result.stdout) == (0, f"ann: 1 correction stored; see {out}/ann/timeline.html\n")
    assert (starts(out / "ann"), starts(out / "bob")) == ({"asthma": "1990-05", "gout": "2001"}, {"gout": "2002"})
    assert store.read_manifest(out / "ann").align.recipe.settings["align"]["method"] == "nw"
    assert '"corrected":2' in (out / "index.html").read_text()
    assert "(2 unchanged)" in clinseq("run", notes, "-o", out, "--method", "nw").stdout


def test_a_patient_that_was_only_extracted_is_aligned(notes, tmp_path):
    clinseq("extract", notes, "-o", tmp_path / "out")
    assert correct(tmp_path / "out" / "ann", line("add", "gout", start="2001")).exit_code == 0
    assert starts(tmp_path / "out" / "ann") == {"gout": "2001"}


def test_one_that_does_not_fit_is_stored_and_reported(out):
    misfit = line("reject", "gout")
    misfit["mentions"][0]["text"] = "acne"
    result = correct(out, misfit)
    assert result.exit_code == 0
    assert "warning: ann: corrections.jsonl: correction 1 (reject) no longer fits" in result.stderr
    assert "acne" in (out / "ann" / "corrections.jsonl").read_text()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [(line("reject", "gout", "cy"), "has no patient cy"), (line("redate", "gout", start="May"), "given.jsonl, line 2")],
)
def test_one_bad_line_stores_nothing(out, bad, cause):
    result = correct(out, line("reject", "gout"), bad)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not list(out.glob("*/corrections.jsonl"))


def test_an_empty_file_is_a_wrong_call(out):
    result = correct(out)
    assert (result.exit_code, "holds no corrections" in result.stderr) == (2, True)


def test_another_tools_pairs_are_not_overwritten(out):
    clinseq("align", out, "--from", "pairs")
    result = correct(out, line("reject", "gout"))
    assert (result.exit_code, "--from pairs" in result.stderr) == (2, True)


def test_other_models_are_refused(out, tmp_path):
    models = shutil.copytree(CONFIGS / "models", tmp_path / "models")
    with (models / "order.npz").open("ab") as model:
        model.write(b"\0")
    result = correct(out, line("reject", "gout"), options=["--models", models])
    assert (result.exit_code, "made with other models" in result.stderr) == (2, True)


def test_term_tables_must_be_named_again(notes, tmp_path):
    (tmp_path / "terms.csv").write_text("term,code\ngout,LOCAL:1\n")
    config = tmp_path / "own.toml"
    config.write_text('[mentions]\nterm_tables = ["terms.csv"]')
    assert clinseq("run", notes, "-o", tmp_path / "out", "--config", config).exit_code == 0
    assert "other term tables" in correct(tmp_path / "out", line("reject", "gout")).stderr
    assert correct(tmp_path / "out", line("reject", "gout"), options=["--config", config]).exit_code == 0
