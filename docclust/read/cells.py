"""What a table's cells hold, and what its headers mean, in English and Vietnamese."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple


class Broken(NamedTuple):
    """A row that cannot be read as the others are."""

    problem: str
    cells: Mapping[str, Any] | None = None


Record = Mapping[str, Any] | Broken


def _phrases(listing: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in listing.split(","))


# Headers are compared without accents or capitals.
TITLES = _phrases("title, headline, heading, subject, tieu de, tua de, tieude, ten bai, ten bai viet, trich yeu")
BODIES = _phrases(
    "text, texts, content, contents, body, article, document, description, summary, abstract, snippet, message, "
    "comment, comments, review, reviews, feedback, complaint, question, answer, sentence, tweet, post, transcript, "
    "noi dung, noidung, van ban, bai viet, bai bao, mo ta, tom tat, sapo, binh luan, nhan xet, phan hoi, phan anh, "
    "y kien, gop y, danh gia, khieu nai, cau hoi, tra loi, tin nhan"
)
IDS = _phrases("id, doc id, document id")
URLS = _phrases("url, link, href, source url, duong dan, lien ket")
NEVER_TEXT = _phrases(
    "id, code, name, author, user, username, by, category, categories, label, class, type, topic, tag, tags, section, "
    "status, date, time, timestamp, phone, mobile, email, address, url, link, path, file, filename, language, rating, "
    "score, count, stt, ma, ten, nguoi, tac gia, loai, danh muc, chuyen muc, chu de, nhom, linh vuc, trang thai, "
    "ngay, thoi gian, dau thoi gian, dien thoai, sdt, dia chi, duong dan, diem, phong ban, don vi"
)
KNOWN = TITLES | BODIES | IDS | URLS | NEVER_TEXT | {"ho ten", "ho va ten", "so dien thoai"}

_NUMBER = re.compile(r"[-+(]?\d[\d\s.,:/()%+eET-]*")  # dates and phone numbers too


def folded(header: str) -> str:
    """`Nội_dung ` and `noiDung` both give `noi dung`."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", header[:200]).lower().replace("đ", "d")
    bare = "".join(letter for letter in unicodedata.normalize("NFD", spaced) if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", bare))


def mentions(header: str, phrases: frozenset[str]) -> bool:
    words = f" {folded(header)} "
    return any(f" {phrase} " in words for phrase in phrases)


def is_blank(cell: Any) -> bool:
    return not cell or cell.isspace() if isinstance(cell, str) else cell is None or cell != cell


def is_numeric(cell: Any) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip())) if isinstance(cell, str) else cell is not None


def as_name(cell: Any) -> str:
    """A cell as an id, label or header: 7.0 gives `7`."""
    if isinstance(cell, str):
        return cell.strip()
    return "" if is_blank(cell) else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def as_text(cell: Any) -> str:
    """Numbers, dates and missing values are no text; a list of paragraphs is."""
    if isinstance(cell, list):
        return "\n".join(piece for piece in cell if isinstance(piece, str))
    return cell if isinstance(cell, str) else ""
