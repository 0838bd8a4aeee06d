import pytest

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.vocabulary.terms import Term, load_vocabulary
from clinseq.pipeline.vocabulary.user_tables import UserTerm, read_user_table


@pytest.fixture
def table(tmp_path):
    def write(content):
        path = tmp_path / "terms.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        'term,code\n"pain, wobbly",007\n',
        "\ufeffTerm;Code\r\npain, wobbly;007\r\n;\r\n",
        "Our terms\n\ncode\tnotes\tterm\n007\t\t pain,  wobbly \n",
        '"term", "code"\r"pain, wobbly", "007"',
    ],
)
def test_tables_as_people_save_them(table, content):
    assert read_user_table(table(content)) == [UserTerm("pain, wobbly", "007", "", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header with the columns term and code"),
        ("name,id\ngout,1\n", "no header with the columns term and code"),
        ("term,code\n", "no terms below the header"),
        ("term,code,code\ngout,1,2\n", "two columns are named code"),
        ("term,code\ngout,1\nflu,\n", "line 3: a row needs both a term and a code"),
        ("term,code\npain, wobbly,1\n", "line 2: more cells than the header has"),
        ("term,code,type\ngout,1,disease\n", "line 2: the type 'disease' is none of problem, test"),
        ('term,code\n"gout,1\nflu,2\n', "unexpected end of data"),
        ("term,code\ngout,9.00000000000207E+17\n", "line 2: a spreadsheet has rounded the code"),
        ("term,code\ngout\0,1\n", "line 2: a cell holds a control character"),
        (b"term,code\nM\xe9ni\xe8re,1\n", "not utf-8 text"),
    ],
)
def test_bad_tables_name_the_file_and_the_cause(table, content, message):
    with pytest.raises(InputError, match=rf"terms\.csv.*{message}"):
        read_user_table(table(content))


def test_a_code_reaches_every_name_of_a_known_concept(table):
    vocabulary = load_vocabulary((table("term,code\nticker trouble,X:1\nheart attack,X:1\n"),))
    codes = ("MONDO:0005068", "HP:0001658", "X:1")
    for text in ("ticker trouble", "MI", "myocardial infarction"):
        assert vocabulary.lookup(text) == Term("myocardial infarction", "problem", codes, source="user")
    assert "X:1" not in load_vocabulary().lookup("MI").codes


def test_a_users_terms_win(table):
    rows = "term,code,concept,type\nMS,X:2,Morning Stiffness Score,Test\nzorbamab,X:3,,medication\nZB-12,X:3,,\n"
    vocabulary = load_vocabulary((table(rows),))
    score = Term("morning stiffness score", "test", ("X:2",), source="user")
    drug = Term("zorbamab", "medication", ("X:3",), source="user")
    assert vocabulary.lookup("MS") == score
    assert vocabulary.match(["MS", "fine", "since", "ZB", "-", "12"]) == [(0, 1, score), (3, 6, drug)]
