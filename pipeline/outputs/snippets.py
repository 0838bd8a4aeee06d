"""A mention with the words around it."""


def snippet(text: str, start: int, end: int, reach: int) -> str:
    """On one line, with at most `reach` characters on either side, and no word cut in two."""
    first, last = max(start - reach, 0), min(end + reach, len(text))
    while 0 < first < start and not text[first - 1].isspace():
        first += 1
    while end < last < len(text) and not text[last].isspace():
        last -= 1
    return " ".join(text[first:last].split())
