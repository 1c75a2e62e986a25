import json
import random

import pytest

from docclust.stages import fitting


@pytest.fixture
def crawl(tmp_path, articles, monkeypatch):
    """Makes a file of many parts and far more documents than the sample, sorted by topic. Returns it and the topics."""
    monkeypatch.setattr(fitting, "SAMPLE_ROWS", 600)
    monkeypatch.setattr("docclust.read.lines.PART_BYTES", 50_000)
    chance, rows = random.Random(0), []
    for topic in sorted({topic for _, _, topic in articles}):
        words = " ".join(text for text, language, own in articles if (language, own) == ("vi", topic)).split()
        for _ in range(500):
            starts = [chance.randrange(len(words)) for _ in range(15)]
            rows.append((topic, ", ".join(" ".join(words[start : start + 3]) for start in starts)))
    rows += rows[:10]
    path = tmp_path / "crawl.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for _, text in rows), encoding="utf-8")
    return path, [topic for topic, _ in rows]
