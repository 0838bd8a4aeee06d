import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.records import Note
from clinseq.pipeline.text.sentences import MAX_TOKENS, split_sentences


def split(text):
    return split_sentences(Note(id="n", text=text))


def sentences(text):
    return [text[sentence.start : sentence.end] for sentence in split(text)]


def words(text):
    return [text[start:end] for sentence in split(text) for start, end in sentence.tokens]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_headings_and_labels_open_sections(newline):
    text = newline.join(
        ["Seen today.", "PMH: gout", "FAMILY HISTORY", "Mother had a stroke.", "Allergies: latex", "", "She fell."]
    )
    assert [(text[s.start : s.end], s.section) for s in split(text)] == [
        ("Seen today.", "none"),
        ("PMH: gout", "past_history"),
        ("FAMILY HISTORY", "family"),
        ("Mother had a stroke.", "family"),
        ("Allergies: latex", "allergies"),
        ("She fell.", "none"),
    ]


def test_a_label_within_a_line_opens_a_section():
    assert [s.section for s in split("PMH: gout. Allergies: latex.")] == ["past_history", "allergies"]


@pytest.mark.parametrize(
    "expected",
    [
        ["The scan of the chest that was done on arrival showed no sign of\npulmonary embolism."],
        ["She was brought in by her daughter after two days of worsening\r\nchest pain."],
        ["- No diabetes", "- Hypertension"],
        ["1. Aspirin 81 mg", "2. Metformin 0.5 g"],
        ["Pulse: 80", "Temp: 37.2"],
    ],
)
def test_wrapped_lines_are_joined_and_listed_ones_are_not(expected):
    assert sentences("\n".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Seen by Dr. Okafor. No fever.", ["Seen by Dr. Okafor.", "No fever."]),
        ("Denies fever.Started aspirin.", ["Denies fever.", "Started aspirin."]),
        ("Admitted with ? sepsis today.", ["Admitted with ? sepsis today."]),
        (" \r\n\t", []),
        ("", []),
    ],
)
def test_sentence_ends(text, expected):
    assert sentences(text) == expected


def test_run_together_tokens_come_apart():
    assert words("cough x5days,2.5mg") == ["cough", "x", "5", "days", ",", "2.5", "mg"]


def test_offsets_count_characters_and_both_halves_of_a_line_end():
    assert [s.tokens for s in split("😷 flu\r\n\r\nMénière")] == [[(0, 1), (2, 5)], [(9, 16)]]


PIECES = ["PMH:", "Plan", "Dr.", "pain", "No", "of", "1.", "- ", "2.5", "?", ".", ")", '"', "_", "😷", "é", "e\u0301"]
SPACES = [" ", "  ", "\n", "\r\n", "\r", "\t", "\f", "\xa0", "\u2028", "\x85"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES + SPACES) | st.text(max_size=3), max_size=50).map("".join))
def test_tokens_cover_exactly_the_text_that_is_not_space(text):
    found = split(text)
    covered = [place for sentence in found for start, end in sentence.tokens for place in range(start, end)]
    assert covered == [place for place, character in enumerate(text) if not character.isspace()]
    for sentence in found:
        assert (sentence.start, sentence.end) == (sentence.tokens[0][0], sentence.tokens[-1][1])
        assert len(sentence.tags) == len(sentence.tokens)


@pytest.mark.parametrize("unit", ["persistent breathlessness ", "a", "unremarkable examination. "])
def test_a_line_of_a_megabyte_is_kept_whole_in_short_sentences(unit):
    text = unit * (1_000_000 // len(unit))
    found = split(text)
    assert max(len(sentence.tokens) for sentence in found) <= MAX_TOKENS
    assert "".join(text[start:end] for s in found for start, end in s.tokens) == text.replace(" ", "")
