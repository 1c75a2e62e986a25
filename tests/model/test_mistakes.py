"""Slips at the keyboard cost neither a file nor the model."""

import csv
from zipfile import ZipFile

import pytest

import docclust
from docclust.model import editing


def write_sheet(path, **columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def test_a_forgotten_model_name_costs_no_workbook(run, set_a, tmp_path):
    with ZipFile(workbook := tmp_path / "january.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "")
    before = workbook.read_bytes()
    done = run("cluster", "--save", workbook, write_sheet(tmp_path / "february.csv", text=set_a))
    assert (done.returncode, workbook.read_bytes()) == (2, before)
    assert "is not a model" in done.stderr


def test_a_result_is_not_saved_over_its_source(set_a, tmp_path):
    before = (sheet := write_sheet(tmp_path / "a.csv", text=set_a)).read_bytes()
    with pytest.raises(docclust.UsageError, match="is not a model"):
        docclust.cluster(sheet, 2).save(sheet)
    assert sheet.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 100, None])
def test_a_model_of_any_name_is_replaced_even_if_cut_short(model_a, saved_a, tmp_path, kept):
    (path := tmp_path / "topics.bin").write_bytes(saved_a.read_bytes()[:kept])
    model_a.save(path)
    assert docclust.load(path).labels == model_a.labels


def test_a_model_may_be_named_from_the_home_folder(model_a, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    model_a.save("~/a.docclust")
    with editing("~/a.docclust") as model:
        model.rename(0, "Mine")
    assert docclust.load("~/a.docclust").labels[0] == docclust.load(tmp_path / "a.docclust").labels[0] == "Mine"


def test_the_column_that_was_named_for_the_fit_is_read_again(run, set_a, tmp_path):
    replies = [f"cảm ơn quý khách, cửa hàng sẽ trả lời trong {days} ngày" for days in range(6)]
    sheet, path = write_sheet(tmp_path / "a.csv", text=replies, asked=set_a), tmp_path / "a.docclust"
    assert run("cluster", sheet, "-k", 2, "--text-field", "asked", "--save", path).returncode == 0
    assert "Learned 0 new documents" in run("update", path, sheet).stderr
    assert "0 outliers" in run("assign", path, sheet).stdout
    model = docclust.load(path)
    assert model.assign(sheet).labels.tolist() == model.predict(set_a).tolist()
    assert model.update(sheet, text_fields="text").changes.learned == 6
