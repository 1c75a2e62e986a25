import gzip
import io
import os
import socket
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil
import pytest

from docclust.errors import InputError
from docclust.read import ReadOptions
from docclust.read.received import outline, plan_received
from docclust.read.registry import FORMATS
from docclust.server import processes


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def stand_in(monkeypatch, script):
    monkeypatch.setattr(processes, "COMMAND", [sys.executable, "-c", script])


def test_files_and_a_zip_become_reports_without_the_servers_paths(client, scratch, set_a, tmp_path):
    pages = {f"../{number}.html": f"<p>{text}</p>" for number, text in enumerate(set_a[2:])}
    files = {"..%2F..%2Fup%2Fescaped.txt": set_a[0], "C:%5Cb%5CCON.txt": set_a[1]}
    job = client.upload(files | {"pages.zip": zipped(pages), "broken.pdf": b"%PDF-", "photo.jpg": b"x"})
    assert client.get(f"{job}/report.html").status_code == 409
    summary = client.run(job, k=2, report_language="vi")["result"]
    assert [cluster["size"] for cluster in summary["clusters"]] == [3, 3]
    assert (summary["documents"], summary["unreadable"]) == (7, 1) and ".jpg" in summary["notices"][0]

    report, workbook, result = (client.get(f"{job}/{name}") for name in ("report.html", "clusters.xlsx", "result.json"))
    assert {"up/escaped.txt", "C:/b/CON.txt", "pages.zip!../0.html"} <= {
        row["id"] for row in result.json()["documents"]
    }
    assert 'lang="vi"' in report.text and report.headers["content-security-policy"].startswith("sandbox")
    with zipfile.ZipFile(io.BytesIO(workbook.content)) as package:
        cells = "".join(package.read(name).decode(errors="replace") for name in package.namelist())
    assert "ngân hàng" in cells
    assert all("docclust-job" not in text for text in (report.text, result.text, cells, str(summary)))
    assert not list(tmp_path.rglob("*.txt"))
    assert client.get(f"{job}/0").status_code == 404

    assert client.delete(job).status_code == 204
    assert not list(scratch.iterdir())
    assert [client.get(job + rest).status_code for rest in ("", "/report.html")] == [404, 404]


def test_sheets_and_columns(tmp_path, workbook):
    first = outline({"a.xlsx": workbook}, ReadOptions())
    assert (first.sheets, first.sheet, first.text_fields) == (["Java", "Tháng 3"], "Java", ("Comment",))
    second = outline({"a.xlsx": workbook}, ReadOptions(sheet="Tháng 3"))
    assert second.columns[:2] == [("Mã", "1"), ("Nội dung", "ngân hàng giảm lãi suất")]
    path = tmp_path / "0"
    path.write_bytes(gzip.compress(b"Title of the table\n\nleft;right\nred apples are sweet;green pears are sour\n"))
    unclear = outline({"a.txt": path, "b.CSV.gz": path}, ReadOptions())
    assert ([name for name, _ in unclear.columns], unclear.text_fields) == (["left", "right"], ())
    assert outline({"a.txt": path}, ReadOptions()) is None


def test_no_upload_makes_the_server_fetch_or_read_anything(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden treasure")
    with socket.create_server(("127.0.0.1", 0)) as site:
        url = f"http://127.0.0.1:{site.getsockname()[1]}/"
        entities = f'<!DOCTYPE a [<!ENTITY f SYSTEM "{secret.as_uri()}"><!ENTITY u SYSTEM "{url}">]>'
        word = f'{entities}<document xmlns="urn:w"><p><t>words &f; &u;</t></p></document>'
        contents = [
            f"<rss><channel><item><link>{url}</link></item></channel></rss>".encode(),
            f"<urlset><url><loc>{url}</loc></url></urlset>".encode(),
            f'{entities}<html><meta http-equiv="refresh" content="0;{url}"><iframe src="{url}"></iframe>&f;'.encode(),
            url.encode(),
            str(secret).encode(),
            zipped({"word/document.xml": word, "[Content_Types].xml": "", "docProps/core.xml": word}),
            zipped({"feed.xml": f"<urlset><url><loc>{url}</loc></url></urlset>", f"{secret}": "", f"{url}a.txt": ""}),
        ]
        path = tmp_path / "0"
        for content in contents:
            path.write_bytes(content)
            for name in [*(f"a{suffix}" for suffix in (*FORMATS, ".xml", ".feed", "")), url, str(secret), "-"]:
                try:
                    with plan_received({name: path}, ReadOptions()) as plan:
                        seen = str([part.read() for part in plan.parts])
                except InputError as error:
                    seen = str(error)
                assert "treasure" not in seen and str(path) not in seen
        site.setblocking(False)
        with pytest.raises(BlockingIOError):
            site.accept()


def test_each_job_has_its_own_address_and_none_is_listed(client):
    first, second = client.upload({"a.txt": b"a"}), client.upload({})
    assert len(first.rpartition("/")[2]) >= 32 and first != second
    assert client.get("/api/jobs").status_code == 405
    assert client.get(first[:-1]).status_code == 404
    assert "no files" in client.post(f"{second}/run").json()["message"]


@pytest.mark.parametrize("choices", [{"k": 0}, {"k": "2"}, {"stop_words": "words.txt"}, {"urls": "list.txt"}, []])
def test_wrong_choices(client, choices):
    assert client.post(f"{client.upload({'a.txt': b'a'})}/run", json=choices).status_code == 400


def test_a_damaged_table_gets_its_cause(client):
    response = client.get(f"{client.upload({'a.xlsx': b'not a workbook'})}/table")
    assert response.status_code == 400 and response.json()["message"].startswith("a.xlsx: ")


def test_a_job_expires(serve, scratch, eventually):
    client = serve(job_seconds=0.5)
    job = client.upload({"a.txt": b"a"})
    eventually(lambda: not list(scratch.iterdir()))
    assert client.get(job).status_code == 404


def test_what_a_killed_server_left_is_deleted_once_expired(serve, scratch):
    for name in ("docclust-job-old", "docclust-job-live", "other"):
        (scratch / name).mkdir()
        if name != "docclust-job-live":
            os.utime(scratch / name, (0, 0))
    serve()
    assert {path.name for path in scratch.iterdir()} == {"docclust-job-live", "other"}


def test_a_crash_fails_only_its_run(serve, monkeypatch):
    stand_in(monkeypatch, """import os; os._exit(9) if '"k": 1' in input() else print('{"error": "the second run"}')""")
    client = serve()
    job = client.upload({"a.txt": b"a"})
    state = client.run(job, k=1)
    assert state["state"] == "failed" and "stopped unexpectedly" in state["error"]
    assert client.run(job)["error"] == "the second run"


def test_a_worker_waits_for_the_next_run_and_serves_only_that(serve, monkeypatch, eventually, tmp_path):
    stand_in(
        monkeypatch,
        f"import json, os; open(os.path.join({str(tmp_path)!r}, f'{{os.getpid()}}.pid'), 'w').close(); input()\n"
        "print(json.dumps({'error': str(os.getpid())}))",
    )

    def started(*known):
        return eventually(lambda: {int(path.stem) for path in tmp_path.glob("*.pid")} - set(known)).pop()

    client = serve()
    job = client.upload({"a.txt": b"a"})
    first = started()
    assert client.run(job)["error"] == str(first) and not psutil.pid_exists(first)
    second = started(first)
    psutil.Process(second).kill()
    eventually(lambda: not psutil.pid_exists(second))
    time.sleep(0.1)  # for the server to hear of it
    assert int(client.run(job)["error"]) not in (first, second)


def test_topics_come_before_the_outputs_which_are_waited_for(serve, monkeypatch, scratch):
    stand_in(
        monkeypatch,
        "import json, pathlib, time\n"
        "folder = pathlib.Path(json.loads(input())['scratch'])\n"
        "summary = dict(documents=1, unassigned=0, unreadable=0, problems=[], clusters=[], notices=[])\n"
        "print(json.dumps({'summary': summary}), flush=True)\n"
        "while not (folder / 'go').exists(): time.sleep(0.01)\n"
        "(folder / 'report.html').write_text('the report')\n"
        "print(json.dumps({'written': 'report.html'}), json.dumps({'error': 'too many rows'}), sep='\\n')",
    )
    client = serve()
    job = client.upload({"a.txt": b"a"})
    assert client.run(job)["writing"] and client.run(job)["writing"]  # the second run ends the first
    with ThreadPoolExecutor() as pool:
        report = pool.submit(client.get, f"{job}/report.html")
        replacing = pool.submit(client.put, f"{job}/files/a.txt", content=b"b")
        assert not wait([report, replacing], 0.2).done
        [folder] = filter(Path.is_dir, scratch.glob("docclust-job-*/*"))
        (folder / "go").touch()
        assert (report.result().text, replacing.result().status_code) == ("the report", 204)
    assert client.get(f"{job}/clusters.xlsx").json()["message"] == "too many rows"
    state = client.get(job).json()
    assert (state["state"], state["writing"], state["error"]) == ("done", False, "too many rows")


def test_work_holds_up_no_request_and_ends_with_its_job(serve, monkeypatch, eventually, java):
    stand_in(
        monkeypatch,
        "import json, subprocess, sys; input()\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])\n"
        "progress = dict(stage='Reading', done=child.pid, total=None, compiling=False)\n"
        "print(json.dumps({'progress': progress}), flush=True)\n"
        "child.wait()",
    )
    client = serve()
    job, behind = client.upload({"a.txt": b"a"}), client.upload({"a.txt": b"a"})
    client.post(f"{job}/run")
    client.post(f"{behind}/run")
    child = psutil.Process(eventually(lambda: client.get(job).json()["progress"])["done"])
    worker = child.parent()
    assert client.post("/api/group", json=java).status_code == 200
    assert client.get(behind).json()["state"] == "queued"
    assert client.post(f"{job}/run").status_code == client.put(f"{job}/files/a.txt", content=b"b").status_code == 409
    client.delete(behind)
    client.delete(job)
    assert not worker.is_running()
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
