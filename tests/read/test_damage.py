import gzip
import random

import pytest

from tests.read import samples
from tests.read.samples import read, write

TEXT = "Ngân hàng giảm lãi suất\nNgười vay được lợi."
ROWS = [["id", "text"], ["1", TEXT], ["2", "giá vàng tăng"]]
SOUND = {
    "a.csv": lambda: samples.as_csv(ROWS).encode(),
    "a.csv.gz": lambda: gzip.compress(samples.as_csv(ROWS).encode(), mtime=0),
    "a.json": lambda: samples.as_json(ROWS).encode(),
    "a.jsonl": lambda: samples.as_jsonl(ROWS).encode("utf-16"),
    "a.xlsx": lambda: samples.as_xlsx(ROWS),
    "a.xls": lambda: samples.as_xls(ROWS),
    "a.ods": lambda: samples.as_ods(ROWS),
    "a.parquet": lambda: samples.as_parquet(ROWS),
    "a.zip": lambda: samples.as_zip({"ă.txt": TEXT, "t.csv": samples.as_csv(ROWS), "p.html": TEXT}),
    "a.warc": lambda: samples.warc_record("http://a.vn/", TEXT) * 2,
    "a.warc.gz": lambda: samples.warc_record("http://a.vn/", TEXT, packed=True) * 2,
    "a.pdf": lambda: samples.as_pdf(TEXT),
    "a.docx": lambda: samples.as_docx(TEXT),
    "a.mht": lambda: samples.as_mhtml(TEXT),
}


@pytest.mark.parametrize("name", SOUND)
def test_damage_never_stops_the_run(tmp_path, name):
    sound, chance = SOUND[name](), random.Random(0)
    write(tmp_path, {"z.txt": TEXT})
    for number in range(60):
        data = bytearray(sound[: chance.randrange(len(sound))] if number % 4 == 0 else sound)
        for _ in range(number % 4):
            data[chance.randrange(len(data))] = chance.randrange(256)
        write(tmp_path, {f"{number}{name}": bytes(data)})
    documents = read(tmp_path)
    assert documents[-1].text == TEXT
    assert all((document.id + document.text + document.title + document.problem).encode() for document in documents)
