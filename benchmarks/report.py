"""What the reports cost beside the clustering, and how quickly the HTML report answers in Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import docclust
from benchmarks.common import data_parser, load_rows, timed, write_jsonl
from docclust.report.terminal import Screen, terminal_report
from docclust.report.wording import Wording

# From the event to the next frame on the screen.
_RESPONSE = """async ([selector, text]) => {
    const element = document.querySelector(selector), start = performance.now();
    if (text) Object.assign(element, {value: text}).dispatchEvent(new Event("input"));
    else element.click();
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def in_browser(report: Path, queries: list[str]) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        print(f"opening the report: {timed(lambda: page.goto(report.as_uri()))[0]:.2f} s")
        page.wait_for_timeout(1000)
        print(f"documents listed: {page.evaluate('documents.id.length'):,}")
        clicks = ["#sizes li:nth-child(2) button", "#members .last", "#next", "#kinds button:nth-child(2)"]
        print(f"slowest click: {max(page.evaluate(_RESPONSE, [selector, '']) for selector in clicks):.0f} ms")
        typed = [query[:length] for query in queries for length in range(1, len(query) + 1)]
        print(f"slowest key of a search: {max(page.evaluate(_RESPONSE, ['#search', text]) for text in typed):.0f} ms")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--set", default="vntc10")
    parser.add_argument("-k", type=int, default=10)
    arguments = parser.parse_args()
    texts = [row["text"] for row in load_rows(arguments.data, arguments.set)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        source = write_jsonl(folder / "documents.jsonl", texts)
        docclust.cluster(texts[:200], 2).write(folder / "warm.html")
        clustering, result = timed(lambda: docclust.cluster(source, arguments.k, text_fields="text"), 3)
        print(f"clustering {len(texts):,} documents: {clustering:.2f} s")
        print(f"terminal: {timed(lambda: terminal_report(result, Wording(), Screen()), 3)[0]:.3f} s")
        for suffix in ("html", "md", "json", "csv", "xlsx"):
            path = folder / f"report.{suffix}"
            seconds, _ = timed(lambda path=path: result.write(path), 3 if suffix == "html" else 1)
            megabytes = path.stat().st_size / 1e6
            print(f"{suffix}: {seconds:.2f} s, {seconds / clustering:.2f} of the clustering, {megabytes:.1f} MB")
        in_browser(folder / "report.html", ["ngan hang", "the gioi"])


if __name__ == "__main__":
    main()
