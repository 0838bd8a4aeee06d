"""The keys under which terms are filed. Spellings of one term share a key, which need not be a real word.

The compiled index holds these keys, so a change here needs `make vocabulary`.
"""

import re
import unicodedata

from clinseq.pipeline.memo import memo

TOKEN = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|\S")
APOSTROPHES = frozenset("'’")
POSSESSIVE = re.compile(r"['’][sS]\b")

_SAME = {"&": "and", "α": "alpha", "β": "beta", "ii": "2", "iii": "3"} | dict.fromkeys("-‐‑–/.'’®™", "")
_BRITISH = re.compile(
    r"[ao]e(?=[a-z]{2}|a$)|(?<=...)our(?=s?$)|(?<=..)[tb]re(?=s?$)|sulph|leuc|(?<=...)is(?=ation|ed$)"
)
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "tre": "ter", "bre": "ber", "sulph": "sulf", "leuc": "leuk", "is": "iz"}
# The first ending that fits is taken. Singulars are cut too, where the plural does not show which they were.
_ENDINGS = (
    ("ies", "y"), ("sis", "s"), ("ses", "s"), ("se", "s"), ("ches", "ch"), ("che", "ch"), ("shes", "sh"), ("xes", "x"),
    ("ss", "ss"), ("us", "us"), ("is", "is"), ("ae", "a"), ("s", ""),
)  # fmt: skip


@memo(8000)
def fold(token: str) -> str:
    """One token in lower case, singular and US spelling. Empty for a mark that only joins words, such as a hyphen."""
    word = token.lower()
    if word in _SAME:
        return _SAME[word]
    if len(token) > 2 and token[-1] == "s" and token[:-1].isupper():
        word = word[:-1]
    if not word.isascii():
        word = "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
    if len(word) < 4:
        return word
    word = _BRITISH.sub(lambda found: _AMERICAN[found[0]], word)
    if word.endswith(("s", "e")):
        for ending, replacement in _ENDINGS:
            if word.endswith(ending):
                return word.removesuffix(ending) + replacement
    return word


def tokens_of(text: str) -> list[str]:
    return [text] if text.isalpha() else TOKEN.findall(POSSESSIVE.sub("", text))


def key_of(text: str) -> str:
    return " ".join(filter(None, map(fold, tokens_of(text))))


def readable(name: str) -> str:
    """Lower case, but for acronyms and single letters: `Hepatitis B`, `HIV Infection`."""
    return re.sub(r"\b[A-Z][a-zà-ÿ]+\b", lambda word: word[0].lower(), name)
