import csv
import io
import json
import re
import string
import subprocess
import sys
import zipfile
from datetime import date, datetime
from html import unescape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook

import docclust
from docclust import Document, InputError, UsageError
from docclust.cli.options import Format
from docclust.cli.output import Output
from docclust.notices import collecting
from docclust.read import lines, plan
from docclust.report import formats, sources
from docclust.report.wording import Wording
from tests.read import samples

SUFFIXES = [".html", ".md", ".json", ".csv", ".xlsx"]
ADDED = ["cluster", "label", "similarity", "status", "reason"]


def csv_rows(result, tmp_path):
    result.write(tmp_path / "out.csv")
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def sheets(result, tmp_path):
    result.write(tmp_path / "out.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "out.xlsx") as workbook:
        return {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
        }


def with_cells(texts, cells):
    rows = [
        Document(str(at), text, fields={"text": text, **own})
        for at, (text, own) in enumerate(zip(texts, cells, strict=True))
    ]
    return docclust.cluster(rows, 2)


def jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_one_run_writes_every_format_and_the_next_reads_none_of_them(run, folder):
    outputs = [word for suffix in SUFFIXES for word in ("-o", folder / f"out{suffix.upper()}")]
    first = run("cluster", folder, "-k", 2, "--format", "json", *outputs, "--copy-to", folder / "sorted")
    assert first.stdout == (folder / "out.JSON").read_text(encoding="utf-8")
    again = run("cluster", folder, "-k", 2, "--format", "json", *outputs)
    assert json.loads(again.stdout)["documents"] == json.loads(first.stdout)["documents"]


def test_csv_and_markdown_on_standard_output(run, folder):
    assert run("cluster", folder, "-k", 2, "--format", "csv").stdout.startswith("id,title,cluster,label,")
    assert (
        "# 6 văn bản trong 2 cụm"
        in run("cluster", folder, "-k", 2, "--format", "markdown", "--report-language", "vi").stdout
    )


def test_the_users_rows_come_back_in_order_whatever_their_columns(tmp_path, set_a):
    records = [{"text": text, "Label": "mine"} for text in set_a] + [{"text": "", "late": {"a": ["é"]}}]
    result = docclust.cluster(jsonl(tmp_path / "in.jsonl", records), 2)
    header, *rows = csv_rows(result, tmp_path)
    assert header == ["text", "Label", "late", "cluster", "docclust_label", "similarity", "status", "reason"]
    for row, text, found in zip(rows[:6], set_a, result.documents, strict=False):
        assert row == [
            text,
            "mine",
            "",
            str(found.cluster),
            result.clusters[found.cluster].label,
            str(found.similarity),
            "clustered",
            "",
        ]
    assert rows[6] == ["", "", '{"a": ["é"]}', "", "", "", "empty", "no text"]


def test_texts_keep_their_text_and_every_row_its_reason(untidy, tmp_path):
    header, *rows = csv_rows(untidy, tmp_path)
    assert header == ["id", "text", *ADDED]
    assert rows[0][:2] == ["d0", "ngân hàng giảm lãi suất"]
    assert [row[-2] for row in rows[6:]] == ["clustered", "outlier", "empty", "unreadable"]
    assert rows[-1][-1] == "d9: damaged"


def test_subclusters_are_in_both_sheets(corpus, tmp_path):
    found = sheets(corpus, tmp_path)
    assert len(found["Clusters"]) == 1 + sum(1 + len(cluster.subclusters) for cluster in corpus.clusters)
    assert found["Documents"][0] == ["id", "title", "subcluster", "subcluster_label", *ADDED]
    for row, one in zip(found["Documents"][1:], corpus.documents, strict=True):
        if one.subcluster is not None:
            assert row[3] == corpus.clusters[one.cluster].subclusters[one.subcluster].label


def test_formulas_stay_text(tmp_path, set_a):
    cells = ["=1+1", "@SUM(A1)", "-5", "<r><t>x</t></r>", "{=A1}", "http://example.org"]
    result = with_cells(set_a, [{"=note": cell} for cell in cells])
    assert [row[1] for row in csv_rows(result, tmp_path)] == ["'=note", "'=1+1", "'@SUM(A1)", *cells[2:]]
    assert [row[1] for row in sheets(result, tmp_path)["Documents"]] == ["=note", *cells]
    with zipfile.ZipFile(tmp_path / "out.xlsx") as workbook:
        assert not re.search(b"<f[ >]|<hyperlink", workbook.read("xl/worksheets/sheet2.xml"))


def test_a_workbook_keeps_each_cells_type_and_every_digit(tmp_path, set_a):
    kept = [7, 1.5, True, "007", date(2024, 3, 1), datetime(2024, 3, 1, 8, 30)]
    changed = {
        2**70: str(2**70),
        float("nan"): "",
        float("inf"): "inf",
        date(1800, 1, 1): "1800-01-01",
        b"ab": "ab",
        None: "",
    }
    rows = sheets(with_cells(set_a, [{"a": a, "b": b} for a, b in zip(kept, changed, strict=True)]), tmp_path)[
        "Documents"
    ][1:]
    assert [row[1] for row in rows] == kept
    assert [row[2] for row in rows] == list(changed.values())


def test_a_cell_too_long_for_excel_is_cut_with_a_notice(tmp_path, set_a):
    result = with_cells(set_a, [{"long": "đ" * 40_000}, {"long": "😀" * 20_000}, {"long": "x" * 32_767}, {}, {}, {}])
    with collecting() as notices:
        rows = sheets(result, tmp_path)["Documents"]
    assert [row[1] for row in rows[1:4]] == ["đ" * 32_767, "😀" * 16_383, "x" * 32_767]
    assert notices[0].startswith("2 cells were cut")


def test_rows_past_a_workbooks_limit_are_refused_from_the_plan(tmp_path, monkeypatch):
    for module, name, value in [
        (lines, "PART_DOCUMENTS", 100),
        (sources, "PART_DOCUMENTS", 100),
        (lines, "PART_BYTES", 1 << 30),
    ]:
        monkeypatch.setattr(module, name, value)
    planned = plan([jsonl(tmp_path / "in.jsonl", [{"text": "lãi suất " * 30}] * 1050)])
    assert len(planned.parts) == 11
    output = Output(Format.table, (tmp_path / "out.xlsx",))
    monkeypatch.setattr(formats, "WORKBOOK_ROWS", 1050)
    output.check([], planned)
    monkeypatch.setattr(formats, "WORKBOOK_ROWS", 1049)
    with pytest.raises(InputError, match=r"1,049 rows.*out\.csv instead"):
        output.check([], planned)


def test_markdown_shows_text_as_written(hostile, tmp_path):
    hostile.write(tmp_path / "out.md")
    page = MarkdownIt("commonmark").enable("table").render((tmp_path / "out.md").read_text(encoding="utf-8"))
    assert set(re.findall(r"<(\w+)", page)) == {
        "h1",
        "h2",
        "p",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "ul",
        "li",
        "a",
    }
    assert re.findall('href="(.*?)"', page) == ["https://example.org/a%20b%29c"]
    assert page.count("<td") == 14
    assert all(title in unescape(page) for title in hostile.documents.catalog.titles if "\x1b" not in title)


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_a_saved_models_clusters_are_found_by_id(assigned, tmp_path, suffix):
    label = assigned.clusters[1].label
    if suffix == ".csv":
        assert csv_rows(assigned, tmp_path)[4][2:4] == ["3", label]
    elif suffix == ".xlsx":
        assert [row[:3] for row in sheets(assigned, tmp_path)["Clusters"][2:]] == [[3, label, 3], [12, "unused", 0]]
    else:
        assigned.write(tmp_path / f"out{suffix}")
        assert re.search(rf'3(\. |,"label":"){label}', (tmp_path / f"out{suffix}").read_text(encoding="utf-8"))


def test_json_has_memberships_and_representatives_where_they_are_set(fuzzy, untidy):
    def parsed(result):
        return json.loads(b"".join(formats.pieces(result, "json", Wording())))

    assert parsed(fuzzy)["clusters"][1]["representative"] == "d4"
    assert parsed(fuzzy)["documents"][1]["memberships"] == pytest.approx([0.55, 0.45])
    assert parsed(fuzzy)["documents"][8]["memberships"] is None
    assert "memberships" not in parsed(untidy)["documents"][1]


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("out.pdf", 2, "end its name in"),
        ("missing/out.csv", 1, "cannot write"),
        ("in.csv", 2, "also an input"),
        (".", 2, "is a folder"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(run, tmp_path, name, code, cause):
    (tmp_path / "in.csv").write_text("text\nthe of and\n")  # which clustering would refuse in other words
    done = run("cluster", tmp_path / "in.csv", "-o", tmp_path / name, "--quiet")
    assert (done.returncode, done.stderr.count("\n")) == (code, 1)
    assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize("suffix", [".html", ".csv", ".xlsx"])
@pytest.mark.parametrize("deleted", [True, False])
def test_a_source_that_changed_leaves_the_old_output_whole(tmp_path, set_a, suffix, deleted):
    records = [{"id": f"n{at}", "text": text, "note": "x" * 50_000} for at, text in enumerate(set_a)]
    source, output = jsonl(tmp_path / "in.jsonl", records), tmp_path / f"out{suffix}"
    result = docclust.cluster(source, 2)
    source.unlink() if deleted else jsonl(source, records[::-1])
    output.write_text("old")
    with pytest.raises(InputError, match="changed or gone"):
        result.write(output)
    assert output.read_text() == "old"
    assert not list(tmp_path.glob(".docclust*"))


def test_a_file_piped_in_is_an_input_too(tmp_path):
    (tmp_path / "in.csv").write_text("text\ninterest rates\n")
    with (tmp_path / "in.csv").open() as piped:
        command = [sys.executable, "-m", "docclust", "cluster", "-", "-o", tmp_path / "in.csv"]
        assert b"also an input" in subprocess.run(command, stdin=piped, capture_output=True).stderr
    assert (tmp_path / "in.csv").read_text() == "text\ninterest rates\n"


def test_the_library_too_never_replaces_an_input(tmp_path, set_a):
    (tmp_path / "in.csv").write_text("\n".join(["text", *set_a]), encoding="utf-8")
    with pytest.raises(UsageError, match="also an input"):
        docclust.cluster(tmp_path / "in.csv", 2).write(tmp_path / "in.csv")


def test_both_languages_have_every_string_with_the_same_blanks():
    def blanks(language):
        strings = Wording(language).strings.items()
        return {
            key: {name for _, name, _, _ in string.Formatter().parse("".join(text)) if name} for key, text in strings
        }

    assert blanks("en") == blanks("vi")
    assert Wording("vi").number(33759.5, 1) == "33.759,5"


def test_reasons_and_notices_are_translated_and_keep_their_names():
    say = Wording("vi").message
    assert all(say(reason) != reason for reason in filter(None, docclust.result.REASONS))
    assert say("{0}: a.csv: the table has no rows") == "{0}: a.csv: bảng không có dòng nào"
    assert say('a.ods has several sheets: "{}", "B"; choose with --sheet.').startswith(
        'a.ods có nhiều trang tính: "{}"'
    )
    assert say("something else") == "something else"
    assert Wording("en").message("no text") == "no text"


def test_each_translated_message_is_one_that_the_code_still_gives():
    package = Path(docclust.__file__).parent
    code = "".join(path.read_text(encoding="utf-8") for path in package.rglob("*.py")).lower()
    for english in json.loads((package / "report/strings/vi-messages.json").read_bytes()):
        assert max(english.split("{}"), key=len).strip(".").lower() in code


def test_a_vietnamese_report_has_no_english_notice_or_reason(run, folder):
    rows = [["BÁO CÁO"], ["STT", "Ý kiến"], *([n, "ngân hàng giảm lãi suất " * n] for n in (1, 2, 3)), ["Tổng", 3]]
    files = {"a.csv": samples.as_csv(rows), "b.pdf": "%PDF-", "c.jpg": "x", "d.txt": bytes(99), "e.docx": "x"}
    samples.write(folder, files)
    assert run("cluster", folder, "-k", 2, "-o", folder / "r.html", "--report-language", "vi").returncode == 0
    content = json.loads(re.search('id="content">(.*?)</script>', (folder / "r.html").read_text(encoding="utf-8"))[1])
    told = [*content["notices"], *content["documents"]["problem"].values()]
    assert len(told) == 7
    assert not [message for message in told if message.isascii()]


def test_a_notebook_shows_a_table_of_text(hostile):
    table = hostile._repr_html_()
    assert set(re.findall(r"<(\w+)", table)) == {"div", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert "&lt;b onclick" in table


def test_a_data_frame_has_a_row_for_each_document(assigned, fuzzy):
    frame = assigned.to_pandas()
    assert frame["id"].tolist() == [f"d{at}" for at in range(10)]
    assert frame["cluster"].fillna(-1).tolist() == assigned.labels.tolist()
    assert frame["label"][3] == assigned.clusters[1].label
    assert fuzzy.to_pandas()["membership_1"][1] == pytest.approx(0.45)
