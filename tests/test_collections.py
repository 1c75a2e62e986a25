"""What real collections hold besides topics: copies, footers, missing accents, other languages; and steering."""

import json
import random
import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import silhouette_score

import docclust
from docclust import Document, InputError

FOOTERS = [
    "Bản quyền thuộc về tòa soạn. Cấm sao chép dưới mọi hình thức nếu không có sự chấp thuận bằng văn bản. " * 3,
    "Hãy chia sẻ bài viết này với bạn bè và đăng ký nhận bản tin mỗi sáng qua thư điện tử của chúng tôi nhé. " * 3,
]
FRENCH = "Le gouvernement a annoncé une baisse des impôts pour les entreprises dans les régions du nord."


def in_language(articles, wanted):
    texts, _, topics = zip(*(article for article in articles if article[1] == wanted), strict=True)
    return list(texts), list(topics)


def bare(text):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).replace("đ", "d").replace("Đ", "D")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda row, text: text if row % 3 else text.encode().decode("latin-1"),
        lambda row, text: text if row % 2 else bare(text),
        lambda row, text: bare(text),
        lambda row, text: f"{text}\n{FOOTERS[row % 2]}",
    ],
)
def test_clusters_follow_topics_not_damage(articles, spoil):
    texts, topics = in_language(articles, "vi")
    result = docclust.cluster([spoil(row, text) for row, text in enumerate(texts)], 6)
    assert ami(topics, result.documents.nearest) > 0.9
    assert not {"tòa soạn", "bản tin"} & {term.term for cluster in result.clusters for term in cluster.terms}
    assert not any("Ã" in row.title or "á»" in row.title for row in result.documents)


def test_bare_words_join_accented_ones_which_stay_apart(set_a):
    result = docclust.cluster([*set_a, *map(bare, set_a), "bán bàn cho bạn"], 3)
    assert result.labels[:6].tolist() == result.labels[6:12].tolist()
    assert {"bán", "bàn", "bạn", "lãi suất"} <= set(result.vocabulary)
    assert "lai suat" not in result.vocabulary


def test_a_bare_stop_word_counts_for_a_word_that_the_collection_uses():
    result = docclust.cluster(["mã hết hạn", "nhập mã lỗi", "giao chậm", "giao trễ", "ma khong dung duoc"], 2)
    assert result.vectors[4, result.vocabulary.index("mã")] > 0


def test_short_comments():
    lines = (Path(__file__).parent / "data" / "comments.jsonl").read_text(encoding="utf-8").splitlines()
    texts, topics = zip(*((row["text"], row["label"]) for row in map(json.loads, lines)), strict=True)
    nearest = docclust.cluster(list(texts), 6).documents.nearest
    assert ami(topics, nearest) > 0.5
    assert ami([bare(text) == text for text in texts], nearest) < 0.02


def test_a_compound_counts_for_its_syllables_only_in_a_short_text():
    texts = ["tăng giá", "tang gia", "giá cao", "giá rẻ", "tăng giá. " * 31]

    def priced(**options):
        result = docclust.cluster(texts, 1, **options)
        return (result.vectors[:, result.vocabulary.index("giá")].toarray().ravel() > 0).tolist()

    assert priced() == [True, True, True, True, False]
    assert priced(plain=True) == priced(phrases=["tăng giá"]) == [False, False, True, True, False]


def test_copies_count_once_and_stay_together(articles):
    texts, _ = in_language(articles, "vi")
    copies = [texts[0].upper(), texts[0] + "\nTheo báo địa phương.", "Tin mới\n" + texts[0].split("\n", 1)[1]]
    result = docclust.cluster(texts + copies, 6)
    group = [result.documents[row] for row in (0, 48, 49, 50)]
    (original,) = (row.id for row in group if row.duplicate_of is None)
    assert {(row.cluster, row.duplicate_of or row.id) for row in group} == {(group[0].cluster, original)}
    assert result.clusters[0].size == result.clusters[0].distinct + 3
    assert np.array_equal(
        docclust.cluster(texts + texts[:9], 6).vectors[:48].data, docclust.cluster(texts, 6).vectors.data
    )


def test_a_much_reposted_article_is_a_copy_not_a_footer(articles):
    texts, _ = in_language(articles, "en")
    result = docclust.cluster(texts + [f"{texts[0]}\nPosted by editor {'x' * number}" for number in range(2, 30)], 6)
    assert sum(row.duplicate_of is not None for row in result.documents) == 28
    assert not len(result.space.passages.keys)


def test_a_sentence_that_many_comments_share_is_their_topic():
    complaints = [
        "Tôi không thể đăng nhập vào ứng dụng từ sáng nay.",
        "Đơn hàng của tôi vẫn chưa được giao đến nơi.",
        "Tài khoản của tôi bị trừ tiền hai lần liên tiếp.",
    ]
    aside = "mong shop kiểm tra giúp sớm nhé mình đang cần gấp gọi mãi chẳng ai nghe"
    asides, chance = aside.split(), random.Random(0)
    texts = [f"{complaints[row % 3]} {' '.join(chance.sample(asides, chance.randint(2, 16)))}" for row in range(150)]
    assert ami([row % 3 for row in range(150)], docclust.cluster(texts, 3).documents.nearest) > 0.95


def test_a_short_prompt_is_ignored_in_pages(articles):
    texts = [
        f"{text}\nSubscribe to our zany newsletter for daily giveaways." for text in in_language(articles, "en")[0]
    ]
    assert "zany" not in docclust.cluster(texts, 6).vocabulary


def test_filled_in_forms_keep_their_wording(articles):
    texts, topics = in_language(articles, "en")
    forms = [texts[topics.index(topic)].split()[:70] for topic in sorted(set(topics))[:3]]

    def filled(row):
        return " ".join(f"name{row}x{at}" if at % 20 == 10 else word for at, word in enumerate(forms[row % 3]))

    result = docclust.cluster([filled(row) for row in range(90)], 3)
    assert ami([row % 3 for row in range(90)], result.documents.nearest) == pytest.approx(1)


def test_a_disclaimer_far_longer_than_the_texts_does_not_make_them_copies(articles):
    texts, _ = in_language(articles, "en")
    notes, disclaimer = [" ".join(text.split()[:20]) for text in texts[3:]], " ".join(texts[:3])
    result = docclust.cluster([f"{note}\n{disclaimer}" for note in notes], 6)
    assert not any(row.duplicate_of for row in result.documents)
    assert set(result.vocabulary) == set(docclust.cluster(notes, 6).vocabulary)


def test_short_texts_are_copies_only_when_identical():
    texts = [
        "đã nhận được hàng rồi, cảm ơn shop",
        "ĐÃ NHẬN ĐƯỢC HÀNG RỒI cảm ơn shop!",
        "chưa nhận được hàng rồi, cảm ơn shop",
    ]
    assert [row.duplicate_of is not None for row in docclust.cluster(texts, 1).documents] in ([0, 1, 0], [1, 0, 0])


@pytest.mark.parametrize("k", [None, 7])
@pytest.mark.parametrize("complaint", ["bưu kiện thất lạc, shipper biến mất", "I cannot log in to my account"])
def test_one_complaint_from_many_customers_is_a_large_cluster(articles, complaint, k):
    texts, _ = in_language(articles, "vi")
    result = docclust.cluster(texts + [complaint] * 400, k)
    assert (result.labels[48:] == 0).all()
    assert k or (result.clusters[0].size, result.clusters[0].distinct) == (400, 1)


@pytest.mark.parametrize("k", [None, 6])
@pytest.mark.parametrize("complaint", ["Tôi muốn hủy gói bảo hiểm xe máy", "không xuất hóa đơn đỏ cho công ty"])
def test_a_cluster_that_is_mostly_one_complaint_is_named_for_it(complaint, k):
    lines = (Path(__file__).parent / "data" / "comments.jsonl").read_text(encoding="utf-8").splitlines()
    result = docclust.cluster([json.loads(line)["text"] for line in lines] + [complaint] * 400, k)
    assert result.clusters[0].label.split(", ")[0].lower() in complaint.lower()


def test_a_handful_in_another_language_costs_no_cluster(articles):
    (texts, topics), (english, _) = in_language(articles, "vi"), in_language(articles, "en")
    pile = [*texts, *english[:3], FRENCH]
    result = docclust.cluster(pile, 6)
    assert ami(topics, result.documents.nearest[:48]) > 0.9
    assert [(row.status, row.language) for row in result.documents[48:]] == [("outlier", "en")] * 3 + [
        ("outlier", "other")
    ]
    assert "other than Vietnamese and English" in result.documents[-1].reason
    assert (docclust.cluster(pile, 6, outliers=False).labels >= 0).all()


@pytest.mark.parametrize("change", [lambda lines: lines[::-1], lambda lines: lines[:2], lambda lines: None])
def test_vectors_are_never_made_from_a_changed_source(set_a, tmp_path, change):
    path = tmp_path / "rows.jsonl"  # padded, since a small file is not read again but kept
    lines = [json.dumps({"text": text + " " * 700_000}) + "\n" for text in [*set_a, FRENCH]]
    path.write_text("".join(lines), encoding="utf-8")
    result = docclust.cluster(path, 2)
    assert result.vectors_at(np.arange(7)).shape[0] == 7
    path.unlink()
    if changed := change(lines):
        path.write_text("".join(changed), encoding="utf-8")
    with pytest.raises(InputError, match="changed or gone"):
        result.vectors_at(np.arange(7))


def test_a_notice_says_when_many_are_set_apart_for_their_language(set_a):
    assert "20 of 26" in docclust.cluster(set_a + [f"{FRENCH} {row}" for row in range(20)], 2).notices[-1]
    assert not docclust.cluster([*set_a, FRENCH], 2).notices


def test_only_a_third_language():
    with pytest.raises(InputError, match="--language en"):
        docclust.cluster([FRENCH, FRENCH + " Et les écoles."])


def test_a_stranger_is_an_outlier(articles):
    texts, _ = in_language(articles, "en")
    stranger = "Basalt forms when lava cools quickly, while granite crystallises from magma deep in the crust."
    row = docclust.cluster([*texts, stranger], 6).documents[-1]
    assert (row.status, row.cluster) == ("outlier", None)


def test_random_words_are_called_weak(articles):
    words, chance = " ".join(in_language(articles, "en")[0]).split(), random.Random(0)
    result = docclust.cluster([" ".join(chance.choices(words, k=60)) for _ in range(200)])
    assert result.weak
    assert "weak" in result.notices[0]


def test_k_range(corpus):
    assert 3 <= docclust.cluster(corpus, k_range=(3, 5)).k <= 5
    assert 20 <= docclust.cluster(corpus, k_range=(20, 22)).k <= 22


def test_a_seeded_topic_joins_the_languages(corpus, articles, tmp_path):
    topics = tmp_path / "topics.txt"
    topics.write_text("# mine\nBóng đá / football: cầu thủ, huấn luyện viên, goals, football\n", encoding="utf-8")
    result = docclust.cluster(corpus, 11, topics=topics)
    named = result.clusters[0]
    assert (named.label, named.language) == ("Bóng đá / football", "vi+en")
    assert [articles[row][2] for row in np.flatnonzero(result.labels == 0)] == ["football"] * 16
    with pytest.raises(docclust.UsageError, match="joins two languages"):
        docclust.cluster(corpus, 11, topics=topics, method="fuzzy")
    with pytest.raises(InputError, match="'Space'"):
        docclust.cluster(corpus, topics={"Space": ["astronaut"]})


def test_subclusters(articles):
    texts, topics = in_language(articles, "en")
    result = docclust.cluster(texts, 2, depth=2)
    assert ami(topics, [f"{row.cluster}.{row.subcluster}" for row in result.documents]) > 0.7
    for cluster in result.clusters:
        inside = result.documents.subcluster[result.labels == cluster.id]
        assert [child.size for child in cluster.subclusters] == np.bincount(inside).tolist()
        assert all(child.label and child.label != cluster.label for child in cluster.subclusters)


def test_own_labels_are_compared_and_never_fitted(articles):
    texts, topics = in_language(articles, "vi")
    result = docclust.cluster(
        [Document(str(row), texts[row], label=topics[row]) for row in range(48)], 5, outliers=False
    )
    assert result.labels.tolist() == docclust.cluster(texts, 5, outliers=False).labels.tolist()
    assert result.agreement.ami == pytest.approx(ami(topics, result.labels))
    assert result.agreement.purity == pytest.approx(5 / 6, abs=0.05)
    assert result.silhouette == pytest.approx(
        silhouette_score(result.vectors, result.labels, metric="cosine"), abs=1e-4
    )


def test_fuzzy_memberships_show_a_document_between_topics(articles):
    texts, topics = in_language(articles, "en")
    blend = texts[topics.index("football")] + texts[topics.index("health")]
    result = docclust.cluster([*texts, blend, ""], 6, method="fuzzy")
    shares = result.documents.memberships
    assert np.allclose(shares[:-1].sum(axis=1), 1, atol=1e-5)
    assert np.isnan(shares[-1]).all()
    assert shares[:-1].argmax(axis=1).tolist() == result.documents.nearest[:-1].tolist()
    homes = {result.labels[topics.index(topic)] for topic in ("football", "health")}
    assert set(np.argsort(shares[-2])[-2:]) == homes
    assert np.sort(shares[-2])[-2] > 3 * np.median(np.sort(shares[:-2])[:, -2])
