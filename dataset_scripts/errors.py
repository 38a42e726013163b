"""The one error that a user's mistake raises."""


class InputError(ValueError):
    """Bad input. The message says what was expected, what arrived, where, and the fix.

    Commands print it without a traceback.
    """
