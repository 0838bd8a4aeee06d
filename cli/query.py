"""`clinseq query`: put one question to every patient."""

from datetime import datetime
from pathlib import Path

import click

from clinseq.cli.options import FOLDER


@click.command()
@click.argument("out", type=FOLDER)
@click.argument("term")
@click.option(
    "--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="The window's last day; else today."
)
@click.option("--within", metavar="LENGTH", help="The window's length: 180d, 6w, 3m or 2y.")
@click.option("--active", is_flag=True, help="Ask whether it was going on in the window, not whether it began there.")
@click.option("--at-least", type=click.IntRange(min=1), default=1, metavar="N", help="Ask for N separate events.")
@click.option("--before", metavar="TERM", help="Only events that began before an event of this term.")
@click.option("--after", metavar="TERM", help="Only events that began after an event of this term.")
@click.option(
    "--config", type=click.Path(path_type=Path), metavar="FILE", help="Settings that name your own term tables."
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each patient.")
def query(
    out: Path,
    term: str,
    as_of: datetime | None,
    within: str | None,
    active: bool,
    at_least: int,
    before: str | None,
    after: str | None,
    config: Path | None,
    as_json: bool,
) -> None:
    """Ask whether each patient in OUT had TERM.

    The answer is yes, possible, no or not_documented. TERM is matched by its concept and the narrower kinds of it:
    "heart attack" finds an NSTEMI.
    """
    import json
    from functools import partial
    from typing import get_args

    import msgspec

    from clinseq.pipeline.outputs.finished import each_patient, gap_warnings, raise_faults
    from clinseq.pipeline.query.answers import Verdict, answer, pose, vocabulary_of
    from clinseq.pipeline.query.wording import answer_text, question_lines
    from clinseq.pipeline.store import patient_folders

    folders = patient_folders(out)
    vocabulary = vocabulary_of(config)
    day = as_of.date() if as_of else None
    question = pose(
        vocabulary, term, as_of=day, within=within, active=active, at_least=at_least, before=before, after=after
    )
    click.echo("\n".join(question_lines(question)), err=True)
    counts = dict.fromkeys(get_args(Verdict), 0)
    faults: list[str] = []
    for each in each_patient(folders, partial(answer, question), faults):
        counts[each.answer] += 1
        # The standard encoder escapes every control character, so the line is safe on a terminal too.
        click.echo(json.dumps(msgspec.to_builtins(each)) if as_json else answer_text(each))
    click.echo(", ".join(f"{count} {verdict}" for verdict, count in counts.items()), err=True)
    for warning in gap_warnings(out):
        click.echo(f"warning: {warning}", err=True)
    raise_faults(faults)
