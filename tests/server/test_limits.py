from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from threading import Event

import pytest

from docclust.server import carrot2

CLUSTER = "/service/cluster?template=lingo"


def announce(client, method, path, length):
    """Send a request's head, and none of its body."""
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=30)
    connection.putrequest(method, path)
    connection.putheader("Content-Length", length)
    connection.putheader("Expect", "100-continue")
    connection.endheaders()
    return closing(connection)


@pytest.mark.parametrize("path", [CLUSTER, "/api/group"])
def test_a_long_body_is_refused_unread(client, path):
    with announce(client, "POST", path, 17 << 20) as connection:
        response = connection.getresponse()
        assert response.status == 413 and b"16 MB" in response.read()


def test_a_body_of_unknown_length_and_too_many_documents(serve):
    client = serve(body_bytes=1000, documents=3)
    assert client.post(CLUSTER, content=iter([b" " * 600] * 2)).status_code == 413
    assert client.post(CLUSTER, json={"documents": [{}] * 3}).status_code == 200
    assert client.post(CLUSTER, json={"documents": [{}] * 4}).status_code == 413
    for body in (["a"] * 4, {"results": ["a"] * 4}, {"hits": {"hits": [{}] * 4}}):
        assert "limit of 3" in client.post("/api/group", json=body).json()["message"]


def test_too_many_fields(client):
    assert client.post("/api/group", json=[{"meta": {str(number): "a"}} for number in range(501)]).status_code == 413


@pytest.mark.parametrize("path", [CLUSTER, "/api/group"])
def test_a_flood_of_objects_is_refused_unparsed(client, path):
    response = client.post(path, content=b'{"other": [' + b"{},[]," * 600_000)
    assert response.status_code == 413 and "brackets" in response.text


def test_a_full_server_says_so_and_recovers(serve, eventually):
    client = serve(requests=1)
    with announce(client, "POST", CLUSTER, 10) as connection:
        assert b"100 Continue" in connection.sock.recv(100)  # it has the only place
        refused = client.post(CLUSTER, json={})
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert client.get("/health").json()["status"] == "ok"
    eventually(lambda: client.post(CLUSTER, json={}).status_code == 200)


def test_a_silent_client_loses_its_place(serve):
    client = serve(requests=1, silence_seconds=0.05)
    with announce(client, "POST", CLUSTER, 10) as connection:
        assert connection.getresponse().status == 408
    assert client.post(CLUSTER, json={}).status_code == 200


@pytest.mark.parametrize(
    "slow",
    [
        {"documents": [{"title": "a " * 200_000}]},
        {"parameters": {"dictionaries": {"wordFilters": [{"regexp": ["a"]}]}}},
    ],
    ids=["large", "patterned"],
)
def test_small_requests_do_not_wait_behind_slow_ones(client, monkeypatch, slow):
    entered, released, group = Event(), Event(), carrot2.group

    def held(*arguments, **options):
        if not entered.is_set():
            entered.set()
            assert released.wait(30)
        return group(*arguments, **options)

    monkeypatch.setattr(carrot2, "group", held)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, CLUSTER, json=slow)
        assert entered.wait(30)
        assert client.post(CLUSTER, json={}).status_code == 200
        released.set()
        assert waiting.result().status_code == 200


def test_limits_on_uploads(serve, scratch):
    client = serve(upload_bytes=100, files=2, jobs=5)
    job = client.upload({"a.txt": b"a" * 60})
    with announce(client, "PUT", f"{job}/files/b.txt", 41) as connection:
        assert connection.getresponse().status == 413
    assert client.put(f"{job}/files/b.txt", content=iter([b"b" * 30] * 2)).status_code == 413
    assert client.put(f"{job}/files/a.txt", content=b"a").status_code == 204
    assert client.put(f"{job}/files/b.txt", content=b"b").status_code == 204
    assert client.put(f"{job}/files/c.txt", content=b"c").status_code == 413
    assert (client.get(job).json()["bytes"], len(list(scratch.glob("*/*")))) == (2, 2)
    for _ in range(3):
        client.upload({"a.txt": b"a" * 100})
    assert client.put(f"{client.upload({})}/files/a.txt", content=b"a" * 100).status_code == 503
    assert client.post("/api/jobs").status_code == 503
    client.delete(job)
    assert client.post("/api/jobs").status_code == 201


def test_an_upload_that_is_cut_off_leaves_nothing(client, scratch, eventually):
    job = client.upload({})
    with announce(client, "PUT", f"{job}/files/a.txt", 100) as connection:
        connection.send(b"half")
        eventually(lambda: client.get(job).json()["bytes"])
    eventually(lambda: not client.get(job).json()["bytes"])
    assert client.get(job).json()["files"] == 0 and not list(scratch.glob("*/*"))
