import csv
import io
import json

import pytest

from docclust import InputError, UsageError
from docclust.notices import collecting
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
    "source",
    [
        lambda a, b, c: {"title": a, "content": None, "description": "", "summary": b, "url": c},
        lambda a, b, c: {"title": None, "name": a, "body": b, "url": None, "link": c},
        lambda a, b, c: {"title": a, "body": b, "image_url": "https://c.example/i.png", "article_url": c},
        lambda a, b, c: {"name": a, "body": b, "author": {"job_title": "Editor", "url": "/me"}, "permalink": c},
        lambda a, b, c: {"name": a, "subject_id": "4", "body": b, "url": {"domain": "a.example", "full": c}},
        lambda a, b, c: {"title": a, "overview": b, "_formatted": {"title": a, "overview": b}, "url": c},
        lambda a, b, c: {"title": a, "body": f"<style>p {{top: 0}}</style><table><td>{b}</table>", "url": c},
    ],
    ids=["empty text", "empty title", "an image", "an author", "ids and parts", "two alike", "a page of HTML"],
)
def test_an_indexs_own_fields(source):
    hits = [{"_id": f"d{at}", "_source": source(*row) | {"id": None}} for at, row in enumerate(ROWS)]
    results = group({"hits": {"hits": hits}})
    assert texts(results) == ROWS
    assert [hit.id for hit in results.hits] == ["d0", "d1"]


def test_stored_fields_and_highlights_fill_in():
    hits = [
        {"_source": {"title": a, "body": None}, "fields": {"url": [c]}, "highlight": {"body": [b]}} for a, b, c in ROWS
    ]
    assert texts(group({"hits": {"hits": hits}})) == ROWS


def test_a_clients_response_that_only_acts_as_a_mapping():
    body = RESPONSES["elasticsearch"][0]
    methods = {name: staticmethod(getattr(body, name)) for name in ("keys", "__getitem__", "__iter__")}
    assert texts(group(type("Response", (), methods)())) == ROWS


@pytest.mark.parametrize("engine", [name for name in RESPONSES if name != "list"])
def test_pages_are_joined(engine):
    page, query = RESPONSES[engine]
    for results in (group([page, page]), parse_results(2 * json.dumps(page, indent=1).encode())):
        assert (texts(results), results.query) == (2 * ROWS, query)
    with pytest.raises(InputError, match="quota"):
        group([page, {"error": {"message": "quota exceeded"}}])


def test_a_solr_query_without_its_syntax():
    asked = 'title:("xe điện"~2 || c++) && year:[2000 TO *] +pin^3'
    assert group({"responseHeader": {"params": {"q": asked}}, "response": {"docs": []}}).query == "xe điện c++ pin"


def test_no_hits_because_searxngs_engines_failed():
    with collecting() as notices:
        group({"query": "java", "results": [], "unresponsive_engines": [["google", "CAPTCHA"]]})
    assert "google: CAPTCHA" in notices[0]


@pytest.mark.parametrize("name", ["standard input", "titles.txt"])
def test_lines_without_a_header_lose_none(name):
    lines = ["java coffee beans", "java, the island", "java compiler error"]
    assert [hit.title for hit in parse_results("\r\n".join(lines).encode(), name).hits] == lines
    assert texts(parse_results(b"title,snippet\njava,coffee beans\n", name)) == [("java", "coffee beans", "")]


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
        (b'HTTP/1.1 200 OK\r\nServer: x\r\n\r\n{"results": []}', "above the JSON"),
        (b'// saved today\n[\n {"title": "a"}\n]', "above the JSON"),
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
