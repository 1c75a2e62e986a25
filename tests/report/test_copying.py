import re
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import docclust
from docclust import UsageError
from docclust.notices import collecting
from docclust.report import copy_to
from docclust.report.copying import portable_name


def named(result, *labels):
    by_first_row = sorted(result.clusters, key=lambda one: min(one.example_rows))
    return replace(
        result, clusters=[replace(one, label=label) for one, label in zip(by_first_row, labels, strict=True)]
    )


def listing(root):
    files = (path for path in root.rglob("[!.]*") if path.is_file())
    return {re.sub(r"^\d ", "", path.relative_to(root).as_posix()): path.read_bytes() for path in files}


def test_files_go_to_their_clusters_folders_and_stay_where_they_were(folder, tmp_path):
    (folder / "0.txt").touch()
    before = listing(folder)
    assert copy_to(named(docclust.cluster(folder, 2), "../../banks", "C:\\ball?."), tmp_path / "a" / "b") == 7
    places = ["skipped", *[".. .. banks"] * 3, *["C ball"] * 3]
    assert listing(tmp_path / "a" / "b") == {
        f"{place}/{at}.txt": before[f"{at}.txt"] for at, place in enumerate(places)
    }
    assert listing(folder) == before


def test_names_that_differ_only_in_case_or_folder_are_all_kept(tmp_path, set_a):
    for at, name in enumerate(["a/x.txt", "b/X.TXT", "c/x (2).txt", "d/x.txt"]):
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        (tmp_path / "in" / name).write_text(set_a[at % 3], encoding="utf-8")
    copy_to(docclust.cluster(tmp_path / "in", 1), tmp_path / "out")
    assert len({name.lower() for name in listing(tmp_path / "out")}) == 4


def test_a_second_run_adds_nothing_and_replaces_nothing(folder, tmp_path):
    result, out = named(docclust.cluster(folder, 2), "banks", "ball"), tmp_path / "out"
    copy_to(result, out)
    first = listing(out)
    copy_to(result, out)
    assert listing(out) == first
    next(out.glob("*/1.txt")).write_text("my notes")
    with collecting() as notices:
        copy_to(result, out)
    assert listing(out)["banks/1.txt"] == b"my notes"
    assert listing(out)["banks (2)/1.txt"] == first["banks/1.txt"]
    assert "earlier run" in notices[0]


def test_a_link_in_the_way_is_not_followed(folder, tmp_path):
    result, out, elsewhere = named(docclust.cluster(folder, 1), "all"), tmp_path / "out", tmp_path / "elsewhere"
    out.mkdir()
    elsewhere.mkdir()
    (elsewhere / ".docclust-output").touch()
    (out / "0 all").symlink_to(elsewhere)
    copy_to(result, out)
    assert listing(elsewhere) == {}
    assert len(listing(out / "0 all (2)")) == 6


def test_rows_and_a_file_in_the_folders_place_are_refused(untidy, folder, tmp_path):
    with pytest.raises(UsageError, match="no files to copy"):
        copy_to(untidy, tmp_path / "out")
    with pytest.raises(UsageError, match="not a folder"):
        copy_to(docclust.cluster(folder, 2), folder / "1.txt" / "out")
    assert not (tmp_path / "out").exists()


@given(st.text())
@example("..")
@example("NUL .txt")
@example("ệ" * 200)
def test_any_name_becomes_one_that_windows_accepts(name):
    safe = portable_name(name, 80)
    assert re.fullmatch(r'[^<>:"/\\|?*\x00-\x1f]*[^<>:"/\\|?*\x00-\x1f. ]', safe)
    assert PureWindowsPath(safe).name == safe
    assert safe.partition(".")[0].strip().upper() not in {"CON", "PRN", "AUX", "NUL", "COM1", "LPT1"}
    assert len(safe.encode()) <= 81
