"""Faults in what the user gave. Their messages name the file and the cause, and never quote a note."""


class InputError(Exception):
    """A file or a patient cannot be used."""


class UsageError(InputError):
    """The call itself is wrong, so nothing was done."""
