"""The error that a user can put right."""


class InputError(ValueError):
    """Bad input. The message is a sentence that names the cause and, if there is one, the fix."""
