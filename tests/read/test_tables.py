import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docclust.errors import InputError
from docclust.notices import collecting
from docclust.read import ReadOptions, lines, plan, read_table
from tests.read import samples
from tests.read.samples import as_csv, as_jsonl, as_xlsx, cp1258, read, write

ROWS = [
    ["id", "Họ tên", "Nội dung", "Điện thoại"],
    ["007", "Nguyễn Văn An", "ngân hàng giảm lãi suất, người vay mừng", "0912345678"],
    ["007", "Trần Thị Bích Ngọc", 'cầu thủ nói "được"; rồi ghi bàn', "0987654321"],
    ["9", "Lê Cường", "giá vàng hôm nay tăng", "0900000001"],
]
UNTIDY = [["BÁO CÁO THÁNG 3"], ["Ngày xuất:", "01/03/2024"], [], ROWS[0], ROWS[1], ["", "", "", ""], *ROWS[2:], []]
SAME_TABLE = {
    "clean.csv": as_csv(ROWS),
    "bom.csv": as_csv(ROWS).encode("utf-8-sig"),
    "little.csv": ("\ufeff" + as_csv(ROWS)).encode("utf-16-le"),
    "big.csv": ("\ufeff" + as_csv(ROWS)).encode("utf-16-be"),
    "windows.csv": cp1258(as_csv(ROWS)),
    "semicolons.CSV": as_csv(ROWS, delimiter=";"),
    "hinted.csv": "sep=|\n" + as_csv(ROWS, delimiter="|"),
    "mac.csv": as_csv(ROWS, lineterminator="\r"),
    "untidy.csv": as_csv(UNTIDY, delimiter=";"),
    "trailing.csv": as_csv([[*row, ""] for row in ROWS]),
    "tabs.tsv": as_csv(ROWS, delimiter="\t"),
    "packed.csv.gz": gzip.compress(as_csv(ROWS).encode()),
    "clean.xlsx": as_xlsx(ROWS),
    "untidy.xlsx": as_xlsx([[], *(["", *row] for row in UNTIDY)], Notes=[["made in March"]], Empty=[]),
    "old.xls": samples.as_xls(ROWS),
    "open.ods": samples.as_ods(ROWS),
    "list.json": samples.as_json(ROWS),
    "wrapped.json": json.dumps({"message": "ok", "data": samples.as_objects(ROWS)}),
    "pandas.json": json.dumps({name: dict(enumerate(cells)) for name, *cells in zip(*ROWS, strict=True)}),
    "lines.json": as_jsonl(ROWS),
    "list.jsonl": samples.as_json(ROWS),
    "clean.jsonl": as_jsonl(ROWS),
    "spaced.jsonl": "\ufeff" + as_jsonl(ROWS).replace("\n", "\r\n\r\n"),
    "wide.jsonl": as_jsonl(ROWS).encode("utf-16"),
    "columns.parquet": samples.as_parquet(ROWS),
}


@pytest.fixture
def table(tmp_path):
    return lambda content, name="t.csv": write(tmp_path, {name: content}) / name


def texts(documents):
    return [document.text for document in documents]


@pytest.mark.parametrize("name", SAME_TABLE)
def test_one_table_in_every_form(table, name):
    path = table(SAME_TABLE[name], name)
    with collecting() as notices:
        documents = read(path)
    assert [(document.id, document.text) for document in documents] == [(row[0], row[2]) for row in ROWS[1:]]
    assert [list(document.fields.items()) for document in documents] == [
        list(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]
    ]
    assert '"Nội dung"' in notices[-1]
    assert read_table(path) == (ROWS[0], ROWS[1:])


@given(st.lists(st.text('aơ ,;\t|"\n', min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t"))
def test_any_quoted_text_comes_back(tmp_path, cells, delimiter):
    path = write(tmp_path, {"t.csv": as_csv([["id", "text"], *enumerate(cells)], delimiter=delimiter)}) / "t.csv"
    assert texts(read(path)) == cells


SAID = [
    "giao hàng quá chậm mà không báo",
    "áo đẹp nhưng hơi rộng một chút",
    "nhân viên tư vấn rất nhiệt tình",
    "sai màu",
]
OTHERS = {
    "Khách": ["Nguyễn Thị Thu Hà", "Trần Văn Minh Quân", "Lê Hoàng Bảo Anh", "Phạm Ngọc Lan Chi"],
    "Nhóm hàng": ["quần áo trẻ em", "đồ dùng nhà bếp", "sách và văn phòng phẩm", "giày dép nam"],
    "Kênh": ["gọi qua tổng đài", "gọi qua tổng đài", "nhắn trên ứng dụng", "nhắn trên ứng dụng"],
    "Ngày phản hồi": ["1 tháng 3 năm 2024", "2 tháng 3 năm 2024", "3 tháng 3 năm 2024", "4 tháng 3 năm 2024"],
    "Liên lạc": ["091 234 56 71", "091 234 56 72", "091 234 56 73", "091 234 56 74"],
    "Đánh giá": ["5", "4", "1", "2"],
}


def by_column(columns):
    return as_csv([list(columns), *zip(*columns.values(), strict=True)])


@pytest.mark.parametrize("header", ["Ý kiến khách hàng", "NOI_DUNG", "reviewText", "Bạn thấy thế nào?", "x"])
def test_the_text_column_is_chosen(table, header):
    assert texts(read(table(by_column(OTHERS | {header: SAID})))) == SAID


def test_unclear_columns_are_listed(table):
    with pytest.raises(InputError, match=r'no column that looks like text.*"Khách"'):
        read(table(by_column(OTHERS)))
    path = table(by_column({"Trước": SAID, "Sau": SAID[::-1]}))
    with pytest.raises(InputError, match='"Trước", "Sau"; choose with --text-field'):
        read(path)
    with pytest.raises(InputError, match='no column "z"; its columns are "Trước", "Sau"'):
        read(path, text_fields=["z"])
    assert read(path, text_fields=["sau", "truoc"])[0].text == f"{SAID[3]}\n{SAID[0]}"


def test_title_address_and_label(table):
    rows = [["Mã", "Tiêu đề", "body", "Link", "topic"], ["a", "Giá vàng", "tăng mạnh", "http://x.vn", "kinh tế"]]
    rows.append(["", "Bóng đá", "Bóng đá\nthắng lớn", "", ""])
    first, second = read(table(as_csv(rows)), id_field="Mã", label_field="topic")
    assert first[:6] == ("a", "Giá vàng\ntăng mạnh", "Giá vàng", "http://x.vn", "", "kinh tế")
    assert second[:6] == ("2", "Bóng đá\nthắng lớn", "Bóng đá", "", "", None)


def test_one_column_with_commas_or_no_header(table, set_a):
    assert texts(read(table("text\nmột, hai\nba, bốn\n"))) == ["một, hai", "ba, bốn"]
    assert texts(read(table('text\n"một, hai\nba"\n'))) == ["một, hai\nba"]
    assert texts(read(table("\n".join(set_a)))) == texts(read(table(as_csv(enumerate(set_a))))) == set_a


def test_a_bad_csv_row_costs_only_itself(table):
    documents = read(table('id,text\n1,"mở mà không đóng\n2,có, dấu phẩy\n3,"Hay" lắm\n4,cuối\n5\n'))
    assert texts(documents) == ["mở mà không đóng", "", "Hay lắm", "cuối", ""]
    assert "t.csv: line 3 has 3 cells" in documents[1].problem


def test_a_cell_past_the_csv_module_s_limit(table):
    assert len(read(table(as_csv([["id", "text"], [1, "dài " * 50_000]])))[0].text) == 200_000


def test_repeated_headers_lose_no_cell(table):
    assert read_table(table("x,x,\n1,2,3\n")) == (["x", "x (2)", "column 3"], [["1", "2", "3"]])


def test_tables_of_numbers(table):
    assert read_table(table("tên;x;y\nA;1,5;2\nB;2,5;3,1\n")).rows == [["A", "1,5", "2"], ["B", "2,5", "3,1"]]
    assert read_table(table("1,1\n2,1\n")).rows == [["1", "1"], ["2", "1"]]
    assert read_table(table("tỉnh,2019,2020\nA,1,2\n")).header == ["tỉnh", "2019", "2020"]
    assert read_table(table(",x,y\nA,1,2\nB,3,4\n")).header == ["column 1", "x", "y"]


def test_sheets(table):
    path = table(as_xlsx(ROWS, **{"Tháng 4": [["id", "text"], [1, "một"], [2, 2024]]}), "t.xlsx")
    with pytest.raises(InputError, match='"Sheet1", "Tháng 4"; choose with --sheet'):
        read(path)
    with pytest.raises(InputError, match='no sheet "5"'):
        read(path, sheet="5")
    for sheet in ("tháng 4", "2"):
        assert [document[:2] for document in read(path, sheet=sheet)] == [("1", "một"), ("2", "")]


def test_json_cells_that_are_not_text(table):
    cells = ["một", None, float("nan"), 2024, ["hai", "ba"], "cụt \ud83d", "<p>b&#7889;n</p>"]
    path = table("".join(json.dumps({"text": cell}) + "\n" for cell in cells), "t.jsonl")
    assert texts(read(path)) == ["một", "", "", "", "hai\nba", "cụt \ufffd", "bốn"]


@pytest.mark.parametrize(
    "value",
    [
        {"status": 200, "meta": {"page": 1}, "data": {"total": 4, "items": [{"text": text} for text in SAID]}},
        {"took": 1, "hits": {"total": {"value": 4}, "hits": [{"_source": {"text": text}} for text in SAID]}},
        {"columns": ["n", "text"], "index": [0, 1, 2, 3], "data": list(enumerate(SAID))},
        {"count": 4, "comments": SAID},
        {f"a{number}": text for number, text in enumerate(SAID)},
        {f"a{number}": {"text": text, "replies": [{"n": 1}] * (number == 1)} for number, text in enumerate(SAID)},
    ],
)
def test_json_as_programs_wrap_it(table, value):
    assert texts(read(table(json.dumps(value), "t.json"))) == SAID


def test_a_json_article_in_paragraphs_is_one_document(table):
    assert texts(read(table(json.dumps({"id": 1, "content": SAID}), "t.json"))) == ["\n".join(SAID)]


def test_nested_fields(table):
    path = table('{"_id": 12345678901234567890123, "_source": {"content": "giá vàng"}}', "t.jsonl")
    assert read(path)[0][:2] == ("12345678901234567890123", "giá vàng")


def test_a_broken_json_line_names_its_place(table):
    documents = read(table('{"text": "a"}\n\n{"text": \n' + "[" * 50_000 + '\n{"text": "b"}', "t.jsonl"))
    assert [document[:2] for document in documents] == [("1", "a"), ("2", ""), ("3", ""), ("4", "b")]
    assert documents[1].problem.startswith("t.jsonl: line 3 is not valid JSON")
    assert "line 4 is nested" in documents[2].problem


def test_a_cut_off_stream_keeps_its_first_rows(table):
    packed = gzip.compress(as_jsonl([["text"], *([f"dòng {number}"] for number in range(2000))]).encode())
    documents = read(table(packed[: len(packed) // 2], "t.jsonl.gz"))
    assert texts(documents[:500]) == [f"dòng {number}" for number in range(500)]
    assert "cut off" in documents[-1].problem


@given(st.lists(st.sampled_from(["", " ", "một", "hai ba " * 5, "x" * 100]), max_size=20), st.integers(1, 80))
def test_line_ranges_lose_and_shift_nothing(tmp_path, monkeypatch, content, part_bytes):
    monkeypatch.setattr(lines, "PART_BYTES", part_bytes)
    monkeypatch.setattr(lines, "TEXT_BYTES", 64)
    path = write(tmp_path, {"a.txt": "\n".join(["đầu", *content])}) / "a.txt"
    expected = [
        (str(at), line.strip() * (len(line) < 64)) for at, line in enumerate(["đầu", *content], 1) if line.strip()
    ]
    assert [document[:2] for document in read(path, lines=True)] == expected


def test_a_large_file_is_split_by_its_bytes(table):
    path = table(as_jsonl([["text"], *([f"dòng {number}"] for number in range(45_000))]), "t.jsonl")
    parts = plan([path], ReadOptions()).parts
    assert [len(part.read()) for part in parts] == [20_000, 20_000, 5000]
    assert [document[:2] for document in parts[2].read([0, 7])] == [("40001", "dòng 40000"), ("40008", "dòng 40007")]
