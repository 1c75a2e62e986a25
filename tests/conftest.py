import csv
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.browser"]

# No deadline: the first example of a run may compile a kernel.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def set_a():
    """Three documents on banks, then three on football."""
    return [
        "ngân hàng giảm lãi suất",
        "lãi suất ngân hàng tăng",
        "ngân hàng công bố lãi suất",
        "cầu thủ bóng đá ghi bàn",
        "bóng đá thiếu cầu thủ",
        "cầu thủ yêu bóng đá",
    ]


@pytest.fixture
def run(monkeypatch, capfd):
    """Run the command in this process, which saves a second of imports a call."""
    from docclust.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["docclust", *map(str, arguments)])
        capfd.readouterr()
        try:
            main()
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        return subprocess.CompletedProcess(arguments, code, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def corpus():
    return Path(__file__).parents[1] / "corpus"


@pytest.fixture(scope="session")
def articles(corpus):
    """The corpus as (text, language, topic)."""
    from docclust.read import plan

    with (corpus / ".labels.csv").open(encoding="utf-8") as file:
        labels = {row["path"]: row for row in csv.DictReader(file)}
    documents = [document for part in plan([corpus]).parts for document in part.read()]
    return [(one.text, labels[one.id]["language"], labels[one.id]["topic"]) for one in documents]


def pytest_configure():
    # A shell's background job ignores Ctrl-C and passes that on, so the tests of interrupts would send theirs in vain.
    signal.signal(signal.SIGINT, signal.default_int_handler)
