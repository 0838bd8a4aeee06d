"""Options that several commands share, and the records that they make."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from clinseq.pipeline.batch.plan import Plan
    from clinseq.pipeline.sources.charts import Reading

Command = TypeVar("Command", bound=Callable[..., None])

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
METHODS = ("profile", "cascade", "pairwise", "nw", "sw", "ilp", "cluster")
COLUMNS = {
    "patient": "the patient's id",
    "text": "the note's text",
    "note": "the note's id",
    "date": "the note's date",
    "title": "the note's title or type",
    "birth": "the patient's birth date",
    "line": "the number of a part, where a note is split over rows",
}


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            option(command)
        return command

    return decorate


input_options = _together(
    click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path)),
    click.option("--layout", type=click.Choice(["patient", "cohort"]), help="Whether INPUT is one patient or many."),
    click.option("--note-dates", type=FILE, help="A table of patient, note and date, which overrides notes' dates."),
    click.option(
        "--date-order", type=click.Choice(["mdy", "dmy"]), help="How to read 03/04/2021.  [default: inferred]"
    ),
    click.option("--encoding", default="utf-8", show_default=True, help="That of notes and tables."),
    *(
        click.option(f"--{role}-column", metavar="NAME", help=f"The table's column for {meaning}.")
        for role, meaning in COLUMNS.items()
    ),
)
extract_options = _together(
    click.option("-o", "--out", required=True, type=NEW_FOLDER, help="Gets a folder for each patient."),
    input_options,
    click.option(
        "--spans", type=FILE, help="JSONL of patient, note, start and end: mentions in place of the tagger's."
    ),
)
align_options = _together(
    click.option("--method", type=click.Choice(METHODS), help="The aligner.  [default: profile]"),
    click.option(
        "--scores", type=click.Choice(["ct", "c"]), help="Coreference and time, or coreference.  [default: ct]"
    ),
    click.option("--beam", type=click.IntRange(min=1), metavar="N", help="The width of the search."),
    click.option("--draw", type=NEW_FOLDER, help="Gets each patient's transducers, as Graphviz files."),
)
batch_options = _together(
    click.option("-j", "--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Patients to do at once."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster: its address or scheduler file."),
    click.option("--models", type=FOLDER, help="Models from `clinseq train`, in place of the shipped ones."),
    click.option("--config", type=FILE, help="Settings to lay over the defaults, as TOML."),
    click.option("--force", is_flag=True, help="Redo patients even if nothing has changed."),
)


def reading_of(options: dict[str, Any]) -> "Reading":
    from clinseq.pipeline.sources.charts import Reading, text_encoding

    columns = {role: name for role in COLUMNS if (name := options[f"{role}_column"])}
    return Reading(options["layout"], text_encoding(options["encoding"]), columns, options["date_order"])


def plan_of(options: dict[str, Any], align: bool = True, report: bool = False, from_pairs: bool = False) -> "Plan":
    from msgspec.structs import replace

    from clinseq.pipeline.batch.plan import Plan, base_recipe
    from clinseq.pipeline.settings import load_settings

    if options["scheduler"] and options["jobs"] > 1:
        raise click.UsageError("--jobs is for this machine's cores; with --scheduler, the cluster's workers count")
    settings = load_settings(options["config"])
    chosen = {name: options[name] for name in ("method", "scores", "beam") if options.get(name)}
    settings = replace(settings, align=replace(settings.align, **chosen))
    return Plan(
        out=options["out"],
        settings=settings,
        recipe=base_recipe(settings, options["models"]),
        models=options["models"],
        date_order=options.get("date_order"),
        align=align,
        from_pairs=from_pairs,
        report=report,
        draw=options.get("draw"),
        force=options["force"],
    )
