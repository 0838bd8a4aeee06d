"""Word lists that ship as data in configs/."""

import tomllib
from importlib.resources import files
from pathlib import Path

CONFIGS = Path(str(files("clinseq.configs")))


def phrase_lists(name: str) -> dict[str, list[str]]:
    """A lexicon in which each key holds phrases separated by commas."""
    table = tomllib.loads((CONFIGS / "lexicons" / f"{name}.toml").read_text(encoding="utf-8"))
    return {key: [" ".join(phrase.split()) for phrase in text.split(",")] for key, text in table.items()}
