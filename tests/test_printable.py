import pytest

from docclust.printable import csv_cell, markdown_text


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =1", "＝1"])
def test_a_formula_stays_text(text):
    assert csv_cell(text) == "'" + text


@pytest.mark.parametrize("text", ["", "a=b", "-1.5", "+84", "-1,5", "-1e-05", "lãi suất"])
def test_other_cells_are_unchanged(text):
    assert csv_cell(text) == text


def test_markup_is_escaped():
    assert markdown_text("a|b\n<i>[x](y) *z* \\") == r"a\|b \<i\>\[x\](y) \*z\* \\"
