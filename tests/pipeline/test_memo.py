from clinseq.pipeline.memo import memo


def test_a_memo_forgets_the_newest_when_it_is_full():
    asked = []

    @memo(2)
    def shouted(word):
        asked.append(word)
        return word.upper()

    assert "".join(map(shouted, "abacab")) == "ABACAB"
    assert asked == list("abcb")
