import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from clinseq.pipeline.text.punkt import punkt_splitter, sentence_ends

PIECES = ["Dr", "mg", "pain", "She", "CT", "a", "3", "non-dr", ".", ". ", ". ", " ", ".\n", "? ", ")", "..."]
PIECES += ["(", "/", "é", "e.g", "A", "T2", "-", ",", "2019", '"']


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_breaks_where_plain_punkt_does(text):
    parameters = PunktParameters()
    parameters.abbrev_types = {"dr", "mg", "e.g"}
    expected = list(PunktSentenceTokenizer(parameters).span_tokenize(text))
    assert sentence_ends(punkt_splitter(["dr", "mg", "e.g"]), text) == [end for _, end in expected]


def test_imports_no_scipy_and_leaves_nltk_whole():
    code = """
import sys
from clinseq.pipeline.text.punkt import punkt_splitter
splitter = punkt_splitter(["dr"])
print({"nltk", "scipy", "sklearn", "pandas"} & set(sys.modules))
import nltk
print(nltk.FreqDist("aab").max(), splitter.tokenize("Seen by Dr. Roe. No pain."))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "set()\na ['Seen by Dr. Roe.', 'No pain.']\n"
