"""Takes in a corrections file: checks all of it, stores it with each patient, and plans their new alignment."""

from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.batch.locks import locked
from clinseq.pipeline.batch.plan import Plan, base_recipe
from clinseq.pipeline.batch.runs import Work, align_work
from clinseq.pipeline.corrections.actions import Correction
from clinseq.pipeline.corrections.files import read_corrections, store_corrections, stored_corrections
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.outputs.finished import folder_of
from clinseq.pipeline.settings import Settings


class Intake(Struct, frozen=True):
    """One patient's part of the file, and the work that will apply it."""

    patient: str
    folder: Path
    corrections: list[Correction]
    work: Work


def check_file(out: Path, path: Path, settings: Settings, models: Path | None) -> list[Intake]:
    """Writes nothing, and raises UsageError unless every line can be stored.

    A manifest names models and term tables only by their hashes, so `models` and `settings` say where they lie.
    """
    try:
        by_patient: dict[str, list[Correction]] = {}
        for correction in read_corrections(path):
            by_patient.setdefault(correction.patient, []).append(correction)
        if not by_patient:
            raise InputError(f"{path}: holds no corrections")
        return [_intake(out, patient, corrections, settings, models) for patient, corrections in by_patient.items()]
    except InputError as error:
        raise UsageError(str(error)) from None


def keep(intake: Intake) -> None:
    folder = intake.folder.resolve()
    with locked(folder.parent, folder.name):
        store_corrections(folder, intake.corrections)


def _intake(out: Path, patient: str, corrections: list[Correction], given: Settings, models: Path | None) -> Intake:
    folder = folder_of(out, patient)
    manifest = store.read_manifest(folder)
    if manifest.patient != patient:
        raise InputError(f"{folder}: holds patient {manifest.patient}, not {patient}")
    stored_corrections(folder)
    then = (manifest.align or store.finished_extract(folder, manifest)).recipe
    if store.PAIRS in then.inputs:
        raise InputError(
            f"{folder}: was aligned --from pairs, and correcting would overwrite its sequences and pairs; "
            "run `clinseq align` without --from first"
        )
    settings = _settings_as(then, given, folder)
    now = base_recipe(settings, models)
    if now.models != then.models:
        raise InputError(f"{folder}: was made with other models; name them with --models, or run `clinseq run` again")
    if now.settings["mentions"] != then.settings.get("mentions"):
        raise InputError(f"{folder}: was made with other term tables; name the --config that lists them")
    plan = Plan(out=folder, settings=settings, recipe=now, models=models, report=True)
    return Intake(patient, folder, corrections, align_work(plan))


def _settings_as(recipe: store.Recipe, given: Settings, folder: Path) -> Settings:
    """A patient that was never aligned has no settings for that, and takes the given ones."""
    tables = msgspec.to_builtins(given)
    try:
        settings = msgspec.convert({name: recipe.settings.get(name, tables[name]) for name in tables}, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"{folder / store.MANIFEST}: {error}; run `clinseq run` again") from None
    return replace(settings, mentions=replace(settings.mentions, term_tables=given.mentions.term_tables))
