import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docclust
from docclust.text.english import stem
from docclust.text.languages import Language
from docclust.text.mojibake import mend
from docclust.text.tokenizer import Tokenizer

CORPUS = Path(__file__).parents[2] / "corpus"
BANK = ["ngân hàng", "giảm", "lãi suất"]


def terms(text, **options):
    return docclust.tokenize(text, terms=True, **options)


def articles(language):
    return [path.read_text(encoding="utf-8") for path in sorted((CORPUS / language).glob("*.txt"))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ho\u0323c sinh", ["học sinh"]),
        ("văn hoá, thuỷ sản", ["văn hóa", "thủy sản"]),
        ("văn hóa, thủy sản", ["văn hóa", "thủy sản"]),
        ("quý, hoàn, qúy, hòan", ["quý", "hoàn", "quý", "hoàn"]),
        ("DU LỊCH ĐÀ NẴNG", ["du lịch", "đà nẵng"]),
        ("du lịch Đà Nẵng", ["du lịch", "đà nẵng"]),
        ("du lịch đà nẵng", ["du lịch", "đà nẵng"]),
        ("du lịch Ðà Nẵng", ["du lịch", "đà nẵng"]),
        ("ngân\u00a0hàng giảm lãi\u200b suất", BANK),
        ("foot\u00adball", ["football"]),
        ("ngân_hàng giảm lãi suất ___", BANK),
        ("ngân hàng giảm lãi suất".encode().decode("latin-1"), BANK),
        ("giá vàng tăng".encode().decode("cp1252"), ["giá", "vàng", "tăng"]),
        ("chưa nhận được hàng", ["chưa", "nhận", "hàng"]),
        ("đã nhận được hàng", ["nhận", "hàng"]),
        ("cannot log in", ["cannot", "log"]),
        ("the bi khoa, khong nhan duoc hang", ["the", "khoa", "khong", "nhan", "hang"]),
        ("giá than tăng", ["giá", "than", "tăng"]),
        ("ngan hang giam lai suat", ["ngan hang", "giam", "lai suat"]),
        ("sp ko tốt 😡 dc", ["sản phẩm", "không", "tốt"]),
        ("www.example.com/a_b lãi suất tin.moi+x@example.org 1.250,5", ["lãi suất"]),
        ("the price of coffee và giá của cà phê", ["price", "coffee", "giá", "cà phê"]),
        ("The interest on the bill, in C++ and C#", ["interest", "bill", "c++", "c#"]),
        ("the ﬁnal score", ["final", "score"]),
        ("", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize("filler", ["https://example.com/?q=" + "1." * 200_000, "1@" * 200_000, "1." * 200_000 + "@"])
def test_long_runs_of_symbols_give_no_terms(filler):
    assert terms(f"{filler} lãi suất tin@example.org") == ["lãi suất"]


def as_latin(text):
    return text.encode().decode("latin-1")


def as_windows(text):
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize(
    "garble",
    [
        as_latin,
        as_windows,
        lambda text: as_latin(as_latin(text)),
        lambda text: as_windows(as_windows(text)),
        lambda text: as_windows(text.upper()),
        lambda text: text[: len(text) // 2] + as_windows(text[len(text) // 2 :]),
    ],
)
def test_mojibake_is_mended_however_short(garble):
    words = " ".join(articles("vi")[:3]).split()
    texts = [" ".join(words[at : at + 4]) for at in range(0, len(words), 3)] + ["thuộc một", "27-4, Cơ quan"]
    assert terms([garble(text) for text in texts]) == terms(texts)


def test_mojibake_whose_no_break_spaces_became_plain():
    text = "ngân hàng và nhà máy ngày càng lớn"
    flattened = as_windows(text).replace("\xa0", " ")
    assert terms(flattened) == terms(" ".join(flattened.split())) == terms(text)


@pytest.mark.parametrize("text", ["ĐÃ\xa0GIAO HÀNG", "“XÃ” HỘI", "XÃ–PHƯỜNG", "ĐÃ ĐẾN «giá»…", "Nestlé® café™"])
def test_clean_text_that_looks_like_mojibake_is_left_alone(text):
    assert mend(text) == text


def test_a_pile_of_combining_marks_is_cut_short():
    assert len(terms("a" + "\u0301\u0323" * 200_000)[0]) < 40


def test_cells_that_are_not_text():
    assert terms([None, "lãi suất", float("nan")]) == [[], ["lãi suất"], []]
    for wrong in (None, b"bytes"):
        with pytest.raises(docclust.UsageError):
            terms(wrong)


@pytest.mark.parametrize("change", [str.upper, str.lower, str.title, lambda text: unicodedata.normalize("NFD", text)])
def test_terms_do_not_depend_on_case_or_composition(change):
    texts = articles("vi") + articles("en")
    assert terms([change(text) for text in texts]) == terms(texts)


@pytest.mark.filterwarnings("ignore")
def test_words_are_pyvis():
    from pyvi import ViTokenizer

    def joins(text):
        return [place > 0 for word in text.split() for place, part in enumerate(word.split("_")) if part[0].isalpha()]

    texts = articles("vi")
    pairs = [
        pair
        for text, ours in zip(texts, docclust.tokenize(texts), strict=True)
        for pair in zip(joins(ours), joins(ViTokenizer.tokenize(text)), strict=True)
    ]
    assert sum(ours == theirs for ours, theirs in pairs) / len(pairs) > 0.99


def test_stems_are_nltks():
    from nltk.stem.snowball import EnglishStemmer

    words = {word for text in terms(articles("en")) for word in text} | {"skies", "dying", "news", "bank's", "succeed"}
    assert {word: stem(word) for word in words} == {word: EnglishStemmer().stem(word) for word in words}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Manchester United thắng Real Madrid", Language.VI),
        ("toi chua nhan duoc hang", Language.VI),
        ("The minister met Nguyễn Văn Bình in Hà Nội on Monday and signed the deal.", Language.EN),
        ("hàng đẹppp lắmmm nhaaa ưnggg", Language.VI),
        ("quáaaa", Language.VI),
        ("Đắk Lắk", Language.VI),
        ("dịchvụ quátệ", Language.VI),
        ("ship nhanh", Language.VI),
        ("combo thieu pepsi", Language.VI),
        ("café", Language.EN),
        ("crème brûlée", Language.EN),
        ("Nestlé, L'Oréal, Hermès shares fall", Language.EN),
        ("Los Angeles, Las Vegas, El Paso flights", Language.EN),
        ("π, λ, δ values", Language.EN),
        ("Très bon produit, livraison très rapide, qualité élevée", Language.OTHER),
        ("Los Angeles beat Las Vegas in the final", Language.EN),
        ("Le gouvernement a annoncé une baisse des impôts pour les entreprises", Language.OTHER),
        ("Die Regierung will die Steuern für Unternehmen nicht mit einer Reform senken", Language.OTHER),
        ("Pemerintah akan menurunkan pajak untuk perusahaan yang kecil dalam tahun ini", Language.OTHER),
        ("Правительство снизит налоги", Language.OTHER),
        ("今天天气很好", Language.OTHER),
    ],
)
def test_language(text, language):
    assert Tokenizer()([text]).documents["language"][0] == language


@pytest.mark.parametrize("text", ["I love phở and bánh mì", "bánh mì sandwich recipe", "visit Đà Nẵng and Hội An"])
def test_english_with_vietnamese_words_is_not_surely_vietnamese(text):
    facts = Tokenizer()([text]).documents[0]
    assert facts["language"] == Language.EN or not facts["sure"]


def test_a_forced_language_is_obeyed():
    assert terms("the can", language="vi") == ["the", "can"]
    assert terms("the can", language="en") == []


def test_own_stop_words_and_phrases():
    options = {"stop_words": ["Ngân hàng", "battery"], "phrases": ["giảm giá sốc", "Machine Learning"]}
    assert terms("ngân hàng giảm giá sốc", **options) == ["giảm giá sốc"]
    assert terms("ngan hang giam gia soc", **options) == ["giam gia soc"]
    assert terms("machine learning for the batteries", **options) == ["machine learning"]


@given(st.lists(st.text() | st.text("aăđ hộiCwW.:/@_+#'1,\n\u200b\u0323Ã©", max_size=40), max_size=5))
def test_any_text_is_read_the_same_alone_and_in_company(texts):
    assert terms(texts) == [terms(text) for text in texts]
    assert docclust.tokenize(texts) == [docclust.tokenize(text) for text in texts]
    assert all(term.strip() and "_" not in term for found in terms(texts) for term in found)


def test_the_command_prints_a_line_for_each_line(run, tmp_path):
    path = tmp_path / "lines.txt"
    path.write_bytes("Ngân hàng giảm lãi suất.\r\n\r\nthe batteries\r\n".encode("utf-16"))
    assert run("tokenize", path).stdout == "Ngân_hàng giảm lãi_suất .\n\nthe batteries\n"
    assert [json.loads(line) for line in run("tokenize", path, "--terms").stdout.splitlines()] == [
        BANK,
        [],
        ["batteries"],
    ]


def test_a_nul_inside_a_word_shifts_no_other_spelling():
    assert docclust.tokenize("lãi\0suất ngân hàng", terms=True) == ["lãi suất", "ngân hàng"]
