"""Users' text, made safe to show."""


def one_line(text: object) -> str:
    """``text`` without line breaks, or control codes from a file that a terminal would obey."""
    spaced = " ".join(str(text).split())
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in spaced)
