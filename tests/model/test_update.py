import json
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docclust
from docclust import Document, InputError, Model
from docclust.model import editing


def made_up(topic, count, seed=0, shared=None, length=14):
    """Documents of nonsense words, which belong to one topic or, half of them, to the topic `shared`."""
    rng, letters = np.random.default_rng([seed, topic]), "bdfgkmpvxz"

    def words(own, size):
        return [f"qu{letters[own]}o{letters[n // 10]}a{letters[n % 10]}" for n in rng.choice(60, size, replace=False)]

    halves = (words(topic, length // 2) + words(topic if shared is None else shared, length // 2) for _ in range(count))
    return [" ".join(rng.permutation(own)) for own in halves]


@pytest.fixture(scope="module")
def three_topics():
    return docclust.cluster([text for topic in range(3) for text in made_up(topic, 100)], 3, language="en")


def lines(path, texts):
    path.write_text("\n".join(texts), encoding="utf-8")
    return path


def test_new_words_are_learned(model_a, set_a):
    labels, bank = model_a.labels, model_a.predict(set_a)[0]
    assert model_a.predict(["tiết kiệm"]).tolist() == [-1]
    result, changes = model_a.update(["lãi suất tiết kiệm ngân hàng", "ngân hàng nhận tiết kiệm"])
    assert result.labels.tolist() == [bank, bank]
    assert (changes.learned, changes.new_clusters, model_a.labels) == (2, {}, labels)
    assert model_a.predict(["tiết kiệm"]).tolist() == [bank]


def test_a_rare_word_is_counted_across_batches_but_not_spelled_out(three_topics, tmp_path):
    model, (one, other) = Model.of(three_topics), made_up(0, 2, seed=1)
    assert model.update([f"{one} zyzzyva"]).changes.new_terms == 0
    model.save(tmp_path / "model")
    assert b"zyzzyva" not in (tmp_path / "model").read_bytes()
    model = docclust.load(tmp_path / "model")
    result, changes = model.update([f"{other} zyzzyva"])
    assert changes.new_terms == 1
    assert "zyzzyva" in result.vocabulary
    assert model.assign(["zyzzyva"]).documents[0].nearest == result.labels[0]


def test_a_sheet_exported_again_teaches_only_its_new_rows(three_topics, tmp_path):
    first, second = made_up(0, 20, seed=1), made_up(1, 20, seed=1)
    whole, parts = Model.of(three_topics), Model.of(three_topics)
    labels = whole.update(first).result.labels.tolist()
    result, changes = whole.update([*second, *second, *(text.upper() for text in first)])
    assert (changes.learned, changes.known, result.labels[40:].tolist()) == (20, 20, labels)
    assert whole.update(first + second).changes.learned == 0
    parts.update(first[::-1])
    parts.update(second, jobs=1)
    whole.save(tmp_path / "whole")
    parts.save(tmp_path / "parts")
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "parts").read_bytes()


def test_a_near_copy_is_not_learned_again(texts):
    model = Model.of(docclust.cluster(texts("en"), 6))
    result, changes = model.update([texts("en")[0] + " Thanks for reading.", texts("en")[0]])
    assert (changes.learned, result.documents[0].duplicate_of) == (0, result.documents[1].id)


@pytest.mark.parametrize(("language", "topic"), [("vi", "football"), ("vi", "health"), ("en", "banking")])
@pytest.mark.parametrize("size", [8, 1])
def test_a_withheld_topic_becomes_a_cluster(texts, language, topic, size, tmp_path):
    old, new, path = texts(without=topic), texts(language, topic), tmp_path / "model"
    fitted = docclust.cluster(old, 10)
    fitted.save(path)
    for start in range(0, len(new), size):
        with editing(path) as model:
            model.update(new[start : start + size])
    result = docclust.load(path).assign(new)
    assert (result.k, result.clusters[10].language) == (11, language)
    assert result.clusters[10].size >= 7
    assert [cluster.label for cluster in result.clusters[:10]] == [cluster.label for cluster in fitted.clusters]
    assert (model.predict(old) == fitted.labels)[fitted.labels >= 0].all()


def test_a_topic_is_found_inside_an_old_cluster(three_topics):
    model, hidden = Model.of(three_topics), made_up(3, 60, shared=0)
    assert (model.predict(hidden) == three_topics.labels[0]).all()
    for batch in range(4):
        model.update(hidden[batch::4] + made_up(0, 15, seed=batch + 1) + made_up(1, 15, seed=batch + 1))
    assert model.k == 4
    assert (model.predict(hidden) == 3).mean() > 0.9
    assert (model.predict(made_up(0, 50, seed=9)) == three_topics.labels[0]).mean() > 0.9


def test_two_new_topics_are_two_clusters_and_more_of_the_same_is_none(three_topics):
    model = Model.of(three_topics)
    for seed in range(1, 7):
        assert not model.update(made_up(seed % 3, 80, seed)).changes.new_clusters
    assert model.update(made_up(4, 60) + made_up(5, 50)).result.labels.tolist() == [3] * 60 + [4] * 50
    assert not model.update(made_up(4, 60, seed=1)).changes.new_clusters


def test_outliers_wait_for_company(model_a, weather):
    result, changes = model_a.update(weather[:2])
    assert (result.labels.tolist(), changes.pending) == ([-1, -1], 2)
    changes = model_a.update([weather[2], "hoa lan nở"]).changes
    assert ([*changes.new_clusters], changes.pending) == ([2], 1)
    assert "mưa" in changes.new_clusters[2]
    assert model_a.predict([*weather, "hoa lan nở"]).tolist() == [2, 2, 2, 2, -1]


def test_a_much_repeated_new_message_gets_a_cluster(three_topics):
    assert Model.of(three_topics).update(["password reset broken"] * 30).result.labels.tolist() == [3] * 30


def test_new_clusters_can_be_ruled_out(model_a, weather):
    assert model_a.update(weather, new_clusters=False).result.labels.tolist() == [-1] * 4
    assert model_a.k == 2


def test_a_new_sites_footer_is_no_topic(three_topics):
    footer = (
        "Subscribe today and receive our weekly newsletter with exclusive offers from trusted partners worldwide, "
        "or follow us on social media for breaking stories and competitions."
    )
    result, changes = Model.of(three_topics).update(
        [f"{text}. {footer}" for t in range(3) for text in made_up(t, 20, 1)]
    )
    assert not changes.new_clusters
    assert "newsletter" not in result.vocabulary


def test_a_new_language_gets_clusters_of_its_own(texts, tmp_path):
    fitted = docclust.cluster(texts("vi"), 6)
    fitted.save(tmp_path / "model")
    with editing(tmp_path / "model") as model:
        assert {row.status for row in model.update(texts("en")[:4]).result.documents} == {"outlier"}
    with editing(tmp_path / "model") as model:
        model.update(texts("en")[4:])
    result = docclust.load(tmp_path / "model").assign(texts("en"))
    assert {cluster.language for cluster in result.clusters[6:]} == {"en"}
    assert result.k >= 10
    assert (result.labels >= 6).mean() > 0.9
    assert (result.labels[:4] >= 6).sum() >= 3
    assert (model.predict(texts("vi")) == fitted.labels).all()


def test_medoids_stay_real_documents(set_a, weather):
    fitted = docclust.cluster(set_a, 2, method="medoids")
    batch = [Document(f"w{number}", text) for number, text in enumerate([*weather, "ngân hàng nâng lãi suất"])]
    result = Model.of(fitted).update(batch).result
    *old, new = [cluster.representative for cluster in result.clusters]
    assert old == [cluster.representative for cluster in fitted.clusters]
    assert result.labels[int(new[1:])] == 2
    assert result.labels[: len(weather)].tolist() == [2] * len(weather)


@settings(max_examples=25)
@given(data=st.data())
def test_any_batches_leave_a_model_that_loads_and_repeats_itself(data, tmp_path_factory):
    words = [
        "ngân hàng",
        "lãi suất",
        "bóng đá",
        "cầu thủ",
        "ngan hang",
        "mưa",
        "bão",
        "the storm is",
        "rain",
        "và",
        "ở",
        "дом",
    ]
    batches = st.lists(st.lists(st.sampled_from(words), max_size=5).map(" ".join), min_size=1, max_size=12)
    options = [{}, {"plain": True}, {"outliers": False}, {"method": "fuzzy"}, {"method": "pam"}, {"depth": 2}]
    first = ["ngân hàng giảm lãi suất", "cầu thủ yêu bóng đá", *data.draw(batches)]
    path = tmp_path_factory.mktemp("models") / "model"
    docclust.cluster(first, data.draw(st.integers(1, 2)), **data.draw(st.sampled_from(options))).save(path)
    for batch in data.draw(st.lists(batches, min_size=1, max_size=3)):
        with editing(path) as model:
            labels = model.labels
            result = model.update(batch).result
        model = docclust.load(path)
        assert model.predict(batch).tolist() == result.labels.tolist()
        assert labels.items() <= model.labels.items()
        assert model.update(batch).changes.learned == 0
        np.testing.assert_allclose(np.linalg.norm(result.centroids, axis=1), 1, atol=1e-4)


def test_a_models_size_is_bounded(three_topics, monkeypatch, tmp_path):
    monkeypatch.setattr("docclust.model.memory._ENTRIES", 1000)
    monkeypatch.setattr("docclust.model.terms.MOST_RARE_TERMS", 50)
    monkeypatch.setattr("docclust.model.terms.MOST_TERMS", 200)
    model, rng = Model.of(three_topics), np.random.default_rng(0)
    for seed in range(1, 6):
        junk = ["".join(rng.choice(list("bcdfgkxz"), 9)) for _ in range(200)]
        model.update([f"{text} {junk[n]} {junk[100 + n // 2]}" for n, text in enumerate(made_up(seed % 3, 100, seed))])
    model.save(tmp_path / "model")
    with np.load(tmp_path / "model") as arrays:
        assert len(arrays["terms.key"]) <= 250
        assert len(arrays["rows.digest"]) <= 150
        assert len(arrays["results.digest"]) == 800
    assert (model.predict(made_up(0, 20, seed=9)) == three_topics.labels[0]).all()


def test_the_command_says_what_changed_and_keeps_the_users_labels(run, saved_a, weather, tmp_path):
    done = run("update", saved_a, "--rename", "1=Tiền = bạc", "--format", "json")
    assert done.stderr == "Renamed cluster 1: Tiền = bạc.\n"
    assert json.loads(done.stdout)["clusters"][1] == {"id": 1, "label": "Tiền = bạc"}
    done = run("update", saved_a, lines(tmp_path / "new.txt", weather), "--lines", "--format", "json")
    assert "Learned 4 new documents" in done.stderr
    assert "Opened cluster 2" in done.stderr
    assert [row["cluster"] for row in json.loads(done.stdout)["documents"]] == [2] * 4
    assert docclust.load(saved_a).labels[1] == "Tiền = bạc"
    saved = saved_a.read_bytes()
    assert "4 rows had been learned before" in run("update", saved_a, tmp_path / "new.txt", "--lines").stderr
    assert saved_a.read_bytes() == saved
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.docclust", "new.txt"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 2),
        (["--rename", "Banks"], 2),
        (["--rename", "7=Banks"], 2),
        (["--rename", "0= "], 2),
        (["--rename", "0=A", "-o", "report.csv"], 2),
        (["--rename", "0=A", "absent"], 1),
    ],
)
def test_a_wrong_call_gets_one_line_and_changes_nothing(run, saved_a, arguments, code):
    saved = saved_a.read_bytes()
    done = run("update", saved_a, *arguments)
    assert (done.returncode, done.stderr.count("\n"), saved_a.read_bytes()) == (code, 1, saved)


def test_a_second_updater_waits_and_loses_nothing(saved_a, weather, tmp_path):
    command = [sys.executable, "-m", "docclust", "update", saved_a, lines(tmp_path / "new.txt", weather), "--lines"]
    with editing(saved_a) as model:
        other = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert b"Waiting" in other.stderr.readline()
        model.rename(0, "Mine")
    other.communicate()
    model = docclust.load(saved_a)
    assert (other.returncode, model.k, model.labels[0]) == (0, 3, "Mine")


def test_many_updaters_take_turns(saved_a):
    def count():
        for _ in range(4):
            with editing(saved_a) as model:
                model.rename(0, model.labels[0] + "+")

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert docclust.load(saved_a).labels[0].count("+") == 16


def test_saving_never_undoes_anothers_update(saved_a, weather):
    one, other = docclust.load(saved_a), docclust.load(saved_a)
    one.update(weather)
    one.save(saved_a)
    one.save(saved_a)
    with pytest.raises(InputError, match="has changed since it was loaded"):
        other.save(saved_a)
    assert docclust.load(saved_a).k == 3


def test_a_crash_while_saving_leaves_the_model_and_no_lock(saved_a, weather):
    saved = saved_a.read_bytes()
    script = """
import os, sys, docclust.model
os.fsync = os._exit
with docclust.model.editing(sys.argv[1]) as model:
    model.rename(0, "lost")
"""
    assert subprocess.run([sys.executable, "-c", script, saved_a], check=False).returncode > 1
    assert saved_a.read_bytes() == saved
    with editing(saved_a) as model:
        model.update(weather)
    assert docclust.load(saved_a).k == 3
