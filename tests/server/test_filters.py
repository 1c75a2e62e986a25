import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docclust.errors import UsageError
from docclust.server import filters
from docclust.server.filters import label_filter, word_filter
from docclust.server.parameters import Dictionary


@pytest.mark.parametrize(
    ("kind", "entry", "excluded", "kept"),
    [
        ("exact", "Official Website", ["official website"], ["official website news"]),
        ("exact", "ho\u0323c sinh", ["Học sinh"], ["học"]),
        ("glob", "sale", ["SALE"], ["sales", "big sale"]),
        ("glob", "big sale *", ["big sale", "Big sale today only"], ["a big sale"]),
        ("glob", "+ sale", ["big sale", "very big sale"], ["sale"]),
        ("glob", "? sale ?", ["big sale today"], ["big sale", "very big sale today"]),
        ("glob", '"*" \\"top\\" *?', ['* "top" pick'], ['my "top" pick']),
        ("glob", "*", [], ["sale"]),
        ("regexp", "Group (4|9)", ["my group 4"], ["group 5"]),
        ("regexp", r"(?i)^\p{L}+ SUẤT$", ["lãi suất"], ["lãi suất cao"]),
        ("regexp", r"\Qc++ (?\E(?!x)", ["c++ (?"], ["ccc", "c++ (?x"]),
        ("regexp", r"(?)\d{4}-\d{2}", ["2024-01"], ["2024"]),
    ],
)
def test_labels(kind, entry, excluded, kept):
    excludes = label_filter([Dictionary(), Dictionary(**{kind: [entry]})])
    assert list(filter(excludes, excluded + kept)) == excluded


def test_words_are_matched_in_lower_case():
    excludes = word_filter([Dictionary(regexp=["^[A-Z]", "^cof"])])
    assert excludes("Coffee") and not excludes("Tea")


@given(st.lists(st.sampled_from("ab*+?"), max_size=5), st.lists(st.sampled_from("abc"), max_size=6))
def test_a_glob_is_a_pattern_over_words(tokens, words):
    pattern = "a" + "".join({"*": ".*", "+": ".+", "?": "."}.get(token, token) for token in tokens)
    excludes = label_filter([Dictionary(glob=[" ".join(["a", *tokens])])])
    assert excludes(" ".join(["a", *words])) == bool(re.fullmatch(pattern, "".join(["a", *words])))


def test_a_pattern_that_backtracks_runs_out_of_time(monkeypatch):
    monkeypatch.setattr(filters, "SECONDS", 0.05)
    with pytest.raises(UsageError, match="took over"):
        word_filter([Dictionary(regexp=[r"^(\w|\w\w)*(?=\d)\1"])])("a" * 200)


@pytest.mark.parametrize(
    "pattern",
    ["a{999999}", "(a{999}){999}", "(" * 18 + "a" + ")+" * 18, "(?x)a{9 9}", "a(?R)", "(" * 5000, "a" * 10_001],
    ids=range(7),
)
def test_a_pattern_that_is_costly_to_compile_is_refused(pattern):
    with pytest.raises(UsageError):
        word_filter([Dictionary(regexp=[pattern])])
