from clinseq.pipeline.memo import memo


def test_a_memo_remembers_until_it_is_full():
    asked = []

    @memo(2)
    def shouted(word):
        asked.append(word)
        return word.upper()

    assert "".join(map(shouted, "abaca")) == "ABACA"
    assert asked == list("abca")
