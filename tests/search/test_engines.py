import csv
import io
import json

import pytest

from docclust import InputError, UsageError
from docclust.read import ReadOptions
from docclust.search import group, parse_results

ROWS = [
    ("Cà phê Java", "Hạt rang, xay & pha phin", "https://a.example/1"),
    ("Trình biên dịch Java", "Sửa lỗi khi biên dịch mã", "https://b.example/2"),
]


def named(*names):
    return [dict(zip(names, row, strict=True)) for row in ROWS]


USUAL = named("title", "snippet", "url")
RESPONSES = {
    "list": (USUAL, None),
    "own output": ({"query": "java", "clusters": [], "unassigned": [0, 1], "results": USUAL}, "java"),
    "searxng": ({"query": "java", "results": named("title", "content", "url"), "answers": []}, "java"),
    "elasticsearch": ({"hits": {"hits": [{"_source": row} for row in named("Tiêu đề", "noi_dung", "link")]}}, None),
    "elasticsearch highlights": (
        {
            "hits": {
                "hits": [
                    {"_source": {"title": a, "url": c}, "highlight": {"body": [f"<em>{b}</em>"]}} for a, b, c in ROWS
                ]
            }
        },
        None,
    ),
    "solr": (
        {
            "responseHeader": {"params": {"q": "{!lucene}title_t:java^2"}},
            "response": {"docs": [{"title_t": [a], "body_txt": [b], "url_s": [c], "_version_": 1} for a, b, c in ROWS]},
        },
        "java",
    ),
    "solr highlights": (
        {
            "responseHeader": {"params": {"q": "*:*"}},
            "response": {"docs": [{"id": a, "name": a, "url": c} for a, _, c in ROWS]},
            "highlighting": {a: {"text": [b]} for a, b, _ in ROWS},
        },
        None,
    ),
    "brave": (
        {
            "query": {"original": "java"},
            "web": {
                "results": [
                    {"profile": {"url": "x", "name": "y"}} | row for row in named("title", "description", "url")
                ]
            },
        },
        "java",
    ),
    "google": (
        {
            "queries": {"request": [{"searchTerms": "java"}]},
            "items": [{"htmlTitle": "x", "displayLink": "y"} | row for row in named("title", "snippet", "link")],
        },
        "java",
    ),
}


def texts(results):
    return [hit[1:] for hit in results.hits]


@pytest.mark.parametrize("engine", RESPONSES)
def test_responses(engine, tmp_path):
    response, query = RESPONSES[engine]
    path = tmp_path / "saved.json"
    path.write_text(json.dumps(response, indent=1), encoding="utf-16")
    for results in (parse_results(json.dumps(response).encode()), group(response), group(path), group(str(path))):
        assert (texts(results), results.query) == (ROWS, query)


def test_json_lines():
    lines = [json.dumps(row).encode() for row in USUAL]
    assert texts(parse_results(b"\r\n\r\n".join(lines))) == ROWS
    assert texts(parse_results(lines[0])) == ROWS[:1]


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_tables(delimiter, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["[export]"], ["Title", "Snippet", "URL"], *ROWS])
    assert texts(parse_results(text.getvalue().encode(encoding), "results.csv")) == ROWS
    assert texts(parse_results(text.getvalue().partition("\n")[2].encode(encoding))) == ROWS


def test_carrot2_xml():
    documents = "".join(
        f'<document id="d{at}"><title>{a}</title><snippet><![CDATA[{b}]]></snippet><url>{c}</url></document>'
        for at, (a, b, c) in enumerate(ROWS)
    )
    results = parse_results(
        f'<?xml version="1.0"?><searchresult><query>java</query>{documents}</searchresult>'.encode()
    )
    assert (texts(results), results.query, results.hits[1].id) == (ROWS, "java", "d1")


def test_xml_reads_no_file(tmp_path):
    (tmp_path / "private.txt").write_text("hidden")
    head = f'<!DOCTYPE searchresult [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    results = parse_results(f"{head}<searchresult><document><title>a&x;b</title></document></searchresult>".encode())
    assert results.hits[0].title == "ab"


def test_fields_of_any_name():
    rows = [{"sku": f"A-{at}", "meta": {"blurb": f"{b} {a}"}, "note": "xem thêm"} for at, (a, b, _) in enumerate(ROWS)]
    data = json.dumps(rows).encode()
    assert parse_results(data).hits[0].snippet == rows[0]["meta"]["blurb"]
    assert parse_results(data, options=ReadOptions(text_fields=("note",))).hits[0].snippet == "xem thêm"


@pytest.mark.parametrize(
    "response",
    [[], {"results": []}, {"hits": {"hits": []}}, {"query": {"original": "x"}}, {"queries": {"request": [{}]}}],
)
def test_no_hits(response):
    assert group(response).hits == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'\n[{"title": "a"},', "line 2 is not valid JSON"),
        (b'{"title": "a"}\n{"title": \n', "line 2 is not valid JSON"),
        (b"[" * 100_000, "nested"),
        (b"[1, 2]", "result 1"),
        (b'{"a": {"b": 1}}', "no list of results"),
        (b'{"took": "3 ms", "matches": [{"title": "a"}]}', "no list of results"),
        (b'{"error": {"code": 403, "message": "quota exceeded"}}', "quota exceeded"),
        (b"<searchresult><document>", "not valid XML"),
        (b"<html></html>", "Carrot2"),
        (b"%PDF-1.4", "give results as"),
    ],
)
def test_bad_input_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        parse_results(data)


def test_wrong_arguments(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        group(tmp_path / "missing.json")
    with pytest.raises(UsageError):
        group(7)
