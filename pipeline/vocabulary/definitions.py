"""Finds the abbreviations that a note defines, after Schwartz and Hearst (2003)."""

import re

LONGEST_SHORT = 10
SHORT = rf"[A-Za-z][A-Za-z0-9&/-]{{1,{LONGEST_SHORT - 1}}}"
SHORT_IN_BRACKETS = re.compile(rf"[(\[]({SHORT})(?:[)\]]|[,;] )")
LONG_IN_BRACKETS = re.compile(r"[(\[]([A-Za-z][\w '’/-]{4,80})[)\]]")
SHORT_BEFORE = re.compile(rf"(?<![\w/-])({SHORT}) ?\Z")
WORDS_BEFORE = re.compile(r"[\w '’/-]*")
LONGEST = 120


def defined_abbreviations(text: str) -> dict[str, str]:
    """Short form to long form, from `long form (LF)` and `LF (long form)`. The first definition holds."""
    candidates = []
    for found in LONG_IN_BRACKETS.finditer(text):
        if lead := SHORT_BEFORE.search(text, max(0, found.start() - LONGEST_SHORT - 1), found.start()):
            candidates.append((lead.start(), lead[1], found[1]))
    for found in SHORT_IN_BRACKETS.finditer(text):
        before = text[max(0, found.start() - LONGEST) : found.start()]
        backwards = WORDS_BEFORE.findall(before[::-1])[0]
        candidates.append((found.start(), found[1], backwards[::-1]))
    definitions: dict[str, str] = {}
    for _, short, words in sorted(candidates):
        if sum(map(str.isupper, short)) >= 2 and (long := long_form(short, words)):
            definitions.setdefault(short, long)
    return definitions


def long_form(short: str, words: str) -> str | None:
    """The shortest ending of `words` that holds the short form's letters in order, and begins with its first."""
    letters = [letter.lower() for letter in short.removesuffix("s") if letter.isalnum()]
    window = " ".join(words.split()[-min(len(letters) + 5, 2 * len(letters)) :])
    initials = list(re.finditer(r"(?<![\w'’])\w", window))[-len(letters) :]
    if [initial[0].lower() for initial in initials] == letters:
        return window[initials[0].start() :]
    at = len(window)
    for index in reversed(range(len(letters))):
        at -= 1
        while at >= 0 and (window[at].lower() != letters[index] or (index == 0 and window[at - 1 : at].isalnum())):
            at -= 1
        if at < 0:
            return None
    long = window[at:]
    return long if len(long) > len(short) + 2 and short not in long.split() else None
