import docclust


def test_a_topic_that_joins_the_languages_keeps_both_through_an_update(articles):
    texts, topics = [text for text, _, _ in articles], {"Football": ["cầu thủ", "huấn luyện viên", "goals", "football"]}
    model = docclust.Model.of(docclust.cluster([text for row, text in enumerate(texts) if row % 4], 11, topics=topics))
    before = model.assign(texts[::4])
    model.update(["Ngân hàng giảm lãi suất cho vay", "The bank cut interest rates"])
    after = model.assign(texts[::4])
    assert abs(after.documents.similarity - before.documents.similarity).max() < 0.05
    assert {row.language for row in after.documents if row.cluster == 0} == {"vi", "en"}
