"""The short cuts that spare new words the stemmer's time change no stem."""

import random

from nltk.stem.snowball import EnglishStemmer

from docclust.text import syllables
from docclust.text.english import stem


def test_made_up_words_get_nltks_stems():
    rng, nltk = random.Random(0), EnglishStemmer()
    suffixes = [one for name, listed in vars(EnglishStemmer).items() if name.endswith("_suffixes") for one in listed]
    suffixes = [suffix for suffix in suffixes if suffix.isalpha()] + ["y", "ly", "ity", "ancy", "ogy", *"rtnml"]
    words = [
        "".join([*rng.choices("aeiouybltsnrgw", k=rng.randint(1, 6)), *rng.choices(suffixes, k=rng.randint(0, 2)), end])
        for end in ("", "", "s", "es", "ed", "ing", "'s") * 5000
    ]
    words += EnglishStemmer._EnglishStemmer__special_words
    assert [word for word in words if stem(word) != nltk.stem(word)] == []


def test_the_cache_of_words_is_bounded(monkeypatch):
    monkeypatch.setattr(syllables, "_REMEMBERED", 3)
    upper = syllables.remembered(str.upper)
    assert "".join(map(upper, "abcdeab")) == "ABCDEAB"
    assert len(upper.__self__) <= 3
