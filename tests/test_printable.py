import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docclust.printable import csv_cell, csv_text, markdown_text, script_json


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =1", "＝1"])
def test_a_formula_stays_text(text):
    assert csv_cell(text) == "'" + text


@pytest.mark.parametrize("text", ["", "a=b", "-1.5", "+84", "-1,5", "-1e-05", "lãi suất"])
def test_other_cells_are_unchanged(text):
    assert csv_cell(text) == text


@given(st.lists(st.lists(st.text(' a,"\r\n=đ') | st.none() | st.integers(), min_size=2, max_size=4), max_size=4))
def test_csv_comes_back_with_its_formulas_as_text(rows):
    expected = [
        [csv_cell(cell) if isinstance(cell, str) else "" if cell is None else str(cell) for cell in row] for row in rows
    ]
    assert list(csv.reader(io.StringIO(csv_text(rows), newline=""))) == expected


def test_json_for_a_script_element():
    value = {1: "</script>", "a": np.array([0.5, np.nan]), "b": np.int64(2), "c": np.float64(0.25)}
    assert script_json(value) == rb'{"1":"\u003c/script>","a":[0.5,null],"b":2,"c":0.25}'


def test_markup_is_escaped():
    assert markdown_text("a|b\n<i>[x](y) *z* \\") == r"a\|b \<i\>\[x\](y) \*z\* \\"
