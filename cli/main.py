"""The `clinseq` command. Each command imports the pipeline inside its body, so that --help is instant."""

import atexit
import gc
import os
from importlib import import_module

import click

from clinseq.pipeline.errors import InputError, UsageError

COMMANDS = (
    "run",
    "extract",
    "align",
    "inspect",
    "show",
    "report",
    "correct",
    "train",
    "evaluate",
    "query",
    "export",
    "corpus",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"clinseq.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="clinseq")
def main() -> None:
    """Turn a patient's clinical notes into one dated timeline."""
    # Sums must not depend on the number of threads, and the cores belong to --jobs.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # Otherwise Python searches the models and lexicons for cycles on its way out.
    atexit.register(gc.freeze)
