"""The one error that bad input raises."""


class InputError(ValueError):
    """Input that cannot be analysed. The message names the argument, the cause and the cure."""
