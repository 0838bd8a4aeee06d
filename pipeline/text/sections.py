"""A note as blocks: stretches that no sentence crosses, each with its section."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.memo import memo

NO_SECTION = "none"
BULLET = re.compile(r"(?:[-*•·–#>]+|\(?\d{1,2}[.)](?!\d)|\(?[a-hA-H][.)](?= )|\[[ xX]?\])[ \t]*")

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_LABEL = re.compile(r"[^\W\d_][^:.,;\n]{0,44}(?=:(?!\d))")
_DASHED_LABEL = re.compile(r"[^\W\d_][^:.,;\n]{0,44}?(?= [-–—] )")
_LETTERS = re.compile(r"[^\W_]+")
# These hold a list. Text after an empty line is no longer part of it, and must not be read as a relative's.
_LIST_SECTIONS = frozenset(
    {"allergies", "family", "social", "past_history", "medications", "home_medications", "problem_list", "comparison"}
    | {"differential", "vitals", "complaint", "complications", "procedures", "stay_diagnosis", "operative_diagnosis"}
)
_NARROWEST_WRAP = 50
_WIDEST_WRAP = 125


class Block(Struct, frozen=True):
    start: int
    end: int
    section: str


@cache
def _headings() -> dict[str, str]:
    return {heading: section for section, headings in phrase_lists("sections").items() for heading in headings}


@cache
def _connectives() -> frozenset[str]:
    return frozenset(phrase_lists("sentences")["connectives"])


@memo(1000)
def _section_named(heading: str) -> str | None:
    words = _LETTERS.findall(heading.partition("(")[0].lower().replace("&", " and "))
    return _headings().get(" ".join(word for word in words if word != "the"))


def labelled_section(text: str, start: int, end: int) -> str | None:
    """The section that a label such as `PMH:` at `start` opens."""
    label = _LABEL.match(text, start, end) or _DASHED_LABEL.match(text, start, end)
    return _section_named(label[0]) if label else None


def _wraps(previous: str, line: str, width: int) -> bool:
    """Whether `line` goes on with the sentence of the line before it."""
    if previous.endswith((":", "--", "==")) or BULLET.match(line):
        return False
    if previous.endswith(",") and line[0].islower():
        return True
    if previous.rpartition(" ")[2].lower() in _connectives() and " " in previous and ":" not in previous[-6:]:
        return not _LABEL.match(line)
    label = _LABEL.match(line)
    if label and line[0].isupper() and label[0].count(" ") < 3:
        return False
    full = len(previous) >= _NARROWEST_WRAP and len(previous) + len(line.partition(" ")[0]) + 8 >= width
    return (full and width <= _WIDEST_WRAP) or (line[0].islower() and len(previous) >= _NARROWEST_WRAP)


def blocks(text: str) -> Iterator[Block]:
    """Lines, joined again where they were wrapped. A heading on a line of its own is a block of its section."""
    lines = [(found.start(), found[0].rstrip()) for found in _LINE.finditer(text) if found[0]]
    lengths = sorted(len(line) for _, line in lines)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    section, has_content, after_gap = NO_SECTION, False, False
    block: Block | None = None
    previous = ""
    for offset, whole in lines:
        line = whole.lstrip()
        if not line:
            after_gap, previous = True, ""
            continue
        start, end = offset + len(whole) - len(line), offset + len(whole)
        wraps = bool(previous) and _wraps(previous, line, width)
        alone = _section_named(line) if 1 < len(line) < 60 and not (wraps and line[0].islower()) else None
        if alone and line.endswith(".") and wraps:
            alone = None
        opened = alone or (labelled_section(text, start, end) if not line[0].islower() or not wraps else None)
        if block and wraps and not opened:
            block = Block(block.start, end, section)
        else:
            if block:
                yield block
            if opened:
                section = opened
            elif after_gap and has_content and section in _LIST_SECTIONS and not BULLET.match(line):
                section = NO_SECTION
            block = Block(start, end, section)
        has_content, after_gap, previous = not alone, False, "" if alone else whole
    if block:
        yield block
