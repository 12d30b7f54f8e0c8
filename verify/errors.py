"""The error that a user can put right."""


class InputError(ValueError):
    """Bad input. The message is a sentence that names the cause and, if there is one, the fix.

    >>> from certiform import InputError, prove
    >>> try:
    ...     prove("x > 0", timeout=0)
    ... except InputError as error:
    ...     print(error)
    The timeout must be a positive number of seconds.
    """
