"""A real uvicorn on loopback."""

import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from docclust.read import plan
from docclust.search import Index
from docclust.server.app import create_app
from docclust.server.limits import Limits
from docclust.server.listening import Server, address_of, reserve


class Client(httpx.Client):
    def upload(self, files):
        job = self.post("/api/jobs").headers["location"]
        for name, content in files.items():
            assert self.put(f"{job}/files/{name}", content=content).status_code == 204
        return job

    def run(self, job, **choices):
        assert self.post(f"{job}/run", json=choices).status_code == 202
        while (state := self.get(job).json())["state"] in ("queued", "running"):
            time.sleep(0.02)
        return state


@contextmanager
def serving(finder=None, names=(), **limits):
    listener, ready = reserve("127.0.0.1", 0), threading.Event()
    address = address_of(listener)
    server = Server(create_app(Limits(**limits), finder, names), ready.set)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        assert ready.wait(60)
        with Client(base_url=address, timeout=60, trust_env=False, verify=False) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def client(corpus):
    """Of a server that searches the sample corpus."""
    with plan([corpus]) as planned:
        index = Index(planned).prepare()
    with serving(index, ["topics.example"]) as client:
        yield client


@pytest.fixture
def serve():
    """Start a server of the test's own, with other limits or another finder."""
    with ExitStack() as servers:
        yield lambda *arguments, **limits: servers.enter_context(serving(*arguments, **limits))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder that jobs are kept in."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 30
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return value

    return eventually


@pytest.fixture
def java():
    return ["java coffee beans", "java coffee roast", "java compiler error", "java compiler flags"]


@pytest.fixture
def workbook(tmp_path, set_a, java):
    import xlsxwriter

    path = tmp_path / "Ý kiến.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for name, header, texts in (("Java", "Comment", java), ("Tháng 3", "Nội dung", set_a)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Mã", header, "<b>Ghi chú</b>"])
            for row, text in enumerate(texts, 1):
                sheet.write_row(row, 0, [row, text, "ok"])
        book.add_worksheet("Empty")
    return path
