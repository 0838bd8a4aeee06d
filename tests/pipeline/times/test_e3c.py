import pytest

from clinseq.pipeline.corpora.e3c import read_e3c
from clinseq.pipeline.corpora.labels import GoldMention, GoldTime
from clinseq.pipeline.errors import InputError

XMI = """<x:XMI xmlns:x="x" xmlns:c="c"><c:Sofa sofaString="Well.&#13;&#10;No fever today."/>
<c:EVENT begin="10" end="15" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE"/>
<c:TIMEX3 begin="16" end="21" timex3Class="DATE" value="2021-03-14"/></x:XMI>"""


def test_offsets_count_carriage_returns(tmp_path):
    (tmp_path / "a.xml").write_text(XMI)
    case = read_e3c(tmp_path / "a.xml")
    assert case.notes[0].text[10:15] == "fever"
    assert case.mentions == [GoldMention("a.txt", 10, 15, polarity="negative", modality="actual", doc_time="before")]
    assert case.times == [GoldTime("a.txt", 16, 21, "DATE", "2021-03-14")]


def test_another_file_is_refused(tmp_path):
    (tmp_path / "a.xml").write_text("<a/>")
    with pytest.raises(InputError, match="not a WebAnno XMI file"):
        read_e3c(tmp_path / "a.xml")
