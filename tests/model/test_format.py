import json
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import docclust
from docclust import InputError

ROOT = Path(__file__).parents[2]
# Written once by the first release's code. Never make it again: every later version must open it as it is.
VERSION_1 = ROOT / "tests" / "data" / "version-1.docclust"


def rewrite(path, header=(), **changed):
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive) | changed
    arrays["header"] = np.frombuffer(json.dumps(json.loads(arrays["header"].tobytes()) | dict(header)).encode(), "u1")
    with path.open("wb") as file:
        np.savez(file, **arrays)


def test_a_version_1_file_opens_whole(texts, tmp_path):
    model = docclust.load(VERSION_1)
    assert model.labels == {0: "Football", 1: "Tiền bạc", 2: "Banks", 3: "Sức khoẻ"}
    assert (model.settings.tokenizer.stop_words, model.settings.tokenizer.phrases) == (("patient",), ("credit card",))
    assert (model.settings.topics, model.settings.depth) == ({"Football": ("cầu thủ", "striker")}, 2)
    unseen = [
        "Huấn luyện viên khen cầu thủ ghi bàn trong trận đấu",
        "The striker scored a goal late in the match for the club",
        "Ngân hàng giảm lãi suất cho vay",
        "ngan hang giam lai suat cho vay",
        "The bank has raised the rate on savings and mortgages",
        "Bác sĩ ở bệnh viện điều trị cho bệnh nhân",
        "zebra quartz",
    ]
    result = model.assign(unseen)
    assert result.labels.tolist() == [0, 0, 1, 1, 2, 3, -1]
    assert result.documents[2].subcluster is not None
    assert model.predict(texts("vi", "banking")).tolist() == [1] * 8
    changes = model.update(texts("vi", "banking") + texts("en", "travel")).changes
    assert (changes.known, changes.learned, [*changes.new_clusters]) == (8, 8, [4])


def test_loading_and_saving_loses_nothing(tmp_path):
    docclust.load(VERSION_1).save(tmp_path / "again")
    with np.load(VERSION_1) as old, np.load(tmp_path / "again") as new:
        headers = [json.loads(own["header"].tobytes()) | {"written_by": None} for own in (old, new)]
        assert {"text_fields": []} | headers[0] == headers[1]
        for name in set(old) - {"header"}:
            np.testing.assert_array_equal(old[name], new[name], name)


def test_every_array_is_plain_and_documented(saved_a):
    manual = (ROOT / "docs" / "models.md").read_text(encoding="utf-8")
    with np.load(saved_a, allow_pickle=False) as archive:
        for name, array in archive.items():
            assert (array.ndim, array.dtype.kind in "biuf") == (1, True)
            general = re.sub(r"\.(values|columns|offsets)$", "", re.sub(r"\.\d\.", ".N.", name))
            assert f"`{general}`" in manual


def test_other_byte_orders_and_widths_load(saved_a, set_a, model_a):
    with np.load(saved_a) as archive:
        wide = {name: own.astype(f">{own.dtype.kind}8") for name, own in archive.items() if own.itemsize > 1}
    rewrite(saved_a, **wide)
    assert (
        docclust.load(saved_a).predict([*set_a, "lãi suất"]).tolist() == model_a.predict([*set_a, "lãi suất"]).tolist()
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]), "damaged or cut short"),
        (lambda path: rewrite(path, {"version": 999}), "format version 999"),
        (lambda path: rewrite(path, {"format": "other"}), "not a docclust model"),
        (lambda path: rewrite(path, {"clusters": []}), "damaged"),
        (lambda path: rewrite(path, thresholds=np.array([np.nan, 1])), "damaged"),
        (lambda path: rewrite(path, thresholds=np.array([print, print])), "damaged"),
        (lambda path: rewrite(path, **{"centroids.columns": np.load(path)["centroids.columns"] + 999}), "damaged"),
        (lambda path: rewrite(path, **{"results.nearest": np.full(6, 2)}), "damaged"),
        (lambda path: path.write_bytes(b""), "not a docclust model"),
        (lambda path: path.write_bytes(b"id,text\n"), "not a docclust model"),
        (lambda path: path.unlink(), "does not exist"),
    ],
)
@pytest.mark.parametrize("command", ["assign", "update"])
def test_a_bad_file_gets_one_line(run, saved_a, corpus, spoil, cause, command):
    spoil(saved_a)
    done = run(command, saved_a, corpus)
    assert (done.returncode, done.stderr.count("\n"), done.stdout) == (1, 1, "")
    assert str(saved_a) in done.stderr
    assert cause in done.stderr


def test_no_flipped_bit_changes_a_model_unnoticed(saved_a, tmp_path):
    saved, rng = saved_a.read_bytes(), np.random.default_rng(0)
    for place in rng.choice(len(saved), 150, replace=False):
        spoilt = bytearray(saved)
        spoilt[place] ^= 1 << rng.integers(8)
        saved_a.write_bytes(spoilt)
        with suppress(InputError):
            docclust.load(saved_a).save(tmp_path / "again")
            assert (tmp_path / "again").read_bytes() == saved


def test_another_stemmer_is_mentioned(saved_a, caplog):
    rewrite(saved_a, {"written_by": {"docclust": "0.1.0", "pyvi": "0.1.1", "nltk": "3.0"}})
    assert docclust.load(saved_a).k == 2
    assert "nltk 3.0" in caplog.text
