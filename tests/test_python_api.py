"""The Python API as it is used from a notebook."""

import copy
import pickle

import numpy as np
import pytest

import docclust
from docclust import Document, InputError, TextVectorizer, UsageError


@pytest.fixture(params=["cluster", "predict", "assign", "update", "tokenize", "transform"])
def takes_texts(request, set_a):
    model = docclust.Model.of(docclust.cluster(set_a, 2))
    owners = (docclust, model, TextVectorizer().fit(set_a))
    return next(getattr(owner, request.param) for owner in owners if hasattr(owner, request.param))


@pytest.mark.parametrize("wrap", [str.encode, str.split, lambda text: (text, "label"), lambda text: {"text": text}])
def test_a_wrapped_text_is_refused_and_not_taken_for_empty(takes_texts, set_a, wrap):
    with pytest.raises(UsageError, match="pass strings"):
        takes_texts([*set_a, wrap(set_a[0])])


def test_a_table_is_refused(takes_texts, set_a):
    for table in ({"text": set_a}, np.array([set_a, set_a]), None):
        with pytest.raises(UsageError, match="column of text"):
            takes_texts(table)


def test_documents_may_be_made_of_a_tables_cells(set_a):
    nan = float("nan")
    rows = [Document(np.int64(7 + at), text, title=nan, url=nan, label=at // 3) for at, text in enumerate(set_a)]
    result = docclust.cluster([*rows, Document(13.0, nan, label=nan)], 2)
    assert [row.id for row in result.documents] == [str(number) for number in range(7, 14)]
    assert (result.agreement.ami, result.agreement.documents) == (1, 6)  # 0 is a label too
    assert repr(result.documents) == "<7 documents: 6 clustered, 1 empty>"
    assert docclust.tokenize(rows) == docclust.tokenize(set_a)


@pytest.mark.parametrize("option", [{"label_field": "topic"}, {"urls": "more.txt"}, {"lines": True}])
def test_options_for_files_are_not_ignored_with_texts(set_a, option):
    with pytest.raises(UsageError, match=f"{next(iter(option))} applies to files"):
        docclust.cluster(set_a, 2, **option)


@pytest.mark.parametrize("again", [copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))])
def test_a_result_can_be_pickled_and_outlives_its_temporary_files(again, set_a, tmp_path, monkeypatch):
    monkeypatch.setattr("docclust.read.parts._HELD_BYTES", 0)
    (sheet := tmp_path / "a.csv").write_text("\n".join(["text", *set_a * 500]), encoding="utf-8")
    for sources in (set_a, sheet):
        result = docclust.cluster(sources, 2)
        result.write(tmp_path / "before.csv")
        kept = again(result)
        result.plan.close()
        kept.write(tmp_path / "after.csv")
        assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()
        assert docclust.Model.of(kept).predict(set_a).tolist() == result.labels[:6].tolist()


def test_a_topic_needs_a_name(set_a):
    with pytest.raises(UsageError, match="blank"):
        docclust.cluster(set_a, 2, topics={" ": ["lãi suất"]})


def test_an_indented_comment_in_a_word_list_drops_no_word(tmp_path):
    (words := tmp_path / "stop.txt").write_text("shop\n  # perhaps also refund, delivery\n", encoding="utf-8")
    assert docclust.tokenize("shop delivery", terms=True, stop_words=words) == ["delivery"]


@pytest.mark.parametrize("stop_words", [["sp", "KO"], ["sản phẩm", "không"]])
def test_a_stop_word_is_dropped_in_shorthand_and_in_full(stop_words):
    texts = ["sp này ko bền", "sản phẩm này không bền"]
    assert docclust.tokenize(texts, terms=True, stop_words=stop_words) == [["bền"], ["bền"]]


def test_too_high_a_min_df_is_named_as_the_cause(set_a):
    with pytest.raises(InputError, match="lower min_df"):
        TextVectorizer(min_df=4).fit(set_a)
