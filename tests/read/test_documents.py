import gzip
import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docclust.errors import InputError
from docclust.read import decode, plan, read_text
from tests.read.samples import as_docx, as_mhtml, as_page, as_pdf, as_zip, cp1258, read, warc_record, write

TEXT = "Ngân hàng giảm lãi suất\nNgười vay được lợi từ đầu năm."
PROSE = "Ngân hàng vừa công bố mức lãi suất mới, thấp hơn trước, cho người vay mua nhà trong năm nay. " * 3


@pytest.fixture
def one(tmp_path):
    def one(name, content, **options):
        (document,) = read(write(tmp_path, {name: content}) / name, **options)
        return document

    return one


@given(st.text().filter(lambda text: not text.startswith("\ufeff")), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_comes_back_unchanged(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.binary())
def test_any_bytes_give_text_that_can_be_encoded(data):
    assert decode(data).encode().decode() == decode(data)


@pytest.mark.parametrize("data", [cp1258(TEXT), ("\ufeff" + TEXT).encode("utf-16-be"), TEXT.encode("utf-8-sig")])
def test_plain_text_in_other_encodings(one, data):
    assert one("a.txt", data)[1:3] == (TEXT, "Ngân hàng giảm lãi suất")


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_the_title_is_the_first_line_however_lines_end(one, ending):
    assert one("a.txt", TEXT.replace("\n", ending)).title == "Ngân hàng giảm lãi suất"


def test_western_text_and_a_stray_byte():
    assert decode("the café’s naïve “résumé”".encode("cp1252")) == "the café’s naïve “résumé”"
    assert decode(TEXT.encode() + b"\xe1") == TEXT + "\ufffd"


def test_read_text(tmp_path):
    assert read_text(write(tmp_path, {"a": TEXT.encode("utf-16")}) / "a") == TEXT
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "b")


def test_a_very_long_line_is_whole(one):
    assert one("a.txt", "cầu thủ bóng đá " * 100_000).text == "cầu thủ bóng đá " * 100_000


def test_markdown_loses_markup_and_front_matter(one):
    source = (
        "---\r\ntitle: 'Giá vàng'\r\nlayout: post\r\n---\r\n# Giá vàng\n\n**Vàng** [tăng](http://x.vn/a) ![](a.png)"
    )
    assert one("a.md", source)[1:3] == ("Giá vàng\nVàng tăng", "Giá vàng")
    assert one("b.md", "# Tin\n\n| a | b |\n|---|---|\n| c | d |").text.split() == ["Tin", "a", "b", "c", "d"]


def test_menus_and_footers_of_a_fragment(one, set_a):
    for text in set_a:
        assert one("a.html", f"<nav>Trang chủ</nav><p>{text}</p><footer>Liên hệ quảng cáo</footer>").text == text
    assert one("b.html", "chỉ có <b>chữ</b>").text == "chỉ có chữ"
    assert one("t.html", '<div class="comment">ý</div>' * 3).text == "ý\ný\ný"
    assert one("c.html", "<nav>Trang chủ<main>còn nguyên</main>").text.endswith("còn nguyên")


@pytest.mark.parametrize("extractor", ["accurate", "fast"])
def test_an_article_without_its_surroundings(one, extractor):
    page = f"""<!-- saved from url=(0021)https://bao.vn/lai-suat -->
        <title>Lãi suất giảm | Báo Mới Mỗi Ngày Của Bạn</title><script>var quangcao</script>
        <div class="top"><a href="/">Trang chủ</a> <a href="/t">Thể thao</a></div>
        <form><div class="with-sidebar"><h1>Lãi suất giảm</h1><p>{PROSE}</p><p>{PROSE}</p>
        <ul><li><a href="/x">Tin khác về bóng đá hôm nay</a></ul><div class="share-box">Chia sẻ</div></div></form>
        <div id="comments"><p>{"Bình luận của bạn đọc, rất dài. " * 50}</p></div><div class="footer">Bản quyền</div>"""
    document = one("a.htm", page, extractor=extractor)
    assert document.text.split("\n") == ["Lãi suất giảm", PROSE.strip(), PROSE.strip()]
    assert (document.title, document.url) == ("Lãi suất giảm", "https://bao.vn/lai-suat")


def test_a_page_without_links_still_loses_its_masthead(one):
    page = f"<div><div>Nhịp Phố</div></div><div><p>{PROSE}</p><p>{PROSE}</p></div>"
    assert one("a.html", page).text.split("\n") == [PROSE.strip()] * 2


def test_an_article_in_several_blocks_is_whole(one):
    blocks = "".join(f"<section><div><div><p>Phần {name}. {PROSE}</p></div></div></section>" for name in "ABCDEF")
    text = one("a.html", f"<article>{blocks}</article>").text
    assert all(f"Phần {name}." in text for name in "ABCDEF")


@pytest.mark.parametrize("teaser", ["", "<p>Lời dẫn ngắn, nói thêm về tin số {} cho bạn đọc muốn biết rõ hơn.</p>"])
def test_a_listing_keeps_its_headlines(one, teaser):
    item = '<div><h3><a href="/x">Giá vàng hôm nay tăng lần {}</a></h3>' + teaser + "</div>"
    text = one("a.html", "<nav>Trang chủ</nav>" + "".join(item.format(number, number) for number in range(12))).text
    assert text.count("Giá vàng hôm nay") == 12
    assert "Trang chủ" not in text


def test_pages_in_other_encodings_and_forms(one):
    page = '<meta charset="windows-1258">' + as_page(TEXT)
    assert unicodedata.normalize("NFC", one("a.html", cp1258(page)).text) == one("b.html", page).text == TEXT
    assert one("c.html", page.encode("utf-16")).text == TEXT
    assert one("d.xhtml", '<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>chữ</p></html>').text == "chữ"
    saved = one("e.mht", as_mhtml(TEXT, "https://bao.vn/a"))
    assert (saved.text, saved.url) == (TEXT, "https://bao.vn/a")


def test_a_page_nested_very_deep(one):
    assert one("a.html", "<div>chữ " * 20_000).text.count("chữ") == 20_000


def test_pdf(one):
    assert one("a.pdf", as_pdf(TEXT, title="Microsoft Word - a.doc"))[1:3] == (TEXT, "Ngân hàng giảm lãi suất")
    assert one("b.pdf", as_pdf(TEXT, title="Bản tin"))[1:3] == (f"Bản tin\n{TEXT}", "Bản tin")


def test_docx_with_a_table(one):
    document = one("a.docx", as_docx(TEXT, title="Ngân hàng giảm lãi suất", table=["kỳ hạn", "một năm"]))
    assert document[1:3] == (f"{TEXT}\nkỳ hạn\nmột năm", "Ngân hàng giảm lãi suất")


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<33><33>]"
BAD_FILES = {
    "a.pdf": (as_pdf(TEXT)[:60], "corrupt"),
    "b.pdf": (as_pdf(TEXT, trailer=LOCK), "encrypted"),
    "c.pdf": (as_pdf("", drawing="BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"), "scanned"),
    "d.txt": (random.Random(0).randbytes(5000), "binary"),
    "e.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    "f.docx": (b"PK\3\4junk", "damaged"),
    "g.txt.gz": (gzip.compress(PROSE.encode())[:50], "cut off"),
    "h.zip": (as_zip({"a.txt": PROSE})[:80], "cut off"),
    "i.html": (bytes(500), "binary"),
    "j.warc": (b"junk" * 50, "not a WARC"),
    "k.parquet": (b"PAR1junk", "damaged"),
    "l.xls": (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    "m.json": (b'[\n{"text": ', "line 2"),
    "n.csv": (random.Random(1).randbytes(5000), "binary"),
}


def test_bad_files_cost_only_their_rows(tmp_path):
    *bad, good = read(write(tmp_path, {name: data for name, (data, _) in BAD_FILES.items()} | {"z.txt": TEXT}))
    assert good.text == TEXT
    for document, (name, (_, cause)) in zip(bad, BAD_FILES.items(), strict=True):
        assert document.id == name
        assert document.problem.startswith(name)
        assert cause in document.problem


def test_zip_members(tmp_path):
    data = bytearray(as_zip({"bad.txt": PROSE, "thư mục/a.txt": TEXT, "in.zip": as_zip({"b.pdf": as_pdf(TEXT)})}))
    data[60:70] = bytes(10)
    bad, *good = read(write(tmp_path, {"z.zip": bytes(data)}) / "z.zip")
    assert "damaged" in bad.problem
    assert [document[:2] for document in good] == [("z.zip!thư mục/a.txt", TEXT), ("z.zip!in.zip!b.pdf", TEXT)]


def crawl(packed=False):
    return b"".join(
        [
            warc_record("http://a.vn/1", as_page(TEXT), packed=packed),
            warc_record("http://a.vn/logo", "x", "image/png", packed=packed),
            warc_record("http://a.vn/old", "moved", status=301, packed=packed),
            warc_record("http://a.vn/gone", "none", status=404, packed=packed),
            warc_record("<http://a.vn/2>", PROSE, status=None, packed=packed),
        ]
    )


CRAWLS = {"a.warc": crawl(), "records.warc.gz": crawl(packed=True), "whole.warc.gz": gzip.compress(crawl())}


@pytest.mark.parametrize("name", CRAWLS)
def test_crawls(tmp_path, name):
    planned = plan([write(tmp_path, CRAWLS) / name])
    documents = planned.parts[0].read()
    assert [(document.id, document.text) for document in documents] == [
        ("http://a.vn/1", TEXT),
        ("http://a.vn/gone", ""),
        ("http://a.vn/2", PROSE),
    ]
    assert "HTTP 404" in documents[1].problem
    assert planned.parts[0].read([2]) == documents[2:]


def test_a_crawl_with_changed_line_ends_or_no_pages_says_so(tmp_path):
    spoilt, picture = crawl().replace(b"\r\n", b"\n"), warc_record("http://a.vn/logo", "x", "image/png")
    write(tmp_path, {"a.warc": spoilt, "b.warc": crawl() + spoilt, "c.warc": picture})
    first, *sound, last, empty = read(tmp_path)
    assert "line ends were changed" in first.problem
    assert [document.text for document in sound] == [TEXT, "", PROSE]
    assert f"the record at byte {len(crawl()):,} " in last.problem
    assert "holds no pages" in empty.problem


@pytest.mark.parametrize("name", CRAWLS)
def test_a_cut_off_crawl_keeps_what_came_before(tmp_path, name):
    documents = read(write(tmp_path, {name: CRAWLS[name][:-40]}) / name)
    assert documents[0].text == TEXT
    assert "cut off" in documents[-1].problem
