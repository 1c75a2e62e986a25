import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

MATRICES = {
    "matrixBuilder": {"boostFields": ["title"], "maxWordDf": 1, "termWeighting": {"@type": "TfTermWeighting"}},
    "matrixReducer": {
        "factorizationFactory": {"@type": "KMeansMatrixFactorizationFactory", "factorizationQuality": "LOW"}
    },
}
TUNED = {
    "Lingo": {
        **MATRICES,
        "scoreWeight": 0.5,
        "clusterBuilder": {"phraseLabelBoost": 2, "labelAssigner": {"@type": "SimpleLabelAssigner"}},
        "preprocessing": {
            "phraseDfThreshold": 2,
            "documentAssigner": {"exactPhraseAssignment": True},
            "labelFilters": {"minLengthLabelFilter": {"enabled": True, "minLength": 3}, "genitiveLabelFilter": None},
        },
    },
    "STC": {"maxPhraseOverlap": 0.5, "mergeStemEquivalentBaseClusters": False, "preprocessing": {"wordDfThreshold": 2}},
    "Bisecting K-Means": {**MATRICES, "labelCount": 1, "useDimensionalityReduction": False, "dictionaries": {}},
}


def post(client, titles, algorithm="Lingo", language="English", **parameters):
    documents = [{"title": title} for title in titles]
    body = {"language": language, "algorithm": algorithm, "parameters": parameters, "documents": documents}
    return client.post("/service/cluster", json=body)


def members(response):
    assert response.status_code == 200, response.text
    return sorted(cluster["documents"] for cluster in response.json()["clusters"])


def labels(response):
    return " | ".join(label for cluster in response.json()["clusters"] for label in cluster["labels"])


@pytest.fixture(scope="module")
def openings(corpus):
    return [path.read_text(encoding="utf-8")[:400] for path in sorted(corpus.glob("*/*.txt"))]


def test_list(client):
    listing = client.get("/service/list").json()
    assert listing["algorithms"] == {name: ["English", "Vietnamese"] for name in TUNED}
    assert list(listing["templates"]) == ["frontend-default", "lingo", "stc", "bkmeans"]
    assert listing["templates"]["stc"] == {"language": "English", "algorithm": "STC"}


@pytest.mark.parametrize("algorithm", TUNED)
def test_a_tuned_client_keeps_working(client, java, algorithm):
    response = post(client, java, algorithm, queryHint="java", **TUNED[algorithm])
    assert members(response) == [[0, 1], [2, 3]]
    assert response.headers["content-type"] == "application/json; charset=UTF-8"
    assert list(response.json()) == ["clusters"]
    for cluster in response.json()["clusters"]:
        assert list(cluster) == ["labels", "documents", "clusters", "score"]
        assert (cluster["score"] is None) == (algorithm == "Bisecting K-Means")
        assert cluster["labels"] != ["java"]


@pytest.mark.parametrize("language", ["English", "Vietnamese"])
def test_vietnamese_is_segmented_under_either_name(client, set_a, language):
    response = post(client, [*set_a, "hoa lan nở"], language=language)
    assert members(response) == [[0, 1, 2], [3, 4, 5]]
    assert "lãi suất" in labels(response) or "ngân hàng" in labels(response)


def test_templates_flags_comments_and_any_content_type(client):
    body = """{ // a comment, and an address that only looks like one
      "documents": [{"a": "https://example.com/*", "b": ["<b>coffee</b>", "beans"]}, {"z": "coffee beans"}, /* two */
                    {"tags": [], "title": "compiler flags \\ud83d"}, {"title": "compiler flags"}, {}]}"""
    address = "/service/cluster?template=frontend-default&serviceInfo&indent=YES"
    response = client.post(address, content=body, headers={"content-type": "text/json"})
    assert members(response) == [[0, 1], [2, 3]]
    assert response.text.startswith("{\n")
    assert {key: type(value) for key, value in response.json()["serviceInfo"].items()} == {
        "clusteringTimeMillis": int,
        "requestHandlingTimeMillis": int,
    }
    assert client.post("/service/cluster?template=stc&serviceInfo=no", json={}).text == '{"clusters":[]}'


def test_the_body_overrides_the_template(client):
    body = {"algorithm": "STC", "parameters": {"maxClusters": 3}}
    assert client.post("/service/cluster?template=lingo", json=body).status_code == 200


@pytest.mark.parametrize("algorithm", TUNED)
@pytest.mark.parametrize("titles", [[], ["coffee"], ["", "the of and", "!!!"]])
def test_too_little_to_group(client, algorithm, titles):
    assert members(post(client, titles, algorithm)) == []


def test_counts(client, openings, java):
    assert len(members(post(client, openings))) > 3
    assert len(members(post(client, openings, desiredClusterCount=3))) in (2, 3)
    assert len(members(post(client, openings, "STC", maxClusters=1))) == 1
    assert len(members(post(client, openings, "STC", maxClusters=1.0, preprocessing={"wordDfThreshold": 2.0}))) == 1
    assert len(members(post(client, openings, "Bisecting K-Means", clusterCount=4))) == 4
    assert members(post(client, java, "Bisecting K-Means", queryHint="java", clusterCount=999)) == [[0, 1], [2, 3]]
    assert members(post(client, [""] * 9, "Bisecting K-Means", clusterCount=2)) == []


def test_the_smallest_group(client, set_a):
    assert members(post(client, set_a[:5], preprocessing={"documentAssigner": {"minClusterSize": 3}})) == [[0, 1, 2]]


def test_exclusions(client, java):
    words = {"wordFilters": [{"exact": ["coffee"]}]}
    assert members(post(client, java, queryHint="java", dictionaries=words)) == [[2, 3]]
    assert "coffee" in labels(post(client, java, queryHint="java"))
    response = post(client, java, queryHint="java", dictionaries={"labelFilters": [{"glob": ["* Coffee *"]}]})
    assert "coffee" not in labels(response) and "compiler" in labels(response)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "empty"),
        (b'{"documents": [\n{"title": }]}', "line 2"),
        (b"\xff\x00\x01", "not valid JSON"),
        pytest.param(b"[" * 100_000, "nested", id="deep"),
        pytest.param(b'{"a": "' + b'\\"/*' * 100_000, "not valid JSON", id="unclosed"),
        ([], "should be an object"),
        ({"query": "java"}, "query: unknown key"),
        (dict.fromkeys(["language", "algorithm", "parameters", "documents", "last"]), "last: unknown key"),
        ({"language": "German"}, "English or Vietnamese"),
        ({"language": "english"}, "English or Vietnamese"),
        ({"algorithm": "Lingo3G"}, "Lingo or STC"),
        ({"documents": ["java"]}, "documents.0"),
        ({"documents": [{"id": 7}]}, "documents.0.id"),
        ({"documents": [{"tags": ["a", None]}]}, "documents.0.tags"),
        ({"parameters": {"desiredClusterCount": "10"}}, "parameters.desiredClusterCount"),
        ({"parameters": {"desiredClusterCount": 2.5}}, "parameters.desiredClusterCount"),
        ({"parameters": {"desiredClusterCount": 1}}, "greater than or equal to 2"),
        ({"parameters": {"maxClusters": 5}}, "parameters.maxClusters: unknown key"),
        ({"parameters": {"preprocessing": {"typo": 5}}}, "parameters.preprocessing.typo: unknown key"),
        ({"parameters": {"dictionaries": {"wordFilters": [{"regexp": ["("]}]}}}, "regular expression '('"),
    ],
)
def test_a_bad_request_names_its_cause(client, body, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = client.post("/service/cluster?template=lingo", content=content)
    assert (response.status_code, response.json()["type"]) == (400, "BAD_REQUEST")
    assert cause in response.json()["message"]


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("?template=no", {}, "template"),
        ("", {"language": "English"}, "algorithm"),
        ("", {"algorithm": "STC"}, "language"),
    ],
)
def test_what_is_missing(client, query, body, cause):
    response = client.post(f"/service/cluster{query}", json=body)
    assert response.status_code == 400 and cause in response.json()["message"]


KEYS = st.sampled_from(["documents", "parameters", "queryHint", "title", "results", "hits", "k", "_source", "query"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(VALUES)
def test_no_json_breaks_the_server(client, value):
    for address in ("/service/cluster?template=lingo", "/api/group"):
        assert client.post(address, content=json.dumps(value)).status_code in (200, 400)


def test_long_replies_are_gzipped(client, openings):
    assert post(client, openings * 10).headers["content-encoding"] == "gzip"


def test_many_clients_get_the_answers_that_one_would(client, openings):
    def answer(number):
        return post(client, openings[number % 8 :]).content

    alone = list(map(answer, range(8)))
    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(answer, range(96))) == alone * 12
