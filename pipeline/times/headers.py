"""Reads what a note's header says: what each date is, and the record number."""

import re
from typing import cast

from msgspec import Struct

from clinseq.pipeline.times.meanings import CalendarDate, Phrase
from clinseq.pipeline.times.placing import full_year
from clinseq.pipeline.times.words import WEEKDAYS, any_of, lexicon

_LEXICON = lexicon("note_headers")
_FIELDS: dict[str, str] = {cue: field for field, cues in _LEXICON["fields"].items() for cue in cues}
_ELSEWHERE = frozenset(_LEXICON["elsewhere"].split())
_FILLERS = frozenset(["date", "dates", "time", "datetime", "of", "on", "the", "at", "and", "am", "pm", *WEEKDAYS])

# The letter of "Ward 7B" is no word.
_WORDS = re.compile(r"(?<![a-z])(?!(?<=\d)[a-z]\b)[a-z]+")
_COLUMN_GAP = re.compile(r"\s{2,}|[\t|;]")
_TO = re.compile(r"(?: \d\d:?\d\d)?(?: ?(?:-|–|—|to|through|until) ?| / |\s+out )", re.IGNORECASE)
_STAY = re.compile(
    rf"\b(?:{any_of(_LEXICON['stays'].split())}(?: dates?| period)?(?::| from)(?: \d+ days \()?"
    r"|adm\w* ?/ ?d\w*(?: dates?)?:|^in|(?:with us|were here) from) *$"
)
_NEXT_FIELD = re.compile(r", ([a-z]+) \d")
_SHIFT = re.compile(r"\b(?:shift|night)\b")
_WHO_OR_WHERE = re.compile(r"(?<=ed|en) (?:by|to|from|in|at|home)\b")
_WRITER_DID = re.compile(r",? (?:i|we) ([a-z]+)")
_RECORD_NUMBER = re.compile(
    r"\b(mrn|medical record (?:number|no)|nhs (?:number|no)|hospital (?:number|no))\b[ .:#\t]{0,40}"
    r"([a-z]{0,3}-?\d{1,12}(?:[ -]\d{2,8}(?![\d/.:])){0,3})",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(r"\b(?:e-?|co-?)?(?:signed|dictated|authenticated|finali[sz]ed)\b")
_HISTORY_LINE = re.compile(
    r"\s*(?:[-*•#]|\d[.)]) "
    r"|\s*(?:indication|history(?! +(?:and|&))|hx|hpi|pmh|psh|dx|impression|procedures|drugs?|meds)\b"
    r"|.*\bs/p\b"
)
_NAME = re.compile(r"\b(?:Mrs?|Ms|Miss|Re|RE|Patient|Name)\b|^[A-Z][A-Za-z'-]+, [A-Z]")
_SENTENCE_WORDS = re.compile(r"\b(?:s?he|was|had|has|underwent)\b|(?<![\w-])(?:on|since|from|until|between|by)$")
_DATE_WORDS = frozenset(["date", "datetime"])
_TERSE = frozenset(_LEXICON["terse"].split())
_TITLES = re.compile(_LEXICON["titles"])
_LESSER = tuple(_LEXICON["lesser"])
_MAIL_FIELD = re.compile(r"^[> ]{0,4}(?:from|to|subject):", re.IGNORECASE | re.MULTILINE)
# A label that has had its value, as in "Run 23-1187 | ", does not name the next column.
_FILLED_LABEL = re.compile(r"[\d-]{4}\d ?(?:\||\t|  )\s*\Z")
_TITLE_WIDTH = 200
# How many years ahead a note may plan.
_FARTHEST_PLAN = 10
_HEAD_LINES = 25
_LONGEST_HEAD = 4000
_LABEL_WIDTH = 120


class Field(Struct, frozen=True):
    """A date with what the note calls it: a key of the lexicon's `fields`, "sent", "lesser" or "bare".

    `prose`: in a sentence.
    """

    start: int
    name: str
    written: CalendarDate
    prose: bool = False


def read_fields(text: str, dates: list[Phrase]) -> list[Field]:
    head_end = sum(len(line) + 1 for line in text[:_LONGEST_HEAD].split("\n")[:_HEAD_LINES])
    fields: list[Field] = []
    previous_end = 0
    previous: Field | None = None
    for phrase in dates:
        written = cast(CalendarDate, phrase.meaning)
        lead = text[max(previous_end, phrase.start - _LABEL_WIDTH) : phrase.start]
        if previous and _TO.fullmatch(lead) and _may_open_stay(text, previous):
            fields[-1] = Field(previous.start, "admitted", previous.written, previous.prose)
            previous = Field(phrase.start, "discharged", written, previous.prose)
        elif previous_end and _TO.fullmatch(lead):
            previous = None
        else:
            follows_field = previous is not None and not previous.prose and lead.startswith(";")
            name, prose = _name(text, phrase, lead, phrase.start < head_end, follows_field)
            if name == "clerical" and _is_sent(text, phrase.start):
                name = "sent"
            previous = Field(phrase.start, name, written, prose) if name else None
        if previous:
            fields.append(previous)
        previous_end = phrase.end
    return _with_unnamed_birth(text, fields, dates)


def is_of_another_occasion(words: str) -> bool:
    """Whether the words beside a date tell of a history, a plan, a birth or a printing, and not of the note."""
    lower = words.lower().rstrip()
    told = _SENTENCE_WORDS.search(lower) or _HISTORY_LINE.match(lower) or _NAME.search(words)
    each = _WORDS.findall(lower)
    clerical = any(word.endswith("ed") and _FIELDS.get(word) == "clerical" for word in each)
    return bool(told or clerical or _ELSEWHERE.intersection(each))


def _is_sent(text: str, start: int) -> bool:
    """An e-mail is of the day it was sent, and a list whose title says "updated" is of that day."""
    above, _, line = text[max(start - _TITLE_WIDTH, 0) : start].lower().rpartition("\n")
    if line.lstrip("> ").startswith("sent:"):
        return _MAIL_FIELD.search(text, max(start - _TITLE_WIDTH, 0), start + _TITLE_WIDTH) is not None
    return "updated" in line and start < _TITLE_WIDTH and "\n" not in above.strip()


def _may_open_stay(text: str, field: Field) -> bool:
    """Two dates joined by a dash are a stay, unless words before them name something else, such as a treatment."""
    line = _line_before(text, field.start).lower()
    if _SHIFT.search(line):
        return False
    alone = "discharge" in line or line.endswith(("  ", "\t")) or not _WORDS.search(line)
    unnamed = field.name == "bare" and not field.prose and alone
    return unnamed or field.name in ("admitted", "visit", "note")


def _line_before(text: str, start: int) -> str:
    return text[max(start - _LABEL_WIDTH, 0) : start].rpartition("\n")[2]


def _with_unnamed_birth(text: str, fields: list[Field], dates: list[Phrase]) -> list[Field]:
    """A date after the patient's name is the day of birth if it is years before the header's or long before any."""
    own = (field for field in fields if field.name == "visit" or not field.prose)
    years = [field.written.year or 0 for field in own if field.name not in ("clerical", "sent")]
    latest = max((full_year(year, None) for year in years), default=0)
    anywhere = (full_year(cast(CalendarDate, phrase.meaning).year or 0, None) for phrase in dates)
    latest = max(latest, max(anywhere, default=0) - _FARTHEST_PLAN)
    for place, field in enumerate(fields[:3]):
        is_old = field.name == "bare" and field.written.year and latest - full_year(field.written.year, None) > 5
        if is_old and _NAME.search(_line_before(text, field.start)) and all(each.name != "birth" for each in fields):
            fields[place] = Field(field.start, "birth", field.written)
    return fields


def _name(text: str, phrase: Phrase, lead: str, in_head: bool, follows_field: bool) -> tuple[str | None, bool]:
    """What the words before a date call it, and whether they are a sentence."""
    above, _, line = lead.lower().rpartition("\n")
    whole_line = _line_before(text, phrase.start).lower()
    if phrase.start < _TITLE_WIDTH:
        line, whole_line = _TITLES.sub("title", line), _TITLES.sub("title", whole_line)
    rest = text[phrase.end : phrase.end + _LABEL_WIDTH].partition("\n")[0]
    if in_head and _TO.match(rest) and _STAY.search(whole_line):
        return "admitted", False
    if phrase.start < _TITLE_WIDTH and _TO.match(rest) and whole_line == "from " and "discharge" in above:
        return "admitted", False
    label = _COLUMN_GAP.split(line.rstrip(" \t.:_|*=-–—[("))[-1]
    punctuated = line.rstrip(" \t*").endswith((":", "..", "|", "=")) or line.endswith(("  ", "\t"))
    if not _WORDS.search(label):
        label = _label_above(text, phrase.start)
        punctuated = bool(label)
    # An earlier field of the same line is no part of this one's name.
    words = [] if _FILLED_LABEL.search(line) else _WORDS.findall(label.rpartition(":")[2])
    content = [word for word in words if word not in _FILLERS and (word != "dt" or len(words) == 1)]
    # In "ASH B    9/7/23", the letter is an initial and does not stand for "born".
    name = None if content[1:] and content[-1] == "b" and line.endswith(("  ", "\t")) else _cued(content, punctuated)
    if name == "birth":
        return name, False
    # "Comparison:" covers every date of its line, but for those with a name of their own.
    opener = (
        []
        if line.rstrip().endswith(":") and (name or "date" in words) and "  " in line
        else _WORDS.findall(whole_line)[:1]
    )
    if _ELSEWHERE.intersection(content[-3:] + opener) and name not in ("signed", "clerical"):
        return None, False
    field = _NEXT_FIELD.match(rest)
    goes_on = re.match(r"\.|,? [a-z]{3}", rest) is not None and not (field and field[1] in _FIELDS)
    ends_sentence = goes_on and words[-1:] not in ([], ["date"])
    if (
        name in ("visit", "note", "reported")
        and line.rstrip().endswith((":", " of"))
        and label.lstrip().startswith(_LESSER)
    ):
        return "lesser", False
    if name and (punctuated or (in_head and len(content) <= 4 and (follows_field or not ends_sentence))):
        return name, False
    if not name and in_head and (opening := _opening_cue(label, punctuated, ends_sentence)):
        return opening, False
    if _SIGNATURE.search(line + above[-60:] * (not content)):
        return "signed", False
    if not name and _DATE_WORDS.intersection(words[-2:]) and "date" in label:
        return "note" if in_head or not content else None, False
    is_sentence = ends_sentence or _SENTENCE_WORDS.search(label) or _HISTORY_LINE.match(whole_line)
    if not name and in_head and not is_sentence and len(content) <= 9:
        # Below the first block, a date that opens a line of words is an entry of a history.
        in_first_block = "\n\n" not in text[: phrase.start].replace("\r", "").lstrip()
        if content and line.rstrip().endswith(":"):
            return "bare", True
        return "bare", not in_first_block and bool(content or len(_WORDS.findall(rest.lower())) > 8)
    clause = _WORDS.findall(re.split(r"(?<=[a-z]{4})\. ", label)[-1])[-10:]
    told = next(filter(None, (_cued(clause[:end], False) for end in range(len(clause), 0, -1))), None)
    if not content and (verb := _WRITER_DID.match(rest.lower())):
        told = _cued([verb[1]], False)
    if told in ("admitted", "discharged") or (told == "visit" and in_head):
        return told, True
    return "bare" if not content and not _WORDS.search(rest.lower()) else None, True


def _opening_cue(label: str, punctuated: bool, ends_sentence: bool) -> str | None:
    """The field of a name that goes on to say where or by whom: "Admitted to Ward 4:", "Authorised by Dr Ash on"."""
    cut = _WHO_OR_WHERE.search(label)
    if cut is None or not (punctuated or (cut[0] == " by" and not ends_sentence)):
        return None
    words = [word for word in _WORDS.findall(label[: cut.start()]) if word not in _FILLERS]
    return _cued(words, False) if len(words) <= 3 and not _SENTENCE_WORDS.search(" ".join(words)) else None


def _label_above(text: str, start: int) -> str:
    """The name of a field whose value stands below it, alone or in the same column of a table."""
    lines = text[max(start - 4 * _LABEL_WIDTH, 0) : start].lower().split("\n")
    above = [line for line in lines[-3:-1] if _WORDS.search(line)]
    if not above or re.search(r"\d", above[-1]):
        return ""
    names, values = _COLUMN_GAP.split(above[-1].strip(" |\r")), _COLUMN_GAP.split(lines[-1].lstrip(" |"))
    names = [name for name in names if name.strip()]
    column = sum(1 for value in values if value.strip())
    label = names[column].strip() if column < len(names) else ""
    return label.rstrip(":") if label.endswith(":") or "date" in label or len(names) > 1 else ""


def _cued(words: list[str], punctuated: bool) -> str | None:
    """The field of the longest cue that ends these words."""
    for size in (3, 2, 1):
        cue = " ".join(words[-size:])
        # "In:", "D:" and "T:" are cues only as a whole name with its colon.
        if cue in _FIELDS and (cue not in _TERSE or (punctuated and len(words) == 1)):
            return _FIELDS[cue]
    return None


def record_numbers(text: str) -> dict[str, str]:
    """The first number of each scheme (MRN, NHS, hospital) near the top, as bare digits."""
    numbers: dict[str, str] = {}
    for scheme, value in _RECORD_NUMBER.findall(text[:1500]):
        numbers.setdefault(scheme[0].lower(), re.sub(r"\D", "", value).lstrip("0"))
    return numbers
