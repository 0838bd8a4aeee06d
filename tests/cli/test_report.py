import re

from click.testing import CliRunner

from clinseq.cli.main import main
from clinseq.pipeline import store
from clinseq.pipeline.records import Extraction, Note


def cohort(out):
    for patient in ("ann", "bob"):
        store.write_extraction(out / patient, patient, Extraction([Note(id="a", text="</script> gout")], [], [], []))
    store.write_timeline(out / "bob", [])
    return out


def report(out):
    return CliRunner().invoke(main, ["report", str(out)])


def test_an_unfinished_patient_is_named_and_the_rest_are_written(tmp_path):
    result = report(cohort(tmp_path))
    assert (result.exit_code, result.stdout) == (1, f"{tmp_path}/index.html\n")
    assert "ann: has no timeline yet" in result.stderr
    assert "ann: has no timeline yet" in (tmp_path / "index.html").read_text()
    assert list(tmp_path.glob("*/*.html")) == [tmp_path / "bob" / "timeline.html"]


def test_one_patients_folder_gets_no_index(tmp_path):
    result = report(cohort(tmp_path) / "bob")
    assert (result.exit_code, result.stdout) == (0, f"{tmp_path}/bob/timeline.html\n")
    assert not list(tmp_path.rglob("index.html"))


def test_the_pages_are_the_same_wherever_they_lie_and_may_load_nothing(tmp_path):
    for out in ("one", "other"):
        report(cohort(tmp_path / out))
    for name in ("index.html", "bob/timeline.html"):
        page = (tmp_path / "one" / name).read_text()
        assert page == (tmp_path / "other" / name).read_text()
        assert re.search(r"""content="default-src 'none'; style-src 'sha256-\S+'; script-src 'sha256-\S+';""", page)
        assert page.count("</script>") == 2
