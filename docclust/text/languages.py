"""Which stretches of a document are Vietnamese, with or without accents, and which are English."""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docclust.jit import kernel
from docclust.text.arrays import Ids, Mask, Offsets
from docclust.text.spelling import visible
from docclust.text.syllables import Origin, Role


class Language(IntEnum):
    VI = 0
    EN = 1
    OTHER = 2

    @property
    def code(self) -> str:
        return self.name.lower()


class Mode(IntEnum):
    """How a token is read."""

    ACCENTED = 0
    BARE = 1  # Vietnamese typed without accents
    ENGLISH = 2


class Reading(NamedTuple):
    modes: NDArray[np.uint8]  # of each token
    languages: NDArray[np.uint8]  # of each document
    sure: Mask  # false for a few words that could be in either language, such as a product's name


# Evidence for Vietnamese by Origin. Accented text borrows freely, so there a foreign word says next to nothing.
_EVIDENCE = np.array(
    [
        [0, 5, 2, 0, -1, -5, -2, -2, -2],
        [0, 5, 2, 0, -1, -5, -0.02, -0.02, -0.02],
    ],
    np.float32,
)
_SWITCH = 3.0  # the evidence that a change of language costs
_ACCENTED_SHARE = 0.15
_THIRD_SHARE = 0.18
_SURE_LENGTH = 12
_BARE_RUN = 6  # syllables in a row without an accent, which ordinary Vietnamese hardly ever has
# A letter that only Vietnamese has, or an accented word drawn out: `Đắk`, `dịchvụ`, `quáaaa`.
_LOOSELY_VIETNAMESE = re.compile(r"[ơưạ-ỹ]|^[a-zđ]*[àáâãèéêìíòóôõùúýăĩũ][a-z]*?([a-zà-ý])\1\1")
_LATIN_SCRIPT = re.compile("[ -\u024f\u2019]+|[\u0391-\u03c9]")  # or one Greek letter, which is a symbol


def with_loose_spellings(forms: list[str], syllables: np.ndarray) -> np.ndarray:
    """Look again at the words that seem to be of a third language.

    Some can only be Vietnamese. Any other in Latin script may be borrowed (`café`), and says no more than a function
    word does.
    """
    origins = syllables["origin"]
    for row in np.flatnonzero(origins == Origin.THIRD_LETTERS).tolist():
        form = visible(forms[row])
        if _LOOSELY_VIETNAMESE.search(form.lower()):
            origins[row] = Origin.ACCENTED
        elif _LATIN_SCRIPT.fullmatch(form):
            origins[row] = Origin.THIRD_FUNCTION if len(form) > 1 else Origin.LATIN
    return syllables


@kernel
def _read(ids: Ids, offsets: Offsets, syllables: np.ndarray, forced: int, reading: Reading) -> None:
    modes = reading.modes
    seen = np.zeros(_EVIDENCE.shape[1], np.int64)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        seen[:] = names = 0
        for at in range(first, last):
            syllable = syllables[ids[at]]
            seen[syllable.origin] += 1
            names += syllable.title & (syllable.origin == Origin.THIRD_FUNCTION.value)  # `Müller`, `Los Angeles`
        words, accented = last - first - seen[Origin.NONE.value], seen[Origin.ACCENTED.value]
        functions = seen[Origin.ENGLISH_FUNCTION.value]
        evidence = _EVIDENCE[1 if accented > max(_ACCENTED_SHARE * words, 6 * functions) else 0]

        # Viterbi over two states needs only their difference: how far Vietnamese is ahead, clipped by the switch.
        lead = 0.0
        for at in range(first, last):
            lead = min(max(lead, -_SWITCH), _SWITCH) + evidence[syllables[ids[at]].origin]
            modes[at] = 0 if lead > _SWITCH else 1 if lead < -_SWITCH else 2
        # A tie, as in `ship nhanh`, goes to Vietnamese, which borrows English words far more than the reverse.
        english = lead < 0 or (lead == 0 and seen[Origin.BARE.value] == 0)
        english = english if forced < 0 else forced == Language.EN.value
        english_words = 0
        for at in range(last - 1, first - 1, -1):
            if forced < 0 and modes[at] < 2:
                english = modes[at] == 1
            modes[at] = Mode.ENGLISH.value if english else Mode.ACCENTED.value
            english_words += english and syllables[ids[at]].origin != Origin.NONE.value

        typed_bare = 2 * accented < words - english_words - seen[Origin.LATIN.value] * (english_words == 0)
        start, marked, plain = first, 0, 0
        for at in range(first, last):
            syllable = syllables[ids[at]]
            marked += syllable.origin == Origin.ACCENTED.value
            plain += Origin.BARE.value <= syllable.origin <= Origin.SHARED_FUNCTION.value
            if syllable.role == Role.END.value or at == last - 1:
                if marked <= plain if typed_bare or accented == 0 else marked == 0 and plain >= _BARE_RUN:
                    for place in range(start, at + 1):
                        modes[place] = max(modes[place], Mode.BARE.value)
                start, marked, plain = at + 1, 0, 0

        letters = seen[Origin.THIRD_LETTERS.value]
        third = letters + seen[Origin.THIRD_FUNCTION.value]
        foreign = (third - names >= 3 or 2 * letters > words) and third >= _THIRD_SHARE * words
        if forced < 0 and foreign and third > 2 * functions and third > 2 * accented:
            reading.languages[document] = Language.OTHER.value
        elif english_words == words or english_words > accented + seen[Origin.BARE.value]:
            reading.languages[document] = Language.EN.value
            reading.sure[document] = functions > 1 or words >= _SURE_LENGTH
        else:
            # English borrows too: `I love phở and bánh mì`.
            bare, latin = seen[Origin.BARE.value], seen[Origin.LATIN.value]
            enough = accented > 1 + 2 * functions or bare > 3
            reading.sure[document] = enough and (accented + bare > latin or words >= _SURE_LENGTH)


def read_languages(ids: Ids, offsets: Offsets, syllables: np.ndarray, forced: Language | None) -> Reading:
    documents = len(offsets) - 1
    reading = Reading(np.empty(len(ids), np.uint8), np.zeros(documents, np.uint8), np.ones(documents, np.bool_))
    _read(ids, offsets, syllables, -1 if forced is None else int(forced), reading)
    return reading
