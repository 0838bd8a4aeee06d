"""What a run is to do for each patient, and the recipes by which a rerun knows that it is done."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.jsonl import read_bytes
from clinseq.pipeline.models import model_digest
from clinseq.pipeline.records import DateOrder
from clinseq.pipeline.settings import Settings
from clinseq.pipeline.store import Recipe, digest

_ALIGN_ONLY = ("align", "timeline")


class Plan(Struct, frozen=True, kw_only=True):
    """`recipe` lacks only each patient's inputs; `base_recipe` makes it."""

    out: Path
    settings: Settings
    recipe: Recipe
    models: Path | None = None
    date_order: DateOrder | None = None
    align: bool = True
    from_pairs: bool = False
    report: bool = False
    draw: Path | None = None
    force: bool = False


@cache
def program_digest() -> str:
    """Of the code itself, since two installs from a repository can differ under one version number."""
    pipeline = Path(__file__).parents[1]
    packages = (pipeline, pipeline.with_name("fst"))
    files = [
        path for package in packages for path in package.rglob("*") if path.suffix in (".py", ".js", ".css", ".html")
    ]
    return digest(b"\0".join(read_bytes(path) for path in sorted(files)))


def base_recipe(settings: Settings, models: Path | None) -> Recipe:
    """A term table stands in it by its hash, not by where it lies."""
    table: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(settings))
    try:
        table["mentions"]["term_tables"] = [digest(read_bytes(Path(name))) for name in settings.mentions.term_tables]
        return Recipe(program_digest(), model_digest(models), table)
    except InputError as error:
        raise UsageError(str(error)) from None


def extract_recipe(plan: Plan, inputs: dict[str, object]) -> Recipe:
    settings = {name: table for name, table in plan.recipe.settings.items() if name not in _ALIGN_ONLY}
    digests = {name: digest(msgspec.json.encode(value)) for name, value in inputs.items() if value is not None}
    return msgspec.structs.replace(plan.recipe, settings=settings | {"date_order": plan.date_order}, inputs=digests)


def align_recipe(plan: Plan, file_digests: dict[str, str]) -> Recipe:
    return msgspec.structs.replace(plan.recipe, inputs=file_digests)
