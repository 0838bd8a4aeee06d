import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from clinseq.cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, ["query", *map(str, arguments)])


@pytest.fixture
def out(patient):
    patient.mention("Her brother had an [MI].", excluded="other_person")
    patient.write("bob")
    patient.event("Had a [heart attack] in 2015.", "2015")
    patient.event("Another \x1b[MI] in October.", "2021-10")
    return patient.write("ann").parent


def test_text(out):
    result = run(out, "MI", "--as-of", "2022-02-21", "--within", "180d")
    assert result.stdout.splitlines() == [
        "ann: yes (documented)",
        "  MI: Oct 2021",
        r'    2022-06-01.txt:60 "Her brother had an MI. Had a heart attack in 2015. Another \x1bMI in October."',
        "bob: not_documented (only another person's)",
        '  [other_person] 2022-06-01.txt:19 "Her brother had an MI."',
    ]
    assert result.stderr.splitlines() == [
        "Asking for myocardial infarction, or a kind of it, starting from 2021-08-25 to 2022-02-21.",
        "1 yes, 0 possible, 0 no, 1 not_documented",
    ]


def test_json(out):
    ann, bob = map(
        json.loads, run(out, "MI", "--as-of", "2022-02-21", "--within", "180d", "--json").stdout.splitlines()
    )
    assert (ann["patient"], ann["answer"], [event["id"] for event in ann["events"]]) == ("ann", "yes", ["e2"])
    assert [(event["id"], event["caveats"]) for event in ann["other_events"]] == [("e1", ["outside the window"])]
    assert (bob["events"], bob["left_off"][0]["excluded"]) == ([], "other_person")


def test_an_unknown_term_is_warned_of(out):
    assert '"zorbamycin" is not in the vocabulary' in run(out, "zorbamycin").stderr


def test_notes_that_failed_are_warned_of(out):
    (out / "failures.jsonl").write_text('{"patient": "bob", "note": "b.txt", "message": "not utf-8 text"}\n')
    assert "failures.jsonl lists notes or patients that failed" in run(out, "MI").stderr


def test_a_users_own_terms(out):
    (out / "terms.tsv").write_text("term\tcode\tconcept\nHerzinfarkt\tX:1\tmyocardial infarction\n")
    (out / "site.toml").write_text('[mentions]\nterm_tables = ["terms.tsv"]\n')
    assert run(out, "Herzinfarkt", "--config", out / "site.toml").stdout.startswith("ann: yes")


@pytest.mark.parametrize(
    "arguments",
    [
        [" ?"],
        ["MI", "--within", "180"],
        ["MI", "--within", "9999y"],
        ["MI", "--as-of", "2022-02-30"],
        ["MI", "--at-least", "0"],
    ],
)
def test_wrong_calls(out, arguments):
    result = run(out, *arguments)
    assert (result.exit_code, result.stdout) == (2, "")


def test_a_stale_patient_gets_no_answer_and_the_rest_do(out):
    (out / "ann" / "mentions.jsonl").write_text("")
    result = run(out, "MI")
    assert result.exit_code == 1
    assert result.stdout.startswith("bob: ")
    assert "mentions.jsonl: changed since the timeline was made" in result.stderr


def test_no_model_is_loaded(out):
    code = "import sys, clinseq; clinseq.query(sys.argv[1], 'MI');"
    code += "print({'nltk', 'pynini', 'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code, out], capture_output=True, text=True).stdout == "set()\n"


def test_a_question_about_one_day_is_read_back(out):
    asked = run(out, "MI", "--as-of", "2022-02-21", "--active").stderr.splitlines()[0]
    assert asked == "Asking for myocardial infarction, or a kind of it, active on 2022-02-21."
