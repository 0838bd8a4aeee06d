"""`clinseq align`: the second half of `run`."""

from typing import Any

import click

from clinseq.cli.options import FOLDER, align_options, batch_options, plan_of


@click.command()
@click.argument("out", type=FOLDER)
@align_options
@click.option(
    "--from",
    "start",
    type=click.Choice(["mentions", "pairs"]),
    default="mentions",
    show_default=True,
    help="With pairs, align the sequences.jsonl and pairs.jsonl that are there, whoever wrote them.",
)
@batch_options
def align(start: str, **options: Any) -> None:
    """Merge the extracted mentions in OUT into timelines.

    OUT is what `clinseq extract` wrote, or one patient's folder in it.
    """
    from clinseq.cli.progress import run_aloud
    from clinseq.pipeline.batch.runs import align_work

    run_aloud(align_work(plan_of(options, from_pairs=start == "pairs")), options["jobs"], options["scheduler"])
