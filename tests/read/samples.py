"""Writers of small files in each format, for the tests and the benchmarks."""

import csv
import gzip
import io
import json
import textwrap
import unicodedata
import zipfile
from html import escape

from docclust.read import ReadOptions, load, plan


def read(*sources, **options):
    with plan(sources, ReadOptions(**options)) as planned:
        return [document for part in planned.parts for document in load(part)]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def cp1258(text):
    """Windows-1258 has the vowels whole, and most tones as marks of their own."""

    def split(letter):
        marks = unicodedata.normalize("NFD", letter)
        tones = "".join(mark for mark in marks if mark in "\u0300\u0301\u0303\u0309\u0323")
        return unicodedata.normalize("NFC", "".join(mark for mark in marks if mark not in tones)) + tones

    return b"".join(letter.encode("cp1258", "ignore") or split(letter).encode("cp1258") for letter in text)


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_json(rows):
    return json.dumps(as_objects(rows), ensure_ascii=False, indent=1)


def as_jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in as_objects(rows))


def as_xlsx(rows, author="", **more_sheets):
    import xlsxwriter

    with xlsxwriter.Workbook(data := io.BytesIO(), {"strings_to_formulas": False, "in_memory": True}) as workbook:
        workbook.set_properties({"author": author})
        for name, sheet_rows in {"Sheet1": rows, **more_sheets}.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(sheet_rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def as_xls(rows):
    import xlwt

    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Sheet1")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    workbook.save(data := io.BytesIO())
    return data.getvalue()


def as_ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(cell.format(escape(c)) for c in row)}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Sheet1">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return as_zip({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def as_parquet(rows):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(as_objects(rows)), data := io.BytesIO())
    return data.getvalue()


def as_zip(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def as_page(text, title=""):
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
    return f"<title>{title}</title><nav>Trang chủ</nav><div>{paragraphs}</div><footer>Liên hệ quảng cáo</footer>"


def as_mhtml(text, url="https://example.org/"):
    from email.message import EmailMessage

    message = EmailMessage()
    message["Snapshot-Content-Location"] = url
    message.set_content(as_page(text), subtype="html", cte="quoted-printable")
    message.add_related("<p>an advertisement in a frame</p>", subtype="html")
    return message.as_bytes()


def as_docx(text, title="", table=()):
    import docx

    document = docx.Document()
    document.core_properties.title = title
    document.sections[0].header.paragraphs[0].text = "page header"
    for line in text.splitlines():
        document.add_paragraph(line)
    if table:
        for cell, content in zip(document.add_table(1, len(table)).rows[0].cells, table, strict=True):
            cell.text = content
    document.save(data := io.BytesIO())
    return data.getvalue()


def as_pdf(text, title="", trailer="", drawing=""):
    """Letters are given codes of one byte, with a map back to Unicode, as PDF writers do."""
    letters = sorted(set(text) - set(map(chr, range(127))))[:128]
    codes = {chr(code): code for code in range(32, 127)} | {letter: 128 + at for at, letter in enumerate(letters)}
    pairs = "".join(f"1 beginbfchar <{code:02x}> <{ord(letter):04x}> endbfchar\n" for letter, code in codes.items())
    lines = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, 90)]
    pages = [lines[start : start + 50] for start in range(0, len(lines) or 1, 50)]

    def stream(content):
        return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"

    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{6 + 2 * at} 0 R' for at in range(len(pages)))}]>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/Courier/FirstChar 0/Widths[{'600 ' * 256}]/ToUnicode 4 0 R>>",
        stream(f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n{pairs}endcmap"),
        f"<</Title <feff{title.encode('utf-16-be').hex()}>>>",
    ]
    for page in pages:
        shown = "".join(f"<{bytes(codes.get(letter, 32) for letter in line).hex()}> ' " for line in page)
        resources = "/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(stream(f"BT /F 9 Tf 14 TL 40 800 Td {shown}ET {drawing}"))
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    ending = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 5 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + ending).encode()


def warc_record(url, body, media_type="text/html", status=200, packed=False):
    """With no status it is a WET record."""
    kind, holds, block = "conversion", "text/plain", body.encode()
    if status:
        kind, holds = "response", "application/http; msgtype=response"
        block = f"HTTP/1.1 {status} X\r\nContent-Type: {media_type}\r\n\r\n".encode() + block
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {holds}\r\n"
    record = f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"
    return gzip.compress(record) if packed else record
