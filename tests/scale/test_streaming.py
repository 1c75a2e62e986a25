import errno
import random
import tempfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami

import docclust
from docclust.read.storage import Spool
from docclust.stages import fitting
from docclust.vectors import selection


def test_spilling_and_order_change_nothing(crawl, tmp_path, monkeypatch):
    path, topics = crawl
    whole = docclust.cluster(path)
    assert (len(whole.plan.parts) > 10, len(whole.fit.rows), whole.k) == (True, 600, 6)
    assert ami(topics, whole.documents.nearest) > 0.95
    assert sum(row.duplicate_of is not None for row in whole.documents) == 10
    assert (whole.vectors @ whole.centroids.T).argmax(axis=1).tolist() == whole.documents.nearest.tolist()

    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    order = random.Random(1).sample(range(len(lines)), len(lines))
    path.write_text("".join(lines[row] for row in order), encoding="utf-8")
    written, write = [], Spool.write
    monkeypatch.setattr(Spool, "write", lambda *given: written.append(write(*given)) or written[-1])
    spilled = docclust.cluster(path, memory="1KB")
    assert len(written) > 10
    assert not written[0].parent.exists()
    assert spilled.labels.tolist() == whole.labels[order].tolist()
    assert np.array_equal(spilled.centroids, whole.centroids)


@pytest.mark.parametrize("options", [{"depth": 2}, {"method": "fuzzy"}, {"method": "medoids"}, {"plain": True}])
def test_documents_beyond_the_sample_get_everything(crawl, options):
    result = docclust.cluster(crawl[0], 3, memory="1KB", **options)
    clustered = result.labels >= 0
    assert clustered.mean() > 0.9
    assert sum(cluster.size for cluster in result.clusters) == clustered.sum()
    assert (result.documents.subcluster[clustered] >= 0).all() == ("depth" in options)
    if options.get("method") == "fuzzy":
        assert np.allclose(result.documents.memberships[clustered].sum(axis=1), 1, atol=1e-5)


def test_junk_cannot_grow_the_vocabulary(set_a, monkeypatch):
    monkeypatch.setattr(selection, "MOST_TERMS", 50)
    chance = random.Random(0)
    junk = [" ".join("".join(chance.choices("bcdfgxz", k=9)) for _ in range(5)) for _ in range(300)]
    result = docclust.cluster(set_a + junk, 2, language="vi")
    assert len(result.vocabulary) == 50
    assert "lãi suất" in result.vocabulary
    assert len(result.documents) == 306


def test_a_full_disk_gets_one_line(crawl, run, tmp_path, monkeypatch):
    def refuse(path, mode="r", *rest, opened=Path.open, **options):
        if "w" in mode:
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, mode, *rest, **options)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(Path, "open", refuse)
    done = run("cluster", crawl[0], "--memory", "1KB", "--quiet")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No space left on device" in done.stderr
    assert not list(tmp_path.glob("docclust-*"))


def test_refining_keeps_both_halves_of_a_joined_topic(corpus, articles, monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_ROWS", 80)
    result = docclust.cluster(corpus, topics={"Football": ["cầu thủ", "huấn luyện viên", "goals", "football"]})
    (named,) = (cluster.id for cluster in result.clusters if cluster.label == "Football")
    football = [row for row, (_, _, topic) in enumerate(articles) if topic == "football"]
    assert len(result.fit.others) == 16
    assert np.square(result.centroids[named]).sum() == pytest.approx(2, abs=1e-4)
    assert set(result.documents.nearest[football]) == {named}
