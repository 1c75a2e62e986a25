"""How a span of words reads as a name."""

import re
from typing import NamedTuple

from docclust.labels.growing import JOINERS
from docclust.text.spelling import without_accents
from docclust.text.syllables import Role
from docclust.text.wordlists import shipped

_PARTICLES = frozenset(["in", "out", "up", "off", "down"])
_SAME_START = 5  # letters that make `Japan` and `Japanese` repeat each other
_JOINED = re.compile(r" (-) |(?<=[A-ZĐ]) (&) (?=[A-ZĐ]+\b)")
_TERM, _NEGATION = int(Role.TERM), int(Role.NEGATION)  # an enum's attributes are slow to reach


class Word(NamedTuple):
    text: str
    role: int
    english: bool
    term: int


class Phrase(NamedTuple):
    text: str
    score: float
    parts: frozenset[str]  # its syllables, stems and initials, to tell when two phrases repeat each other


def _is_syllable(word: Word) -> bool:
    return not word.english and " " not in word.text and word.text.islower()


def trimmed(words: list[Word], length: int, before_number: bool) -> list[Word]:
    """A span without function or vague words at its edges, save a leading negation and the `in` of `cannot log in`.

    `words` holds one more than the span's `length`, unless the document ends there.
    """
    if length == 1:
        return words[:1]
    roles = [word.role for word in words[:length]]
    terms = [place for place, role in enumerate(roles) if role == _TERM]
    if before_number and len(terms) > 1 and _is_syllable(words[length - 1]) and terms[-1] == length - 1:
        terms.pop()  # it belongs with the number: `hạt giống số 1`
    telling = [at for at in terms if words[at].text not in shipped("vague")] or terms
    if len(telling) == 1 and _is_syllable(words[telling[0]]):
        telling = terms  # `làm đẹp` is more than `đẹp`
    first, last = min(telling[0], roles.index(_NEGATION) if _NEGATION in roles else length), telling[-1] + 1
    while first > 1 and words[first - 1].text in JOINERS:  # `e-mail`
        first -= 2
    while last + 1 < length and words[last].text in JOINERS:  # `AT&T`
        last += 2
    if last < length and words[last].text.lower() in _PARTICLES:
        closes = last + 1 == len(words) or words[last + 1].role >= Role.STOP
        last += closes and roles[first] == _NEGATION
    return words[first:last]


def _readability(text: str, words: list[Word]) -> float:
    """Names, compounds and nouns say what a topic is; lone verbs and syllables seldom do."""
    if shipped("vague").issuperset(word.text.lower() for word in words if word.role == _TERM):
        return 0.25
    if " " in text:
        return 1.1 if words[0].english else 1.25 if any(" " in word.text for word in words) else 1.0
    if words[0].english:
        is_verb_or_adverb = text.endswith(("ed", "ly")) and not text.endswith("eed")
        return 0.5 if text.islower() and (len(text) < 3 or is_verb_or_adverb) else 1.0
    return 0.6 if len(text) < 3 or not text.isascii() else 0.9


def phrase_of(words: list[Word], merit: float) -> Phrase:
    text, parts = " ".join([word.text for word in words]), []
    for word in words:
        if word.role == _TERM:
            parts.append(str(word.term))
            parts += [part[:_SAME_START] for part in without_accents(word.text.lower()).split()]
    if len(words) > 2:
        text = _JOINED.sub(r"\1\2", text)
    if " " in text:
        parts.append(without_accents("".join([piece[0] for piece in text.lower().split()])))
        if text.isupper() and (text.count(" ") > 1 or not text.replace("Đ", "D").isascii()):
            text = text.lower()  # shouting, not an abbreviation
    return Phrase(text, merit * _readability(text, words), frozenset(parts))
