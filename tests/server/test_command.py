import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("at_work", [False, True])
def test_it_serves_loopback_and_leaves_nothing_behind(corpus, tmp_path, at_work):
    command = [sys.executable, "-m", "docclust", "serve", "--port", "0", "--in", corpus, "--max-documents", "2"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment, process_group=0) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            with httpx.Client(base_url=address, trust_env=False) as client:
                assert client.get("/api/search?q=football").json()["results"]
                assert client.post("/api/group", json=["a"] * 3).status_code == 413
                job = client.post("/api/jobs").headers["location"]
                client.put(f"{job}/files/a.txt", content=b"a")
                assert list(tmp_path.glob("*/*"))
                workers = psutil.Process(server.pid).children()
                if at_work:
                    assert client.post(f"{job}/run").status_code == 202
        finally:
            (os.killpg if at_work else os.kill)(server.pid, signal.SIGINT)  # a terminal's reaches the worker too
        assert server.stderr.read().strip() == ""
    assert not list(tmp_path.iterdir())
    assert [worker.is_running() for worker in workers] == [False]


def test_a_port_in_use(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "--port" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--in", "a", "--searxng", "b"], 2, "not both"),
        (["--searxng", "nonsense"], 2, "SearXNG address"),
        (["--allow-host", "*"], 2, "one whole name"),
        (["--in", "no-such-folder"], 1, "does not exist"),
    ],
)
def test_a_wrong_call(run, arguments, code, cause):
    done = run("serve", "--port", 0, *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (code, 1) and cause in done.stderr
