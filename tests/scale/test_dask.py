"""A real `dask scheduler` and real `dask worker` processes, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import trustme
from distributed import Client

import docclust
from docclust import InputError
from docclust.notices import watching
from docclust.read import plan
from docclust.scale import connecting, dask_store

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    processes, folder = [], tmp_path_factory.mktemp("dask")

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": str(folder)}))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def scheduler_address(start, folder, *options):
    found = folder / "scheduler.json"
    start("scheduler", "--port", 0, "--scheduler-file", found, *options)
    wait_until(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
    return json.loads(found.read_text())["address"]


@pytest.fixture(scope="module")
def address(start, tmp_path_factory):
    return scheduler_address(start, tmp_path_factory.mktemp("scheduler"))


@pytest.fixture(scope="module")
def workers(start, address):
    processes = [start("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=90)
    return processes


def same(one, other):
    return list(one.documents) == list(other.documents) and one.clusters == other.clusters


def test_a_scheduler_without_workers(address, set_a, monkeypatch):
    monkeypatch.setattr(dask_store, "_PATIENCE", 0.2)
    with pytest.raises(InputError, match="no workers"):
        docclust.cluster(set_a, 2, scheduler=address)


def test_a_cluster_gives_what_one_machine_gives(crawl, address, workers, monkeypatch):
    monkeypatch.setattr(dask_store, "_FEWEST_TASKS", 2)  # several parts to a task
    assert same(
        docclust.cluster(crawl[0], 3, depth=2, scheduler=address), docclust.cluster(crawl[0], 3, depth=2, memory=0)
    )


def test_a_worker_with_another_version(crawl, address, workers, monkeypatch):
    monkeypatch.setattr(dask_store, "__version__", "0.0.1")
    with pytest.raises(InputError, match=f"worker has docclust {docclust.__version__}, but this is 0.0.1"):
        docclust.cluster(crawl[0], 6, scheduler=address)


def test_a_worker_that_cannot_see_the_files(crawl, address, workers):
    planned = plan([crawl[0]])
    with watching(lambda *_: crawl[0].unlink(missing_ok=True)), pytest.raises(InputError, match="worker cannot see"):
        docclust.cluster(planned, 6, scheduler=address)


def test_a_killed_worker_costs_only_time(crawl, address, workers):
    with watching(lambda stage, done, total: (stage, done) == ("Cleaning", 5) and workers[0].kill()):
        result = docclust.cluster(crawl[0], 6, scheduler=address)
    assert workers[0].poll() is not None
    assert same(result, docclust.cluster(crawl[0], 6))


def test_tls_as_the_manual_sets_it_up(start, corpus, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "True")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", str(tmp_path / "ca.pem"))
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / f"{role}.pem")
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT", str(tmp_path / f"{role}.pem"))
    address = scheduler_address(start, tmp_path, "--protocol", "tls")
    start("worker", address, "--nthreads", 1, "--no-nanny")
    command = [sys.executable, "-m", "docclust", "cluster", corpus, "-k", "12", "--format", "json"]
    printed = subprocess.run([*command, "--scheduler", address], capture_output=True, check=True).stdout
    assert address.startswith("tls://")
    assert [row["cluster"] for row in json.loads(printed)["documents"]] == docclust.cluster(corpus, 12).labels.tolist()


def test_an_unreachable_scheduler(run, corpus, monkeypatch):
    monkeypatch.setattr(connecting, "_CONNECT_SECONDS", 1)
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        done = run("cluster", corpus, "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "cannot reach a Dask scheduler" in done.stderr


def test_a_local_cluster_from_a_script_with_no_guard(corpus, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import docclust\nprint(*docclust.cluster({str(corpus)!r}, 12, scheduler='local', jobs=1).labels)"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert np.array_equal(np.array(done.stdout.split(), int), docclust.cluster(corpus, 12).labels)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_leaves_nothing_behind(crawl, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "docclust", "cluster", crawl[0], "--scheduler", "local", "-o", scratch / "out.csv"]
    process = psutil.Popen(
        [*command, "--jobs", "1", "-q"], stderr=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}
    )
    wait_until(lambda: list(scratch.rglob("worker-*")))
    children = process.children()
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)
    assert children
    assert not any(child.is_running() for child in children)
    assert list(scratch.iterdir()) == []
