import pytest

import docclust


def test_a_label_does_not_shout_but_keeps_abbreviations():
    texts = ["KHÔNG VÀO ĐƯỢC TÀI KHOẢN", "UBND TP họp", "họp với UBND TP", "UBND TP ra thông báo"]
    assert {cluster.label.split(", ")[0] for cluster in docclust.cluster(texts, 2).clusters} == {
        "không vào được tài khoản",
        "UBND TP",
    }


def test_a_shouted_comment_does_not_decide_how_a_word_is_spelled():
    cluster = docclust.cluster(["I WANT A REFUND NOW", "refund please", "refund is late"], 1).clusters[0]
    assert cluster.label.split(", ")[0] == cluster.terms[0].term == "refund"
    assert "Voucher" in docclust.cluster(["CẦN VOUCHER GẤP", "VOUCHER LỖI RỒI", "Voucher hết hạn"], 1).vocabulary
    assert phrases(["ĐÈN MỚI MUA ĐÃ HỎNG", "mua tang vo", "se mua them", "toi mua roi"])[0] == "mua"


def test_a_name_is_kept_whole_with_its_capitals():
    texts = ["Fans cheer as Manchester United win", "A loss for Manchester United", "Is Manchester United for sale?"]
    assert docclust.cluster(texts, 1).clusters[0].label.split(", ")[0] == "Manchester United"


def test_a_label_does_not_repeat_a_root():
    texts = ["trade with Japan and Japanese cars", "Japanese exports from Japan", "Japan backs Japanese trade"]
    assert docclust.cluster(texts, 1).clusters[0].label.count("Japan") == 1


def phrases(texts):
    return docclust.cluster(texts, 1).clusters[0].label.split(", ")


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        (["Bộ GD-ĐT họp", "theo Bộ GD-ĐT", "gửi Bộ GD-ĐT"], "Bộ GD-ĐT"),
        (["Sở GD&ĐT họp", "theo Sở GD&ĐT", "gửi Sở GD&ĐT"], "Sở GD&ĐT"),
        (["a loss at Wal-Mart", "is Wal-Mart for sale", "the rise of Wal-Mart"], "Wal-Mart"),
        (["a lost e-mail", "the e-mail is late", "send an e-mail"], "e-mail"),
        (["hạt giống số 1 thua", "loại hạt giống số 4", "hạt giống số 7 rút lui"], "hạt giống"),
        (["theo ông Milosevic", "với ông Milosevic", "của ông Milosevic"], "Milosevic"),
        (["nv cau có", "gặp nv rồi", "nv đâu"], "nhân viên"),
    ],
)
def test_a_phrase_starts_and_ends_where_a_reader_would(wording, expected):
    assert phrases(wording)[0] == expected


def test_a_unit_does_not_lead():
    texts = ["vàng lên 3 triệu đồng", "bán vàng được 5 triệu đồng", "mất 7 triệu đồng vì vàng", "nộp 2 triệu đồng"]
    assert phrases(texts)[0] == "vàng"


def test_a_part_of_several_names_does_not_lead():
    names = ["Oanh", "Huyền", "Tâm", "Lụa", "Nhung"]
    verbs = ["khen", "đón", "mời", "hỏi", "chọn"]
    texts = [f"đua xong, {verb} Nguyễn Thị {name}" for verb, name in zip(verbs, names, strict=True)]
    assert "Nguyễn" not in phrases(texts)[0]


def test_initials_do_not_repeat_their_name():
    texts = ["GM is the name for General Motors", "General Motors, or GM", "a loss at General Motors hurts GM"]
    assert len({"GM", "General Motors"} & set(phrases(texts))) == 1


def test_a_denial_of_nothing_in_particular_does_not_lead():
    texts = ["chẳng thấy đâu, shipper ơi", "gọi shipper, chẳng thấy gì", "chờ mà chẳng thấy", "shipper trễ"]
    assert phrases(texts)[0] == "shipper"


def test_a_name_with_accents_comes_before_one_without():
    texts = ["phuc vu te", "phuc vu kem", "lai phuc vu cham", "thái độ xấu", "thái độ lạ", "xem thái độ"]
    assert phrases(texts)[0] == "thái độ"
