import pytest

from docclust.server.guard import Guard

PRIVATE = [("GET", "/api/search?q=bank"), ("GET", "/api/info"), ("POST", "/api/jobs"), ("POST", "/api/group")]
ELSEWHERE = "https://other.example"


def test_only_the_carrot2_routes_allow_other_origins(client):
    asking = {
        "origin": ELSEWHERE,
        "access-control-request-method": "POST",
        "access-control-request-headers": "content-type",
    }
    for response in (
        client.options("/service/cluster", headers=asking),
        client.get("/service/list", headers={"origin": ELSEWHERE}),
        client.post("/service/cluster", headers={"origin": ELSEWHERE}, content="{"),
    ):
        assert response.headers["access-control-allow-origin"] == "*"
    for path in ("/", "/health", "/openapi.json", *(path for _, path in PRIVATE)):
        for response in (client.options(path, headers=asking), client.get(path, headers={"origin": ELSEWHERE})):
            assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": ELSEWHERE},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": ELSEWHERE, "sec-fetch-site": "none"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": "other.example"},
        {"host": "other.example:8080", "origin": "http://other.example:8080", "sec-fetch-site": "same-origin"},
        {"host": "other.example", "x-forwarded-host": "localhost"},
        {"host": "localhost.other.example"},
        {"host": "127.0.0.1.other.example"},
        {"host": "other.example@localhost"},
        {"host": "192.0.2.1"},
        {"host": "["},
        {"host": ""},
    ],
)
def test_other_sites_are_refused(client, headers):
    for method, path in PRIVATE:
        assert client.request(method, path, headers=headers).status_code == 403


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "[::1]:8080", "127.0.0.1", "topics.example"])
def test_its_own_names(client, host):
    assert client.get("/api/info", headers={"host": host, "origin": f"http://{host}"}).status_code == 200


def test_behind_a_proxy_that_rewrites_the_host(client):
    assert client.get("/api/info", headers={"origin": "https://topics.example"}).status_code == 200


def test_on_a_network_it_goes_by_any_address_but_not_by_any_name():
    guard = Guard(None, [])
    assert guard._goes_by("192.0.2.1", "198.51.100.7")
    assert not guard._goes_by("other.example", "198.51.100.7")


def test_stateless_routes_answer_to_any_name(client):
    for path in ("/health", "/service/list"):
        assert client.get(path, headers={"host": "carrot2:8080"}).status_code == 200


def test_a_link_may_lead_to_the_page_but_not_frame_it(client):
    response = client.get("/", headers={"sec-fetch-site": "cross-site"})
    assert response.status_code == 200
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize("path", ["/static/%2e%2e%2fapp.py", "/static/%2e%2e", "/service/%2e%2e/api/info"])
def test_no_way_round_by_dots(client, path):
    assert client.get(path).status_code == 404
