"""Patterns for the age at which something happened."""

from clinseq.pipeline.times.length_patterns import AMOUNT_OPENERS
from clinseq.pipeline.times.meanings import Age
from clinseq.pipeline.times.scanner import Match, Pattern, after, before, word_before
from clinseq.pipeline.times.words import DECADES, GAP, LIFE_STAGES, PARTS_OF_DECADE, WHOLE, any_of, number, word_list

_SURGICAL = (*word_list("surgical"), "appy", "chole", "out", "removed")


def _age(found: Match) -> Age | None:
    """Only an age at which something happened: "Age 54" and "aged 54" are mostly the present one."""
    narrated = word_before(found) in ("to", "at", "since", "from", "around", "until", "by", "about", "before", "after")
    if found[0].startswith("aged") and word_before(found) not in ("man", "woman", "male", "female", "lady", "is", ""):
        narrated = not before(found, 2).startswith(",")
    if found[0].startswith("age ") and word_before(found).endswith(_SURGICAL):
        narrated = True
    years = int(number(found["count"]))
    return Age(years, years) if narrated and years < 110 and not after(found).startswith((" mo", " w", " d")) else None


def _decade_of_life(found: Match) -> Age:
    first = DECADES.get(found["decade"]) or int(found["decade"][:2])
    low, high = PARTS_OF_DECADE.get(found["part"], (0, 9))
    return Age(first + low, first + high)


AGES = (
    Pattern(
        "age",
        "at [age 12]",
        ["age", "aged", "the"],
        rf"(?:the{GAP})?aged?{GAP}(?:of )?(?P<count>{WHOLE})(?: years)?",
        _age,
    ),
    Pattern(
        "years_of_age",
        "at [12 years of age]",
        AMOUNT_OPENERS,
        rf"(?P<count>{WHOLE}) (?:years|yrs) (?:of age|old)",
        _age,
    ),
    Pattern(
        "when_aged",
        "when she was 12",
        ["when", "since"],
        rf"(?:when|since) (?:s?he was|i was|you were) (?P<count>{WHOLE})(?: years old|(?=[,.;)]| and| s?he|\Z))",
        lambda found: Age(int(number(found["count"])), int(number(found["count"]))),
    ),
    Pattern(
        "decade_of_life",
        "in [her 20s]",
        ["his", "her", "their"],
        rf"(?:his|her|their) (?:(?P<part>early|mid|late)[ -])?(?P<decade>[2-9]0'?s|{any_of(DECADES)})",
        _decade_of_life,
    ),
    Pattern("life_stage", "as a child", LIFE_STAGES, any_of(LIFE_STAGES), lambda found: Age(*LIFE_STAGES[found[0]])),
)
