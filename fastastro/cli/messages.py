"""Put the library's messages in the command line's words."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import fastastro as fa

# Python arguments whose option is spelled another way.
_OPTIONS = re.compile(
    r"\b((min|max)_(period|frequency|fdot|samples)|n_resamples|confidence_level)\b"
)


@contextmanager
def naming_columns(columns: Mapping[str, object]) -> Iterator[None]:
    """Where an error opens with one of these Python arguments, name its column instead."""
    try:
        yield
    except fa.InputError as error:
        message = _OPTIONS.sub(lambda found: "--" + found[0].replace("_", "-"), str(error))
        message = re.sub(r"\brow (\d+)\b", lambda found: f"row {int(found[1]) + 1}", message)
        argument, _, rest = message.partition(" ")
        if given := columns.get(argument):
            names = given if isinstance(given, list) else [given]
            message = f"column {', '.join(map(repr, names))} {rest}"
        raise fa.InputError(message) from None
