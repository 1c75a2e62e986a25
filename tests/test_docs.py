"""The examples in the manual run, its links lead somewhere, and the command reference is current."""

import json
import re
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from PIL import Image

from tests import command_reference

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
# These need a network or never end; tests/read and tests/server run their like on loopback.
NOT_RUN = re.compile(r"https?://|docclust serve")


def write_sheet(path, name, rows):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet(name)
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


@pytest.fixture
def desk(tmp_path, monkeypatch, corpus, articles):
    """A folder with the files that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    for source, name in ((corpus, "corpus"), (corpus / "vi", "articles"), (ROOT / "docs/examples", "docs/examples")):
        shutil.copytree(source, name)
    texts = [text for text, _, _ in articles]
    titles = [text.partition("\n")[0] for text in texts]
    Path("titles.txt").write_text("\n".join(titles), encoding="utf-8")
    Path("crawl.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts), encoding="utf-8")
    hits = [{"title": title, "snippet": text[:200]} for title, text in zip(titles, texts, strict=True)]
    Path("results.json").write_text(json.dumps(hits), encoding="utf-8")
    with zipfile.ZipFile("saved-pages.zip", "w") as archive:
        archive.write(next(corpus.glob("en/*.html")), "page.html")
    for name, rows in (("feedback", texts), ("january", texts[::2]), ("february", texts[1::2])):
        write_sheet(f"{name}.xlsx", "Tháng 3", [["Nội dung"], *([text] for text in rows)])
    write_sheet("shops.xlsx", "Shops", [["shop", "area", "sales"], *([f"S{n}", n % 3 * 50, n * n] for n in range(12))])
    Image.effect_mandelbrot((48, 48), (-2, -1.5, 1, 1.5), 50).convert("RGB").save("photo.jpg")


@pytest.fixture
def shell(run, monkeypatch):
    """Enough of a shell for the examples: `echo TEXT > FILE`, `echo TEXT | docclust ...` and `docclust ...`."""

    def shell(line):
        words = shlex.split(line, comments=True)
        if words[0] == "echo":
            piped = Path(words[3] if words[2] == ">" else ".piped")
            piped.write_text(words[1] + "\n", encoding="utf-8")
            if words[2] == ">":
                return ""
            with piped.open(encoding="utf-8") as stream:
                monkeypatch.setattr(sys, "stdin", stream)
                return shell(shlex.join(words[3:]))
        done = run(*words[1:])
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        return done.stdout

    return shell


def examples(page):
    blocks = re.findall(
        r"^```(sh|console|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    return [
        (kind, body) for kind, body in blocks if kind == "python" or re.search(r"^(\$ )?(docclust|echo) ", body, re.M)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, desk, shell, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for kind, body in examples(page):
        if kind == "python":
            exec(compile(body, page.name, "exec"), {})
        elif kind == "sh":
            for line in body.splitlines():
                if line.startswith(("docclust ", "echo ")) and not NOT_RUN.search(line):
                    shell(line)
        else:
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                printed = re.sub(r"[\d.]+ s\b", "", shell(line))
                for piece in re.sub(r"[\d.]+ s\b", "", shown).split("...\n"):  # the time varies; `...` skips lines
                    assert piece in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/(\w+\.md)\)", (ROOT / "README.md").read_text(encoding="utf-8")))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text(encoding="utf-8") == command_reference.reference(), "run `make docs`"
