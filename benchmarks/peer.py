"""What a user would write without docclust: pyvi or nltk on all cores, then scikit-learn.

python -m benchmarks.peer FILE.jsonl K vi|en    prints each document's cluster, as JSON
"""

import json
import re
import sys
from collections.abc import Callable
from functools import cache
from multiprocessing import Pool
from pathlib import Path

from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer


@cache
def _analyser(language: str) -> Callable[[str], str]:
    words = re.compile(r"[^\W\d_]\w+").findall
    if language == "vi":
        from pyvi.ViTokenizer import tokenize

        return lambda text: " ".join(words(tokenize(text).lower()))
    from nltk.stem import SnowballStemmer

    stem = cache(SnowballStemmer("english").stem)
    return lambda text: " ".join([stem(word) for word in words(text.lower()) if word not in ENGLISH_STOP_WORDS])


def _analyse(text: str, language: str) -> str:
    return _analyser(language)(text)


def main() -> None:
    path, k, language = sys.argv[1:]
    with Path(path).open(encoding="utf-8") as lines, Pool() as pool:
        documents = pool.starmap(_analyse, [(json.loads(line)["text"], language) for line in lines], chunksize=200)
    few = len(documents) < 50
    vectorizer = TfidfVectorizer(
        analyzer=str.split, sublinear_tf=True, min_df=1 if few else 2, max_df=1.0 if few else 0.5
    )
    print(KMeans(int(k), random_state=0).fit_predict(vectorizer.fit_transform(documents)).tolist())


if __name__ == "__main__":
    main()
