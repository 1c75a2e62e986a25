"""Past a limit the refusal comes before the memory is spent."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from tests.read.samples import as_xlsx, as_zip, read, write

MB = 1 << 20
SCRIPT = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (600 << 20,) * 2)
from docclust.read import plan
planned = plan(sys.argv[1:])
for part in planned.parts:
    for document in part.read():
        print(document.id, document.problem or document.text, sep="\\t")
"""


def claiming(name, size):
    """A zip whose directory gives this size for its one member."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, "x")
        archive.getinfo(name).file_size = size
    return data.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_refusals_under_a_cap_on_memory(tmp_path):
    endless = gzip.compress(b"a " * 4 * MB) * 128  # 1 GB
    with zipfile.ZipFile(io.BytesIO(as_xlsx([["text"], ["a"]]))) as workbook:
        spread = {name: workbook.read(name) for name in workbook.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    spread[sheet] = spread[sheet].replace(b'<row r="2"', b'<row r="1048576"').replace(b"A2", b"XFD1048576")
    spread[sheet] = spread[sheet].replace(b'<c r="A1"', b"<c")  # placed by order, so the gaps cannot be closed
    files = {
        "a.txt.gz": endless,
        "b.csv.gz": endless,
        "c.zip": claiming("a.txt", 10_000 * MB),
        "d.docx": claiming("word/document.xml", 10_000 * MB),
        "e.xlsx": claiming("xl/sharedStrings.xml", 10_000 * MB),
        "f.xlsx": as_zip(spread),
        "g.txt": "",
        "z.txt": "fine",
    }
    with (write(tmp_path, files) / "g.txt").open("wb") as sparse:
        sparse.truncate(2000 * MB)
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, tmp_path], text=True)
    rows = dict(line.split("\t") for line in output.splitlines())
    assert rows.pop("z.txt") == "fine"
    assert {name: "the limit of" in problem for name, problem in rows.items()} == dict.fromkeys(list(files)[:-1], True)


def test_archives_nested_too_deep(tmp_path):
    data = as_zip({"a.txt": "deep"})
    for _ in range(3):
        data = as_zip({"z.zip": data, "a.txt": "fine"})
    documents = read(write(tmp_path, {"z.zip": data}))
    assert "the limit of 3 archives" in documents[0].problem
    assert [document.text for document in documents[1:]] == ["fine"] * 3
