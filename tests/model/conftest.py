import pytest

import docclust


@pytest.fixture
def model_a(set_a):
    return docclust.Model.of(docclust.cluster(set_a, 2))


@pytest.fixture
def saved_a(model_a, tmp_path):
    model_a.save(tmp_path / "a.docclust")
    return tmp_path / "a.docclust"


@pytest.fixture
def weather():
    return ["bão gây mưa lớn", "mưa lớn sau bão", "dự báo bão kèm mưa lớn", "bão tan, hết mưa lớn"]


@pytest.fixture(scope="session")
def texts(articles):
    def texts(language=None, topic=None, without=None):
        return [
            text
            for text, *own in articles
            if language in (None, own[0]) and topic in (None, own[1]) and own[1] != without
        ]

    return texts
