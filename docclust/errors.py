"""Errors that users are meant to read: one line with the cause and the way out."""


class DocclustError(ValueError):
    exit_code = 1


class InputError(DocclustError):
    """The input cannot be used."""


class UsageError(DocclustError):
    """The call itself is wrong, whatever the input."""

    exit_code = 2
