import pytest
from hypothesis import given
from hypothesis import strategies as st

from docclust.notices import collecting
from docclust.read import read_table
from tests.read.samples import as_csv, as_xlsx, read, write

TEXTS = [f"giao hàng chậm quá {'lắm ' * n}nhé" for n in range(1, 13)]
NUMBERED = [[str(n), text, "5000"] for n, text in enumerate(TEXTS, 1)]
HEADER = ["STT", "Ý kiến", "Giá trị"]
QUALTRICS = [["StartDate", "Q1", "Q2"], ["Start Date", "What could we do better?", "How would you rate us?"]]

AROUND_THE_HEADER = {
    "letterhead": [["UBND TỈNH", "", "CỘNG HÒA XÃ HỘI"], ["SỞ Y TẾ", "Số 12", "Độc lập - Tự do"], [], HEADER],
    "period": [["BÁO CÁO"], ["Từ ngày", "01/03/2026", "07/03/2026"], [], HEADER],
    "units": [HEADER, ["", "", "(VND)"]],
    "bare units": [["id", "comment", "price"], ["no.", "text", "USD"]],
    "questions": QUALTRICS,
    "questions and codes": [*QUALTRICS, ['{"ImportId":"startDate"}', '{"ImportId":"QID1"}', '{"ImportId":"score"}']],
    "kinds of answer": [["Respondent ID", "Why?", "How much?"], ["", "Open-Ended Response", "Response"]],
}
FIRST_ROW_IS_DATA = {
    "categories that are names too": [["review" if n % 2 else "complaint", text] for n, text in enumerate(TEXTS)],
    "three columns": [["Lê An", text, "Huế"] for text in TEXTS],
    "blanks in the first rows": [[str(n + 1), text, "Lê An" * (n > 1)] for n, text in enumerate(TEXTS)],
    "years": [[str(2001 + n), text] for n, text in enumerate(TEXTS)],
    "a note beside one row": [[text, "xem lại" * (n == 3)] for n, text in enumerate(TEXTS)],
}


@pytest.fixture(params=[as_csv, as_xlsx])
def saved(request, tmp_path):
    name = f"a.{request.param.__name__.removeprefix('as_')}"
    return lambda rows: write(tmp_path, {name: request.param(rows)}) / name


@pytest.mark.parametrize("name", AROUND_THE_HEADER)
def test_what_stands_around_the_header_is_left_out_and_told(saved, name):
    path = saved([*AROUND_THE_HEADER[name], *NUMBERED])
    with collecting() as notices:
        assert read_table(path).rows == NUMBERED
    assert "left out" in notices[0]
    assert [one.text for one in read(path)] == TEXTS


@pytest.mark.parametrize("name", FIRST_ROW_IS_DATA)
def test_a_table_with_no_header_keeps_its_first_rows(saved, name):
    assert [one.text for one in read(saved(FIRST_ROW_IS_DATA[name]))] == TEXTS


def test_a_short_comment_is_no_header(saved):
    assert [one.text for one in read(saved([[text] for text in (*TEXTS[:3], "Ngay", *TEXTS[3:])]))][:3] == TEXTS[:3]


@pytest.mark.parametrize("header", [["Mã KH", "Ý kiến của khách"], ["0", "1"]])
def test_a_header_with_no_familiar_name(saved, header):
    assert read_table(saved([header, *([f"KH{n}", text] for n, text in enumerate(TEXTS))])).header == header


def test_a_header_with_half_its_names_missing(tmp_path):
    rows = [["Mã KH", "Ý kiến của khách"], *([f"KH{n}", text, "gọi lại", "xong"] for n, text in enumerate(TEXTS))]
    assert [one.text for one in read(write(tmp_path, {"a.xlsx": as_xlsx(rows)}) / "a.xlsx")] == TEXTS


@pytest.mark.parametrize(
    "header", [["Ý kiến khách hàng", "", ""], ["Why did you leave?", "", ""], ["Lý do", "Kênh", ""]]
)
def test_a_familiar_word_in_a_row_does_not_make_it_the_header(saved, header):
    rows = [[f"{text} mà không báo trước", "Zalo" if n else "Email", "đã gọi"] for n, text in enumerate(TEXTS)]
    assert read_table(saved([header, *rows])).rows == rows


@pytest.mark.parametrize("first", [["-1.5", "-2"], [".5", ".7"], ["(5)", "(3)"], ["N/A", "N/A"]])
def test_an_odd_first_row_of_numbers_is_no_row_of_units(saved, first):
    rows = [first, *([str(n), "2"] for n in range(9))]
    assert read_table(saved([["x", "y"], *rows])).rows == rows


@given(
    st.sampled_from([["Channel", "Issue", "Details"], ["Kênh", "Loại", "Nội dung"]]),
    st.lists(
        st.lists(st.sampled_from(["Email", "Complaint", "Ngay", "ok", TEXTS[0]]), min_size=3, max_size=3), min_size=1
    ),
)
def test_no_row_under_a_plain_header_is_lost(tmp_path, header, rows):
    assert read_table(write(tmp_path, {"a.csv": as_csv([header, *rows])}) / "a.csv") == (header, rows)
