"""`clinseq train`: fit models on labelled notes."""

from pathlib import Path

import click

from clinseq.cli.options import NEW_FOLDER

_EXISTING = click.Path(exists=True, path_type=Path)
_MODELS = ("tagger", "attributes", "mention_dates", "likeness", "coreference", "gathering", "event_dates", "order")


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=_EXISTING)
@click.option("-o", "--out", required=True, type=NEW_FOLDER, help="The models' folder.")
@click.option("--only", multiple=True, type=click.Choice(_MODELS), help="Train just this model; may be repeated.")
@click.option(
    "--tagger",
    type=click.Choice(["clinseq", "crf", "hmm", "evolution", "climbing"]),
    default="clinseq",
    show_default=True,
    help="Our tagger, or one of the four systems of the Clinical TempEval paper.",
)
@click.option("--dev", type=_EXISTING, help="Held-out patients to score for the model card.")
@click.option(
    "--licence",
    "licences",
    nargs=2,
    multiple=True,
    type=(_EXISTING, str),
    metavar="CORPUS NAME",
    help="A corpus's licence for the model card, where it has no LICENSE file; may be repeated.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(min=1), default=1, show_default=True, help="Models to train at once.")
@click.option("--config", type=_EXISTING, help="Settings to lay over the defaults.")
def train(
    corpora: tuple[Path, ...],
    out: Path,
    only: tuple[str, ...],
    tagger: str,
    dev: Path | None,
    licences: tuple[tuple[Path, str], ...],
    seed: int,
    jobs: int,
    config: Path | None,
) -> None:
    """Train models for --models on labelled notes.

    A CORPUS is inline labels, gold.jsonl folders, or brat, Anafora, E3C or NegEx data.
    """
    from msgspec.structs import replace

    from clinseq.pipeline.corpora.corpus import read_corpus
    from clinseq.pipeline.errors import UsageError
    from clinseq.pipeline.settings import load_settings
    from clinseq.pipeline.training.folder import NEEDS, Request, train_folder

    settings = load_settings(config)
    stated = dict(licences)
    if strangers := [path for path in stated if path not in corpora]:
        raise UsageError(f"--licence {strangers[0]}: not one of the corpora")
    read = [replace(corpus := read_corpus(path), licence=stated.get(path, corpus.licence)) for path in corpora]
    held_out = read_corpus(dev) if dev else None
    for warning in (warning for each in (*read, held_out) if each for warning in each.warnings):
        click.echo(f"warning: {warning}", err=True)
    wanted = [name for name in _MODELS if name in only or not only]
    card = train_folder(read, held_out, out, Request(wanted, tagger, seed, jobs), settings)
    for name in wanted:
        if name not in card.models:
            click.echo(f"warning: {name} needs {NEEDS[name]}; the shipped one will be used", err=True)
    click.echo(f"{out}: {', '.join(card.models)}; see MODEL_CARD.md there")
