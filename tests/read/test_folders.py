import gc
import gzip
import io
import lzma
import os
import pickle
import subprocess
import sys
import tempfile

import pytest

from docclust.errors import InputError, UsageError
from docclust.notices import collecting
from docclust.parallel import thread_map, using_jobs
from docclust.read import ReadOptions, load, parts, plan, plan_texts, workers
from docclust.records import Document
from tests.read.samples import as_csv, as_page, as_pdf, as_xlsx, as_zip, read, write


def ids(documents):
    return [document.id for document in documents]


def test_empty_files_keep_their_rows(tmp_path, set_a):
    write(tmp_path, {f"{number}.txt": text for number, text in enumerate(set_a, 1)} | {"0.txt": "", "3b.txt": ""})
    documents = read(tmp_path)
    assert ids(documents) == ["0.txt", "1.txt", "2.txt", "3.txt", "3b.txt", "4.txt", "5.txt", "6.txt"]
    assert [document.text for document in documents] == ["", *set_a[:3], "", *set_a[3:]]
    assert documents[1].path == str(tmp_path.resolve() / "1.txt")


def test_suffixes_in_any_case_and_packed(tmp_path):
    write(tmp_path, {"a.TXT": "một", "b.Txt.GZ": gzip.compress(b"two"), "c.html.xz": lzma.compress(b"<p>three")})
    assert [document.text for document in read(tmp_path)] == ["một", "two", "three"]


CLUTTER = {
    "page.html": "<p>kept",
    "page_files/frame.html": "<p>advert",
    "other_files/note.txt": "kept",
    ".git/x.txt": "x",
    ".hidden.txt": "x",
    "~$report.docx": "x",
    "__MACOSX/page.html": "x",
    "photo.JPG": "x",
    "out/.docclust-output": "",
    "out/0/copy.txt": "x",
    "r.html": '<!doctype html>\n<meta name="generator" content="docclust"><p>x' + " " * 30_000,
    "r.md": "<!-- docclust -->\nx",
    "r.json": '{"docclust":"0.1.0"}',
    "r.csv": "\ufeffid,label,cluster,docclust_label,similarity,status,reason\r\n",
    "r.xlsx": as_xlsx([["text"], ["x"]], author="docclust"),
    "m.docclust": "x",
}


@pytest.mark.parametrize("zipped", [False, True])
def test_clutter_and_own_outputs_are_passed_over(tmp_path, zipped):
    source = write(tmp_path, {"z.zip": as_zip(CLUTTER)}) / "z.zip" if zipped else write(tmp_path, CLUTTER)
    with collecting() as notices:
        found = sorted(name.removeprefix("z.zip!") for name in ids(read(source)))
    assert found == ["other_files/note.txt", "page.html"]
    assert notices == ["Passed over files of types that are not read: 1 .jpg."]


def test_an_own_output_is_read_when_named(tmp_path):
    assert read(write(tmp_path, CLUTTER) / "r.html")[0].text == "x"


@pytest.mark.skipif(os.name == "nt", reason="links and pipes need privileges on Windows")
def test_links_end_and_pipes_are_not_opened(tmp_path):
    root = write(tmp_path, {"in/sub/a.txt": "a", "away/b.txt": "b", "secret.txt": "x"}) / "in"
    for name, target in {"sub/loop": root, "up": tmp_path, "again": root / "sub", "out": tmp_path / "away"}.items():
        (root / name).symlink_to(target)
    (tmp_path / "away/back").symlink_to(tmp_path / "away")
    (root / "gone.txt").symlink_to(root / "nowhere")
    os.mkfifo(root / "pipe.txt")
    documents = read(root)
    assert ids(documents) == ["gone.txt", "out/b.txt", "sub/a.txt"]
    assert "no such file" in documents[0].problem


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8(tmp_path):
    assert ids(read(write(tmp_path, {os.fsdecode(b"caf\xe9.txt"): "x"}))) == ["caf\\xe9.txt"]


def test_ids_with_several_sources(tmp_path):
    table = as_csv([["text"], ["a b c"]])
    write(tmp_path, {"d/a.txt": "a", "d/t.csv": table, "t.csv": table, "z.zip": as_zip({"x/t.csv": table})})
    assert ids(read(tmp_path / "t.csv")) == ["1"]
    assert ids(read(tmp_path / "d")) == ["a.txt", "t.csv#1"]
    sources = [tmp_path / "d", tmp_path / "t.csv", tmp_path / "z.zip"]
    assert ids(read(*sources)) == ["d/a.txt", "d/t.csv#1", "t.csv#1", "z.zip!x/t.csv#1"]
    assert len(set(ids(read(tmp_path / "t.csv", tmp_path / "d/t.csv")))) == 2
    assert [path.name for path in plan(sources).inputs] == ["a.txt", "t.csv", "t.csv", "z.zip"]


def test_labels_from_folders(tmp_path):
    write(tmp_path, {"all/sport/a.txt": "a", "all/money/b.txt": "b", "all/c.txt": "c"})
    assert [document.label for document in read(tmp_path / "all", labels_from_folders=True)] == [None, "money", "sport"]
    apart = read(tmp_path / "all/sport", tmp_path / "all/money", labels_from_folders=True)
    assert [document.label for document in apart] == ["sport", "money"]


def test_unusable_sources_get_one_line(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "missing")
    with pytest.raises(InputError, match="no documents in"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"only 1 \.png"):
        read(write(tmp_path, {"a.png": b"\x89PNG\0\0\0\0"}))
    with pytest.raises(InputError, match="binary data"):
        read(tmp_path / "a.png")
    with pytest.raises(UsageError, match="name a folder"):
        read()


def test_a_bad_table_in_a_folder_costs_only_its_row(tmp_path):
    documents = read(write(tmp_path, {"a.txt": "a", "b.csv": "x,y\n1,2\n", "c.xlsx": "junk", "d.csv": ""}))
    assert ids(documents) == ["a.txt", "b.csv", "c.xlsx", "d.csv"]
    assert [bool(document.problem) for document in documents] == [False, True, True, False]


def test_many_small_tables_share_a_part_and_a_notice(tmp_path):
    write(tmp_path, {f"{number}.json": '{"title": "Tin", "content": "giá vàng tăng"}' for number in range(30)})
    with collecting() as notices:
        assert [len(part.read()) for part in plan([tmp_path]).parts] == [30]
    assert len(notices) == 1


@pytest.mark.parametrize(
    ("piped", "texts"),
    [
        (b'{"text": "a b"}\n{"text": "c"}\n', ["a b", "c"]),
        (b'[{"text": "a b"}]', ["a b"]),
        (b"id;text\n1;a b\n", ["a b"]),
        (b"a, b\nc, d\n", ["a, b", "c, d"]),
        (gzip.compress(b"a b\nc\n"), ["a b", "c"]),
        (as_xlsx([["text"], ["a b"]]), ["a b"]),
        (b"<!doctype html><p>a b", ["a b"]),
    ],
    ids=["jsonl", "json", "csv", "lines", "gzip", "xlsx", "html"],
)
def test_standard_input(monkeypatch, piped, texts):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert [document.text for document in read("-")] == texts


def test_fsspec_addresses():
    memory = pytest.importorskip("fsspec").filesystem("memory")
    memory.pipe({"/docs/a.txt": b"one", "/docs/.b.txt": b"x", "/docs/t.jsonl": b'{"text": "two"}'})
    assert [document[:2] for document in read("memory://docs")] == [("a.txt", "one"), ("t.jsonl#1", "two")]


def test_large_tables_are_spooled_and_cleared_away(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_HELD_BYTES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(write(tmp_path, {"temp/.keep": ""}) / "temp"))
    write(tmp_path, {"t.csv": as_csv([["text"], *([f"row {number} " * 9] for number in range(25_000))])})
    planned = plan([tmp_path / "t.csv"])
    assert all(len(pickle.dumps(part)) < 1000 for part in planned.parts)
    assert ids(pickle.loads(pickle.dumps(planned.parts[1])).read([0, 4999])) == ["20001", "25000"]
    assert len(list(tmp_path.glob("temp/docclust-*"))) == 1
    del planned
    gc.collect()
    assert not list(tmp_path.glob("temp/docclust-*"))


def test_texts_from_python():
    (part,) = plan_texts(["a\ud83d", None, float("nan"), 2024, Document("mine", "b")]).parts
    assert [document[:2] for document in load(part)] == [
        ("0", "a\ufffd"),
        ("1", ""),
        ("2", ""),
        ("3", ""),
        ("mine", "b"),
    ]


def test_processes_read_the_same_from_a_script_with_no_guard(tmp_path):
    write(tmp_path, {f"d/{number:03}.html": as_page(f"trang số {number}") for number in range(400)})
    script = (
        "import sys\n"
        "from docclust.parallel import using_jobs\n"
        "from docclust.read import load, parts, plan, workers\n"
        "parts.PART_DOCUMENTS = 200\n"
        "workers._WORTHWHILE_SECONDS = 0\n"
        "with using_jobs(2):\n"
        "    parts = plan([sys.argv[1]]).parts\n"
        "print([part.workers for part in parts], all(load(part) == part.read() for part in parts))\n"
    )
    command = [sys.executable, write(tmp_path, {"script.py": script}) / "script.py", tmp_path / "d"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("[2, 2] True\n", "")


def test_a_file_that_kills_its_worker_costs_only_its_row(tmp_path):
    (batch,) = plan([write(tmp_path, {"a.txt": "a", "b.txt": "b", "c.txt": "c"})]).parts
    a, b, c = batch.items
    fatal = type("Fatal", (str,), {"__hash__": lambda _: os._exit(1)})(".txt")
    documents = load(workers.Offloaded(parts.Batch([a, b._replace(suffix=fatal), c], ReadOptions()), 2))
    assert [document.text for document in documents] == ["a", "", "c"]
    assert "crashed" in documents[1].problem


def test_threads_may_read_pdfs_at_once(tmp_path):
    (part,) = plan([write(tmp_path, {f"{number}.pdf": as_pdf("lãi suất") for number in range(10)})]).parts
    with using_jobs(4):
        assert {document.text for found in thread_map(load, [part] * 8) for document in found} == {"lãi suất"}


def test_no_format_library_is_imported_for_plain_text(tmp_path):
    libraries = {"trafilatura", "turbohtml", "lxml", "pypdfium2", "python_calamine", "urllib3", "joblib", "msgspec"}
    script = (
        f"import sys, docclust.read as r; r.plan(sys.argv[1:]).parts[0].read(); print({libraries} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, write(tmp_path, {"a.txt": "lãi suất"})]
    assert subprocess.check_output(command, text=True) == "set()\n"
