"""Train on a quarter, a half and all of TRAIN, and on nothing else, and score each on DEV from raw text."""

import random
import tempfile
from pathlib import Path

import click
import pandas as pd
from msgspec.structs import replace

from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.settings import load_settings
from clinseq.pipeline.training.folder import NEEDS, Request, train_folder

SHOWN = (
    "mentions.overlap_f1",
    "attributes.status_accuracy",
    "timeline.event_recall",
    "timeline.merge_f1",
    "timeline.order_accuracy",
    "timeline.date_accuracy",
    "timeline.edit_accuracy",
)


@click.command(help=__doc__)
@click.argument("train", type=click.Path(exists=True, path_type=Path))
@click.argument("dev", type=click.Path(exists=True, path_type=Path))
@click.option("--jobs", default=2, show_default=True)
def main(train: Path, dev: Path, jobs: int) -> None:
    corpus, held_out = read_corpus(train), read_corpus(dev)
    patients = random.Random(0).sample(corpus.patients, len(corpus.patients))
    rows = {}
    for size in (len(patients) // 4, len(patients) // 2, len(patients)):
        with tempfile.TemporaryDirectory() as folder:
            part = replace(corpus, patients=patients[:size])
            card = train_folder([part], held_out, Path(folder), Request(list(NEEDS), jobs=jobs), load_settings())
        rows[f"{size} patients"] = {name: card.scores[name] for name in SHOWN}
    print(pd.DataFrame(rows).to_string())


if __name__ == "__main__":
    main()
