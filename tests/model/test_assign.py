import json

import numpy as np
import pytest

import docclust
from docclust import Model, UsageError


def fates(result):
    return [
        (row.cluster, row.nearest, row.similarity, row.status, row.reason, row.subcluster) for row in result.documents
    ]


@pytest.fixture(scope="module")
def untidy(texts):
    """With a copy, a near copy, a stranger, a third language and empty rows."""
    third = "Le gouvernement a annoncé une réforme des retraites et les syndicats sont dans la rue avec des étudiants"
    return [
        *texts(),
        texts()[0].upper(),
        texts()[1] + " Thanks for reading.",
        "zebra quartz",
        third,
        "",
        "và của là",
        None,
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 1},
        {"k": 5, "depth": 2},
        {"k": 6, "plain": True},
        {"k": 6, "outliers": False},
        {"k": 8, "method": "medoids"},
        {"k": 8, "method": "fuzzy"},
        {"k": 7, "topics": {"Bóng đá": ["cầu thủ", "striker"]}, "stop_words": ["bank"], "phrases": ["credit card"]},
    ],
    ids=str,
)
def test_training_documents_get_the_fits_own_results(untidy, options, tmp_path):
    fitted = docclust.cluster(untidy, **options)
    fitted.save(tmp_path / "model")
    model = docclust.load(tmp_path / "model")
    assigned = model.assign(untidy)
    assert model.settings == fitted.settings
    assert fates(assigned) == fates(fitted)
    assert [row.duplicate_of for row in assigned.documents] == [row.duplicate_of for row in fitted.documents]
    for own, other in zip(assigned.clusters, fitted.clusters, strict=True):
        for name in ("id", "label", "size", "distinct", "language", "terms", "examples", "representative"):
            assert getattr(own, name) == getattr(other, name)
        children = [[(child.id, child.label, child.size) for child in one.subclusters] for one in (own, other)]
        assert children[0] == children[1]
    for row in [0, 50, *range(len(untidy) - 7, len(untidy))]:
        assert fates(model.assign([untidy[row]])) == [fates(fitted)[row]]
    if options.get("method") == "fuzzy":
        np.testing.assert_allclose(assigned.documents.memberships[2:96], fitted.documents.memberships[2:96], atol=1e-5)


def test_unseen_words_are_unassigned(saved_a, set_a):
    model = docclust.load(saved_a)
    assert model.predict(["zebra quartz", "", "lãi suất zebra"]).tolist() == [-1, -1, model.predict(set_a)[0]]
    assert [row.status for row in model.assign(["zebra quartz", ""], outliers=False).documents] == ["outlier", "empty"]
    assert model.predict([]).tolist() == []
    with pytest.raises(UsageError, match="list of texts"):
        model.predict("lãi suất")


def test_new_documents_do_not_depend_on_their_company(texts):
    old, new = texts()[::2], texts()[1::2]
    model = Model.of(docclust.cluster(old, 4, depth=2))
    together = model.assign(new)
    assert fates(together)[::6] == [fates(model.assign([text]))[0] for text in new[::6]]
    assert fates(model.assign(new[::-1], jobs=1, memory=0)) == fates(together)[::-1]
    assert sum(cluster.size for cluster in together.clusters) == np.count_nonzero(together.labels >= 0) > 40
    assert all(row.subcluster is not None for row in together.documents if row.cluster is not None)


def test_words_without_accents_and_the_users_stop_words_carry_over(set_a, tmp_path):
    docclust.cluster(set_a, 2, stop_words=["cầu thủ"]).save(tmp_path / "model")
    model = docclust.load(tmp_path / "model")
    assert model.predict(["ngan hang tang lai suat", "cầu thủ"]).tolist() == [model.predict(set_a)[0], -1]


def test_outliers_can_be_given_their_nearest_cluster(texts):
    model = Model.of(docclust.cluster(texts("en", without="football"), 5))
    apart, together = (model.assign(texts("en", "football"), outliers=outliers) for outliers in (True, False))
    assert (apart.labels < 0).any()
    assert together.labels.tolist() == apart.documents.nearest.tolist()


def test_a_fit_on_a_sample_is_saved_whole(texts, monkeypatch):
    monkeypatch.setattr("docclust.stages.fitting.SAMPLE_ROWS", 60)
    fitted = docclust.cluster(texts(), 2)
    model = Model.of(fitted)
    assert len(fitted.fit.others)
    assert fates(model.assign(texts())) == fates(fitted)
    assert model.update(texts()).changes.learned == 0


def test_only_a_fit_makes_a_model(model_a, set_a, tmp_path):
    with pytest.raises(UsageError, match="save the model itself"):
        model_a.assign(set_a).save(tmp_path / "model")


def test_the_command_writes_every_report_and_leaves_the_model_alone(run, corpus, tmp_path):
    model = tmp_path / "news.docclust"
    fitted = json.loads(run("cluster", corpus, "--depth", 2, "--save", model, "--format", "json").stdout)
    saved = model.read_bytes()
    assert json.loads(run("assign", model, corpus, "--format", "json").stdout)["documents"] == fitted["documents"]
    reports = [tmp_path / f"one.{suffix}" for suffix in ("csv", "html", "json", "md", "xlsx")]
    done = run("assign", model, corpus / "en" / "a-new-hip.txt", *(word for path in reports for word in ("-o", path)))
    assert done.returncode == 0, done.stderr
    assert sorted(tmp_path.iterdir()) == [model, *reports]
    assert model.read_bytes() == saved
