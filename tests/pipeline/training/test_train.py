import json

import pytest

MODELS = {"tagger", "attributes", "mention_dates", "likeness", "coreference", "gathering", "event_dates", "order"}
PATIENTS = {
    "ann": ("pneumonia", "ceftriaxone", "appendectomy"),
    "bo": ("cellulitis", "cephalexin", "tonsillectomy"),
    "cy": ("gout", "colchicine", "cholecystectomy"),
    "di": ("cystitis", "nitrofurantoin", "hysterectomy"),
}


def write_patient(folder, illness, drug, operation):
    folder.mkdir(parents=True)
    (folder / "events.tsv").write_text(
        f"op|procedure|1|2015|=|{operation}\nill|problem|2|2021-03-02|ended|{illness}\n"
        f"rx|medication|3|2021-03-04|2021-03-11|{drug}\n"
        # Two of a kind, and events on one day, give the gathering and order models something to decide.
        "x1|test|4|2021-03-04|=|x-ray\nx2|test|5|2021-04-01|=|x-ray\n"
    )
    (folder / "a.note").write_text(
        "@ clinic 2021-03-04\nDate of visit: {2021-03-04|@2021-03-04}\n\n"
        f"{{{illness}|ill ongoing}} began {{two days ago|@2021-03-02}}. No {{fever|problem neg}}. "
        f"Had {{{operation}|op past}} in {{2015|@2015}}. Started {{{drug}|rx now}} for the {{{illness}|ill ongoing}}.\n"
        "Then an {x-ray|x1 now} was taken.\n"
    )
    (folder / "b.note").write_text(
        "@ clinic 2021-04-01\nDate of visit: {2021-04-01|@2021-04-01}\n\n"
        f"The {{{illness}|ill past}} has resolved. Stopped {{{drug}|rx past}} on {{2021-03-11|@2021-03-11}}. "
        f"Prior {{{operation}|op past}}. Mother had {{asthma|problem other past}}.\n"
        "Repeat {x-ray|x2 now} was taken. The {film|x2 now} is better than the first {x-ray|x1 past}.\n"
        # The patients differ here, so that the first look at coreference is left in doubt.
        f"The {{x-ray|{'x1' if len(drug) % 2 else 'x2'} past}} was reported.\n"
    )


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def card(folder):
    return json.loads((folder / "card.jsonl").read_text())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    for name, words in PATIENTS.items():
        write_patient(root / ("dev" if name == "di" else "train") / name, *words)
    return root


@pytest.fixture(scope="module")
def trained(corpus, invoke):
    invoke("train", corpus / "train", "--dev", corpus / "dev", "--seed", 3, "-o", corpus / "models")
    return corpus / "models"


def test_the_card_names_every_model_its_data_and_its_scores(trained):
    assert files(trained).keys() == {f"{name}.npz" for name in MODELS} | {"card.jsonl", "MODEL_CARD.md"}
    assert card(trained)["models"].keys() == MODELS
    for model in card(trained)["models"].values():
        [source] = model["sources"]
        assert (model["seed"], source["format"], source["patients"], source["mentions"]) == (3, "inline", 3, 42)
    assert card(trained)["scores"]["timeline.event_recall"] == 1
    assert "timeline.event_recall" in (trained / "MODEL_CARD.md").read_text()


def test_two_jobs_give_the_same_bytes_as_one(corpus, trained, invoke, tmp_path):
    invoke("train", corpus / "train", "--dev", corpus / "dev", "--seed", 3, "--jobs", 2, "-o", tmp_path)
    assert files(tmp_path) == files(trained)


def test_only_trains_one_model_and_keeps_those_already_there(corpus, trained, invoke, tmp_path):
    invoke("train", corpus / "train", "--only", "attributes", "--seed", 4, "-o", tmp_path)
    assert [path.name for path in tmp_path.glob("*.npz")] == ["attributes.npz"]
    attributes = files(tmp_path)["attributes.npz"]
    assert attributes != files(trained)["attributes.npz"]
    invoke("train", corpus / "train", "--only", "tagger", "-o", tmp_path)
    assert card(tmp_path)["models"].keys() == {"attributes", "tagger"}
    assert files(tmp_path)["attributes.npz"] == attributes


def test_dev_patients_must_not_be_trained_on(corpus, invoke, tmp_path):
    result = invoke("train", corpus / "train", corpus / "dev", "--dev", corpus / "dev", "-o", tmp_path, status=2)
    assert "patient di of --dev" in result.stderr
    assert files(tmp_path) == {}


def test_gold_folders_teach_what_inline_labels_do(corpus, trained, invoke, tmp_path):
    invoke("corpus", "unpack", corpus / "train", "-o", tmp_path / "gold")
    invoke("train", tmp_path / "gold", "--only", "tagger", "-o", tmp_path / "models")
    assert files(tmp_path / "models")["tagger.npz"] == files(trained)["tagger.npz"]


def test_run_uses_a_tagger_trained_on_brat(invoke, tmp_path):
    """These labels mark a word that is nothing clinical, so only a model that learned them finds it."""
    for folder in ("brat", "p"):
        (tmp_path / folder).mkdir()
    for number in range(12):
        (tmp_path / f"brat/{number}.txt").write_text(f"We saw the window on round {number}.\n")
        (tmp_path / f"brat/{number}.ann").write_text("T1\tMedication 11 17\twindow\n")
    (tmp_path / "p/n.txt").write_text("We saw the window on round 20.\n")
    invoke("train", tmp_path / "brat", "--only", "tagger", "-o", tmp_path / "models")

    def found(*options):
        invoke("run", tmp_path / "p", "-o", tmp_path / "out", "--no-report", *options)
        mentions = map(json.loads, (tmp_path / "out/p/mentions.jsonl").read_text().splitlines())
        return [(mention["text"], mention["type"]) for mention in mentions]

    assert ("window", "medication") not in found()
    assert found("--models", tmp_path / "models") == [("window", "medication")]
