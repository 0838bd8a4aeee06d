"""NLTK's sentence splitter, without the rest of NLTK."""

import re
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

_PLAIN_STOP = re.compile(r"([A-Za-z]{2,})\. [A-Za-z]+")


def punkt_splitter(abbreviations: Iterable[str]) -> Any:
    punkt = import_module("nltk.tokenize.punkt") if "nltk" in sys.modules else _import_alone()
    parameters = punkt.PunktParameters()
    parameters.abbrev_types = set(abbreviations)
    splitter = punkt.PunktSentenceTokenizer(parameters)
    weigh = splitter.text_contains_sentbreak

    def breaks(context: str) -> bool:
        """Punkt always breaks between two plain words unless the first is an abbreviation, but is slow to say so."""
        plain = _PLAIN_STOP.fullmatch(context)
        return bool((plain and plain[1].lower() not in parameters.abbrev_types) or weigh(context))

    splitter.text_contains_sentbreak = breaks
    return splitter


def _import_alone() -> ModuleType:
    """NLTK's `__init__` imports SciPy, scikit-learn and pandas, which takes longer than the rest of a small run.

    So its packages are entered without being run, and forgotten afterwards: a later `import nltk` gets all of it.
    """
    try:
        for package in ("nltk", "nltk.tokenize"):
            if spec := find_spec(package):
                sys.modules[package] = module_from_spec(spec)
        return import_module("nltk.tokenize.punkt")
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "nltk"]:
            del sys.modules[name]
