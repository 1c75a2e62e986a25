"""Errors that users are meant to read: one line with the cause and the way out."""


class DocclustError(ValueError):
    exit_code = 1


class InputError(DocclustError):
    """The input cannot be used."""


class UsageError(DocclustError):
    """The call itself is wrong, whatever the input."""

    exit_code = 2


NO_WORDS = "no usable words remain: the documents are empty or hold only stop words, numbers and punctuation"
CHANGED = "a source has changed or gone since it was read; cluster it again"
