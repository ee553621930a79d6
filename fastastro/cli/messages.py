"""Put the library's messages in the command line's words."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import fastastro as fa

# Python arguments whose option is spelled another way.
_OPTIONS = re.compile(
    r"(?<!-)\b((min|max)_(period|frequency|fdot|samples)"
    r"|n_resamples|n_frequencies|confidence_level|block_length)\b"
)


@contextmanager
def naming_options() -> Iterator[None]:
    """Spell the Python arguments in an error as options."""
    try:
        yield
    except fa.InputError as error:
        message = _OPTIONS.sub(lambda found: "--" + found[0].replace("_", "-"), str(error))
        raise fa.InputError(message) from None


@contextmanager
def naming_columns(columns: Mapping[str, object]) -> Iterator[None]:
    """The same, with rows counted from 1, and an opening argument replaced by its column."""
    try:
        with naming_options():
            yield
    except fa.InputError as error:
        message = re.sub(r"\brow (\d+)\b", lambda found: f"row {int(found[1]) + 1}", str(error))
        argument, _, rest = message.partition(" ")
        if given := columns.get(argument):
            names = given if isinstance(given, list) else [given]
            message = f"column {', '.join(map(repr, names))} {rest}"
        raise fa.InputError(message) from None
