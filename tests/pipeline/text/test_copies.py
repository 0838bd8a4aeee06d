from clinseq.pipeline.records import Mention, Note, Span
from clinseq.pipeline.text.copies import copied_mentions, mark_copies
from clinseq.pipeline.text.sentences import split_sentences

STORY = "She fell on the stairs yesterday and broke her left wrist."


def marked(*texts):
    notes = [Note(id=f"n{number}", text=text) for number, text in enumerate(texts)]
    return mark_copies(notes, [sentence for note in notes for sentence in split_sentences(note)])


def test_every_copy_points_at_the_first_note_whatever_its_case_and_spacing():
    found = marked(STORY, f"Better today. {STORY}", STORY.upper().replace(" ", "  "))
    assert [s.copied_from for s in found] == [None, None, Span("n0", 0, 58), Span("n0", 0, 58)]


def test_a_stock_phrase_or_a_repeat_within_a_note_is_no_copy():
    assert [s.copied_from for s in marked("No chest pain today.", "No chest pain today.")] == [None, None]
    assert [s.copied_from for s in marked(f"{STORY} {STORY}")] == [None, None]


def test_short_sentences_are_a_copy_when_they_come_as_a_run():
    run = "She fell at home yesterday. Her left wrist is broken."
    assert [s.copied_from for s in marked(run, run)[2:]] == [Span("n0", 0, 27), Span("n0", 28, 53)]


def test_only_mentions_within_the_copy_are_copied():
    mentions = [Mention("first", "n0", 4, 8, "fell"), Mention("copy", "n1", 4, 8, "fell")]
    mentions.append(Mention("new", "n1", 59, 63, "Pain"))
    assert copied_mentions(marked(STORY, f"{STORY} Pain is less."), mentions) == {"copy"}
