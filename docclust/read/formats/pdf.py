"""The text layer of a PDF."""

import threading
from contextlib import closing

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from docclust.read.content import Content, with_property_title
from docclust.read.decoding import encodable
from docclust.read.limits import TEXT_BYTES, Unreadable, too_large
from docclust.read.options import ReadOptions

_PDFIUM = threading.Lock()  # it is not thread-safe, so everything is also closed before the lock is let go


def parse(data: bytes, options: ReadOptions) -> Content:
    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as pdf:
                text, title = _text(pdf), pdf.get_metadata_value("Title")
        except pypdfium2.PdfiumError as error:
            if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
                raise Unreadable("an encrypted PDF; save a copy without the password") from error
            raise Unreadable("a corrupt or cut-off PDF") from error
    # PDFium marks with U+FFFE a hyphen at which a word was broken.
    return with_property_title(encodable(text.replace("\ufffe", "").replace("\r\n", "\n").strip()), title)


def _text(pdf: pypdfium2.PdfDocument) -> str:
    texts, size, pictured = [], 0, False
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            texts.append(layer.get_text_range().strip())
            size += len(texts[-1])
            pictured = pictured or (not size and any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE])))
        if size > TEXT_BYTES:
            raise too_large(TEXT_BYTES, "holds more text than")
    if pictured and not size:
        raise Unreadable("a scanned PDF with no text layer; run OCR on it first")
    return "\n".join(texts)
