import io
import os
import subprocess
import sys
import unicodedata
import zipfile

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from docclust.errors import InputError
from docclust.notices import collecting
from docclust.read import read_table
from docclust.read.footer import without_footer
from docclust.read.formats.gaps import without_gaps
from docclust.read.formats.office import open_package
from tests.read import samples
from tests.read.samples import as_csv, as_jsonl, as_xlsx, read, write

HEADER = ["STT", "Mã KH", "Họ tên", "Ý kiến", "Giá trị"]
ROWS = [[str(n), f"{n:03}", "Lê Cường", f"giao hàng chậm quá {'lắm ' * n}nhé", "5.000"] for n in range(1, 21)]
TEXTS = [row[3] for row in ROWS]
LETTERHEAD = [["CÔNG TY ABC"], ["Phòng CSKH"], [], ["BẢNG TỔNG HỢP"], ["Tuần 10"], [], []]
SIGNATURES = [
    ["", "", "", "Hà Nội, ngày 8 tháng 3 năm 2026"],
    ["", "NGƯỜI LẬP BIỂU", "", "Trưởng phòng"],
    ["", "(Ký, ghi rõ họ tên)", "", "(Ký, đóng dấu)"],
    [],
    ["", "Trần Thị Bình", "", "Nguyễn Văn An"],
]
SAVERS = {"a.csv": as_csv, "a.xlsx": as_xlsx, "a.xls": samples.as_xls, "a.ods": samples.as_ods}


def texts(folder, name, content, **options):
    return [one.text for one in read(write(folder, {name: content}) / name, **options)]


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    "footer",
    [
        [["Tổng cộng", "", "", "20 ý kiến", "100.000"]],
        [["", "", "", "TỔNG CỘNG:", "100.000 đ"]],
        [["", "", "", "Tổng số ý kiến: 20"]],
        [["Grand Total", "", "", "", "100000"], [], *SIGNATURES],
        SIGNATURES,
    ],
)
def test_totals_and_signatures_are_no_documents(tmp_path, name, footer):
    with collecting() as notices:
        assert texts(tmp_path, name, SAVERS[name]([*LETTERHEAD, HEADER, *ROWS, *footer])) == TEXTS
    assert any("totals or signatures" in notice and " 29" in notice for notice in notices)


@pytest.mark.parametrize(
    "row",
    [
        ["", "", "Công", "10 điểm", ""],
        ["", "", "Tổng", "hàng giao bị vỡ", ""],
        ["", "", "", "tổng cộng mất ba ngày mới giao", ""],
        ["", "", "", "giao chậm", ""],
        ["21", "021", "Người lập", "giao chậm", "5.000"],
    ],
)
def test_rows_that_only_resemble_a_footer_or_follow_the_totals_are_kept(tmp_path, row):
    table = [HEADER, *ROWS, ["Tổng cộng", "", "", "", "100.000"], row]
    assert texts(tmp_path, "a.csv", as_csv(table)) == [*TEXTS, row[3]]


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    "table",
    [
        [HEADER, *ROWS[:9], HEADER, *ROWS[9:]],
        [HEADER, ["(1)", "(2)", "(3)", "(4)", "(5)"], *ROWS],
        [["STT", "Mã KH", "Khách hàng", "", "Giá trị"], ["", "", "Họ tên", "Ý kiến", ""], *ROWS],
    ],
)
def test_headers_in_tiers_numbered_or_repeated(tmp_path, name, table):
    assert read_table(write(tmp_path, {name: SAVERS[name](table)}) / name) == (HEADER, ROWS)


def test_a_lower_tier_may_hold_an_unfamiliar_name(tmp_path):
    rows = [["STT", "Khách hàng", "", "Ý kiến"], ["", "Họ tên", "Nơi ở", ""], ["1", "Lê An", "Huế", TEXTS[0]]]
    table = read_table(write(tmp_path, {"a.xlsx": as_xlsx(rows)}) / "a.xlsx")
    assert table == (["STT", "Họ tên", "Nơi ở", "Ý kiến"], rows[2:])


@pytest.mark.parametrize(
    ("stored", "name"),
    [
        (unicodedata.normalize("NFD", "Tin tức/Đội tuyển.TXT").encode(), "Tin tức/Đội tuyển.TXT"),
        (samples.cp1258("Tin tức\\Đội tuyển.txt"), "Tin tức/Đội tuyển.txt"),
        ("Bài báo.txt".encode("cp437"), "Bài báo.txt"),
    ],
)
def test_names_in_zips_from_macos_and_windows(tmp_path, stored, name):
    archive = samples.as_zip({"x" * len(stored): TEXTS[0]}).replace(b"x" * len(stored), stored)
    assert [one.id for one in read(write(tmp_path, {"a.ZIP": archive}))] == [f"a.ZIP!{name}"]


def test_one_column_has_no_footer(tmp_path):
    assert texts(tmp_path, "a.csv", "text\nngân hàng\nTotal\nngười lập") == ["ngân hàng", "Total", "người lập"]


def test_rows_before_damage_are_not_held_back():
    def rows():
        yield from enumerate(ROWS)
        raise EOFError

    seen = []
    with pytest.raises(EOFError):
        seen.extend(row for _, row in without_footer(rows(), 5, "a.csv"))
    assert seen == ROWS


def test_a_table_with_no_suffix_is_known_under_its_letterhead(tmp_path):
    table = [[*row, *[""] * (5 - len(row))] for row in (*LETTERHEAD, HEADER, *ROWS)]
    assert texts(tmp_path, "export", as_csv(table, delimiter=";")) == TEXTS


@pytest.mark.parametrize("far", ["CA1048576", "XFD1048576", "XFD5000", "D1048576"])
def test_a_far_off_cell_is_read_at_no_cost(tmp_path, far):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([HEADER, *ROWS], 2):
            sheet.write_row(number, 0, row)
        sheet.write(far, "lạc chỗ")
        sheet.write_blank("Z900000", None, workbook.add_format({"bold": True}))
    compact = without_gaps(open_package(io.BytesIO(path.read_bytes()), 0))
    assert max(CalamineWorkbook.from_filelike(compact).get_sheet_by_index(0, load_merged_cells=False).end) < 100
    *rows, stray = read_table(path).rows
    assert [row[:5] for row in rows] == ROWS
    assert "lạc chỗ" in stray
    assert [one.text for one in read(path)][:20] == TEXTS


def test_a_far_off_cell_in_a_sheet_that_does_not_state_its_extent():
    with zipfile.ZipFile(io.BytesIO(as_xlsx([["text"], ["a"]]))) as workbook:
        members = {name: workbook.read(name).replace(b'<c r="A2"', b'<c r="CA1000000"') for name in workbook.namelist()}
    assert without_gaps(open_package(io.BytesIO(samples.as_zip(members)), 0))


def ods_with_a_stray(rows, down, across):
    """As LibreOffice writes it: each run of empty cells or rows once, with its count."""
    gap = '<table:table-cell table:number-columns-repeated="{}"/>'.format
    stray = '<table:table-cell office:value-type="string"><text:p>lạc chỗ</text:p></table:table-cell>'
    ending = f'<table:table-row table:number-rows-repeated="{down}">{gap(16384)}</table:table-row>'
    ending += f"<table:table-row>{gap(across)}{stray}{gap(16383 - across)}</table:table-row></table:table>"
    with zipfile.ZipFile(io.BytesIO(samples.as_ods(rows))) as workbook:
        members = {name: workbook.read(name).decode() for name in workbook.namelist()}
    return samples.as_zip({name: content.replace("</table:table>", ending) for name, content in members.items()})


@pytest.mark.parametrize(("down", "across"), [(1_048_000, 78), (1_048_000, 16_000), (5000, 16_000)])
def test_a_far_off_cell_in_ods_is_drawn_in(tmp_path, down, across):
    content = ods_with_a_stray([HEADER, *ROWS], down, across)
    compact = without_gaps(open_package(io.BytesIO(content), 0))
    assert CalamineWorkbook.from_filelike(compact).get_sheet_by_index(0, load_merged_cells=False).end == (71, across)
    assert texts(tmp_path, "a.ods", content) == [*TEXTS, ""]


def test_formatted_columns_in_ods_are_no_far_off_cells(tmp_path):
    """LibreOffice declares all 16,384 columns once a whole row has a format."""
    declared = '"Sheet1"><table:table-column table:style-name="co1" table:number-columns-repeated="16384"/>'
    with zipfile.ZipFile(io.BytesIO(samples.as_ods([HEADER, *ROWS * 30]))) as workbook:
        members = {name: workbook.read(name).decode().replace('"Sheet1">', declared) for name in workbook.namelist()}
    assert texts(tmp_path, "a.ods", samples.as_zip(members)) == TEXTS * 30


def test_excels_unicode_text_is_a_table_and_an_article_with_tabs_is_not(tmp_path):
    assert texts(tmp_path, "a.txt", as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16")) == TEXTS
    article = "Title\tGiá vàng\nAuthor\tLê An\n\n" + "\n".join(TEXTS)
    assert texts(tmp_path, "b.txt", article) == [article]


@pytest.mark.parametrize(("encoding", "told"), [("cp1252", True), ("utf-8", False)])
def test_letters_lost_to_excels_plain_csv_are_told(tmp_path, encoding, told):
    rows = [["id", "text"], *enumerate([*TEXTS, "sao?sao chưa giao?", "https://a.vn/watch?v=1"])]
    with collecting() as notices:
        texts(tmp_path, "a.csv", as_csv(rows).encode(encoding, "replace"))
    assert any("CSV UTF-8" in notice for notice in notices) is told


def test_exports_joined_end_to_end(tmp_path):
    assert texts(tmp_path, "a.csv", as_csv([HEADER, *ROWS]).encode("utf-8-sig") * 2) == TEXTS * 2


def test_far_off_cells_that_cannot_be_drawn_in_are_refused(tmp_path):
    far = samples.as_xls([HEADER, *ROWS, *[[]] * 65_000, [*[""] * 255, "lạc chỗ"]])
    for name, content in {"a.xls": far, "a.ods": ods_with_a_stray([HEADER, *ROWS * 50], 1, 16_000)}.items():
        with pytest.raises(InputError, match=r"far-off cells make it span 16,\d+,\d+ cells.*save it as \.xlsx"):
            texts(tmp_path, name, content)
    assert texts(tmp_path, "b.xls", samples.as_xls([HEADER, *ROWS, *[[]] * 65_000, ["x"]]))[:20] == TEXTS


def test_a_web_page_under_a_workbooks_name(tmp_path):
    with pytest.raises(InputError, match="not a workbook, whatever its name says"):
        texts(tmp_path, "a.xls", "<table><tr><td>Ý kiến</table>")


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b" \n", b" \t\r\n"])
def test_a_web_archive_with_changed_line_ends(tmp_path, ending):
    page = samples.as_mhtml("\n".join(TEXTS))
    assert texts(tmp_path, "a.mht", page.replace(b"\n", ending)) == texts(tmp_path, "b.mht", page)


@pytest.mark.parametrize(
    ("other", "cell", "told"),
    [("id", "a b", False), ("label", "thể thao", False), ("n", 4, False), ("note", "đã gọi lại", True)],
)
def test_the_choice_of_text_is_told_only_if_there_was_one(tmp_path, other, cell, told):
    with collecting() as notices:
        assert texts(tmp_path, "a.jsonl", as_jsonl([["text", other], *([text, cell] for text in TEXTS)])) == TEXTS
    assert bool(notices) is told


@pytest.mark.parametrize("option", [{"text_fields": "a"}, {"label_field": "a"}, {"id_field": "a"}, {"sheet": "a"}])
def test_options_for_tables_are_not_silently_ignored(tmp_path, option):
    with collecting() as notices:
        texts(tmp_path, "a.txt", "ngân hàng", **option)
    assert "had no effect" in notices[0]


@pytest.mark.parametrize(("source", "hint"), [("5", "-k 5"), ("*.txt", "name the folder"), ("m.docclust", "assign")])
def test_wrong_sources_get_a_hint(tmp_path, monkeypatch, source, hint):
    monkeypatch.chdir(write(tmp_path, {"m.docclust": samples.as_zip({"header.npy": ""})}))
    with pytest.raises(InputError, match=hint):
        read(source)


@pytest.mark.skipif(os.name == "nt", reason="an open file's identity is not always known there")
def test_the_file_that_is_printed_to_is_no_document(tmp_path):
    write(tmp_path, {"a.txt": "ngân hàng", "empty.txt": ""})
    script = "import sys, docclust.read as r; print(*(p.name for p in r.plan(sys.argv[1:]).inputs))"
    with (tmp_path / "out.csv").open("w") as out, (tmp_path / "log.txt").open("w") as log:
        subprocess.run([sys.executable, "-c", script, tmp_path], stdout=out, stderr=log, check=True)
    assert (tmp_path / "out.csv").read_text().split() == ["a.txt", "empty.txt"]
