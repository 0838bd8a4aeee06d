"""Settings: configs/default.toml, with a user's file laid over it."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from clinseq.fst.settings import Settings as AlignSettings
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.jsonl import read_text
from clinseq.pipeline.lexicons import CONFIGS
from clinseq.pipeline.records import Probability

_Weight = Annotated[float, Meta(ge=0, le=100)]


class MentionSettings(Struct, frozen=True, forbid_unknown_fields=True):
    eagerness: Annotated[float, Meta(ge=-10, le=10)]
    caution: _Weight
    routine_caution: _Weight
    term_tables: tuple[str, ...]


class TimelineSettings(Struct, frozen=True, forbid_unknown_fields=True):
    same_mention: Probability
    same_event: Probability
    possibly_same: Probability
    date_confidence: Probability


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    mentions: MentionSettings
    timeline: TimelineSettings
    align: AlignSettings


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    nested = {key for key, value in top.items() if isinstance(value, dict) and isinstance(base.get(key), dict)}
    return base | top | {key: _overlay(base[key], top[key]) for key in nested}


def load_settings(path: Path | None = None) -> Settings:
    """Term tables are found from the folder of the file that names them."""
    table = tomllib.loads(read_text(CONFIGS / "default.toml"))
    try:
        settings = msgspec.convert(_overlay(table, tomllib.loads(read_text(path))) if path else table, Settings)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UsageError(f"{path}: {error}") from None
    except InputError as error:
        raise UsageError(str(error)) from None
    tables = tuple(str((path or CONFIGS).parent.absolute() / name) for name in settings.mentions.term_tables)
    return msgspec.structs.replace(settings, mentions=msgspec.structs.replace(settings.mentions, term_tables=tables))
