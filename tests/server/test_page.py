"""The web page, in Chromium."""

import re

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from docclust import Document
from docclust.read import plan_texts
from docclust.search import Hit, Index

expect = pytest.importorskip("playwright.sync_api").expect

RUN = 300_000  # milliseconds; a machine's first run compiles


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def search(page, query):
    page.fill("#query", query)
    page.keyboard.press("Enter")


def test_searching(page, client):
    page.goto(str(client.base_url))
    expect(page.locator("#search-scope")).to_contain_text("96 documents")
    expect(page.locator("#more")).to_be_hidden()
    search(page, "nguoi")
    answer = client.get("/api/search?q=nguoi").json()
    expect(page.locator("#hits li")).to_have_count(len(answer["results"]))
    expect(page.locator("#hits mark").first).to_have_text(re.compile("người", re.IGNORECASE))
    assert page.locator("#groups").bounding_box()["x"] < page.locator("#hits").bounding_box()["x"]

    first = answer["clusters"][0]
    page.locator("#groups button").nth(1).click()
    expect(page.locator("#shown-group")).to_have_text(first["labels"][0])
    expect(page.locator("#hits h3")).to_have_text([answer["results"][at]["title"] for at in first["documents"]])

    search(page, "zzzqqq")
    expect(page.locator("#search-status")).to_contain_text("Nothing was found")
    page.click("text=Tiếng Việt")
    expect(page.locator("#search-status")).to_contain_text("Không tìm thấy")
    page.go_back()
    page.reload()
    expect(page.locator("#groups button").first).to_contain_text("Tất cả kết quả")
    page.set_viewport_size({"width": 340, "height": 700})
    assert fits_the_window(page)


def test_hits_are_shown_as_text(page, serve):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    hits = [Hit("1", markup, markup, "javascript:alert(3)"), Hit("2", "safe", "w" * 500, "https://example.com/")]
    page.goto(f"{serve(lambda query, top: hits).base_url}#q=<b>img</b>")
    expect(page.locator("#hits .snippet").first).to_have_text(markup)
    assert page.locator("main img, main script, main b").count() == 0
    assert [link.get_attribute("href") for link in page.locator("#hits a").all()] == ["https://example.com/"]
    assert fits_the_window(page)


def test_asking_for_more_results(page, serve):
    hits = [Hit(str(number), f"java {('coffee', 'compiler')[number % 2]}") for number in range(150)]
    page.goto(f"{serve(lambda query, top: hits[:top]).base_url}#q=java")
    expect(page.locator("#search-status")).to_have_text("The best 100 results in 2 groups")
    page.click("#more")
    expect(page.locator("#search-status")).to_have_text("150 results in 2 groups")
    expect(page.locator("#more")).to_be_hidden()


def test_reading_a_local_hit(page, serve):
    markup = "<img src=x onerror=alert(1)>"
    text = f"Tin {markup}\n" + "Trời hôm ấy nắng nhẹ.\n" * 200 + f"Giá đường tăng {markup}"
    index = Index(plan_texts([Document("a", text, url="javascript:alert(2)"), Document("b", "cà phê")]))
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(f"{serve(index).base_url}#q=duong")
    page.click("#hits h3 button")
    expect(page.locator("#reader-title")).to_have_text(f"Tin {markup}")
    expect(page.locator("#reader-text p")).to_have_count(201)
    expect(page.locator("#reader-text mark")).to_have_text("đường")
    expect(page.locator("#reader-text mark")).to_be_in_viewport()
    assert page.locator("main img, #search a").count() == 0 and fits_the_window(page)
    page.keyboard.press("Escape")
    expect(page.locator("#reader")).to_be_hidden()
    expect(page.locator("#hits h3 button")).to_be_focused()


def test_a_workbook_from_upload_to_reports(page, serve, workbook, scratch, eventually, set_a):
    uploads = []
    page.on("request", lambda request: request.method == "PUT" and uploads.append(request.url))
    page.goto(str(serve().base_url))
    expect(page.locator("#drop")).to_be_visible()
    expect(page.locator("#views")).to_be_hidden()
    page.set_input_files("#files", workbook)
    page.select_option("#sheet", "Tháng 3")
    expect(page.get_by_label("Nội dung")).to_be_checked()
    expect(page.get_by_label("<b>Ghi chú</b>")).not_to_be_checked()

    page.get_by_label("Nội dung").uncheck()
    page.click("#run")
    expect(page.locator("#job-error")).to_have_text("Tick at least one column.")
    page.get_by_label("Nội dung").check()
    page.fill("#k", "10")
    page.click("#run")
    expect(page.locator("#progress")).to_be_visible()
    expect(page.locator("#job-error")).to_contain_text("You asked for 10 topics", timeout=RUN)
    page.fill("#k", "2")
    page.click("#run")
    expect(page.locator("#headline")).to_have_text("6 documents in 2 topics", timeout=RUN)

    with page.expect_download() as download:
        page.click("#save-workbook")
    assert download.value.suggested_filename.endswith(".xlsx")
    with download.value.path().open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        assert set(set_a) <= {
            cell
            for name in book.sheet_names
            for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for cell in row
        }
    expect(page.locator("#writing")).to_be_hidden()
    with page.expect_download() as download:
        page.click("#save-report")
    assert "ngân hàng" in download.value.path().read_text(encoding="utf-8")
    with page.context.expect_page() as opened:
        page.click("#open-report")
    expect(opened.value.locator("body")).to_contain_text("ngân hàng")
    assert opened.value.evaluate("origin") == "null"

    page.reload()
    page.click("text=Tiếng Việt")
    expect(page.locator("#headline")).to_have_text("6 văn bản trong 2 chủ đề")
    expect(page.locator("#sheet")).to_have_value("Tháng 3")
    expect(page.locator("#run")).to_have_text("Chạy lại")
    page.set_viewport_size({"width": 340, "height": 700})
    assert fits_the_window(page) and len(uploads) == 1
    page.click("#close")
    expect(page.locator("#drop")).to_be_visible()
    eventually(lambda: not list(scratch.glob("docclust-job-*")))


def test_an_office_workbooks_notices_are_worded_for_the_page(page, serve, tmp_path, set_a):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Bìa").write(0, 0, "Báo cáo tháng 3")
        sheet = book.add_worksheet("Góp ý")
        rows = [["DANH SÁCH"], [], ["STT", "Nội dung"], *enumerate(set_a, 1), ["Tổng cộng", 6]]
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    page.goto(str(serve().base_url))
    page.set_input_files("#files", tmp_path / "a.xlsx")
    page.click("#run")
    notices = page.locator("#job-notices p")
    expect(notices).to_contain_text(['the sheet "Góp ý".', "starts on line 3", "totals"], timeout=RUN)
    page.click("text=Tiếng Việt")
    expect(notices).to_contain_text(['trang tính "Góp ý".', "từ dòng 3", "dòng tổng cộng"])


def test_dropping_files_and_choosing_a_folder(page, serve, tmp_path):
    def drop(*files):
        transfer = page.evaluate_handle(
            """files => {
              const transfer = new DataTransfer();
              for (const [name, text] of files) transfer.items.add(new File([text], name));
              return transfer;
            }""",
            files,
        )
        page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})

    def stored():
        expect(page.locator("#run")).to_be_enabled()
        return client.get("/api/jobs/" + page.evaluate("JSON.parse(sessionStorage.upload).id")).json()["files"]

    client = serve(upload_bytes=2048)
    page.goto(str(client.base_url))
    expect(page.locator("#drop")).to_be_visible()
    drop(["photo.jpg", "x"])
    expect(page.locator("#start-error")).to_contain_text("None of these files")
    drop(["long.txt", "x" * 4096])
    expect(page.locator("#start-error")).to_contain_text("over the limit of 2 kB")
    drop(["50% #1?.txt", "one"], ["50% #1?.txt", "another of the same name"], ["photo.jpg", "x"])
    expect(page.locator("#upload-facts")).to_contain_text("1 of another type left out")
    assert stored() == 2

    page.click("#close")
    for name in ("a.txt", "inner/a.txt", "inner/b.md", ".hidden/keys.json"):
        (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / name).write_text("words")
    page.set_input_files("#folder", tmp_path / "notes")
    expect(page.locator("#upload-name")).to_have_text("notes")
    assert stored() == 3


def test_the_manuals_script_for_a_search_box_of_ones_own(page, client, serve, corpus, java):
    manual = (corpus.parent / "docs" / "server.md").read_text(encoding="utf-8")
    script = re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1].replace("http://localhost:8080/", str(client.base_url))
    page.goto(f"{serve().base_url}health")  # another port is another origin
    hits = [{"title": title} for title in java]
    groups = page.evaluate(f"async ([query, hits]) => {{ {script} return groups; }}", ["java", hits])
    assert [group["hits"] for group in groups] == [hits[:2], hits[2:]]


def test_another_site_can_use_only_the_carrot2_routes(page, page_faults, client, serve):
    page.goto(f"{serve().base_url}health")  # another port is another origin
    status = "address => fetch(address).then(response => response.status, () => 'blocked')"
    assert page.evaluate(status, f"{client.base_url}service/list") == 200
    assert page.evaluate(status, f"{client.base_url}api/search?q=bank") == "blocked"
    page.wait_for_timeout(100)
    assert any("CORS" in fault for fault in page_faults)
    page_faults.clear()
