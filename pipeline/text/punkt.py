"""NLTK's sentence splitter, without the rest of NLTK."""

import re
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

# Before a word, a stop ends a word; before a capital, a number or a bracket too. The group may end an abbreviation.
_PLAIN_STOP = re.compile(r"(?<![^\W_])([A-Za-z]{2,}+)\.\s+[A-Za-z]|(?:\)|(?<![^\W_])([A-Za-z]*+[0-9]++))\.\s+[A-Z]")
# Every mark that Punkt would weigh. The group is what follows, if that is a space and a plain word.
_INNER_MARK = re.compile(r"[.?!](?![\w,]|\s*\Z)(?=([ \r\n]+[A-Za-z0-9]\S*))?")


def punkt_splitter(abbreviations: Iterable[str]) -> Any:
    punkt = import_module("nltk.tokenize.punkt") if "nltk" in sys.modules else _import_alone()
    parameters = punkt.PunktParameters()
    parameters.abbrev_types = set(abbreviations)
    splitter = punkt.PunktSentenceTokenizer(parameters)
    endings = {re.split(r"[^a-z0-9]", name)[-1] for name in parameters.abbrev_types}
    weigh = splitter.text_contains_sentbreak

    def breaks(context: str) -> bool:
        """Punkt always breaks at a plain stop unless it ends an abbreviation, but is slow to say so."""
        plain = _PLAIN_STOP.search(context)
        return bool((plain and (plain[1] or plain[2] or ")").lower() not in endings) or weigh(context))

    splitter.text_contains_sentbreak = breaks
    return splitter


def sentence_ends(splitter: Any, text: str) -> list[int]:
    """Where the splitter's sentences end. Its own slow search is needed only for marks that do not stand plainly."""
    ends = []
    passed = 0
    for mark in _INNER_MARK.finditer(text):
        word = text[passed : mark.end()].rpartition(" ")[2]
        if not (mark[1] and word.isprintable()):
            return [end for _, end in splitter.span_tokenize(text)]
        passed = mark.end()
        if splitter.text_contains_sentbreak(word + mark[1]):
            ends.append(passed)
    return [*ends, last] if (last := len(text.rstrip())) else []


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
