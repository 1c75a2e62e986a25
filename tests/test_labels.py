import docclust


def test_a_label_does_not_shout_but_keeps_abbreviations():
    texts = ["KHÔNG VÀO ĐƯỢC TÀI KHOẢN", "UBND TP họp", "họp với UBND TP", "UBND TP ra thông báo"]
    assert {cluster.label.split(", ")[0] for cluster in docclust.cluster(texts, 2).clusters} == {
        "không vào được tài khoản",
        "UBND TP",
    }


def test_a_name_is_kept_whole_with_its_capitals():
    texts = ["Fans cheer as Manchester United win", "A loss for Manchester United", "Is Manchester United for sale?"]
    assert docclust.cluster(texts, 1).clusters[0].label.split(", ")[0] == "Manchester United"


def test_a_label_does_not_repeat_a_root():
    texts = ["trade with Japan and Japanese cars", "Japanese exports from Japan", "Japan backs Japanese trade"]
    assert docclust.cluster(texts, 1).clusters[0].label.count("Japan") == 1
