"""Text in a normal form, and text that is safe to print."""

import re
import unicodedata


def normal(text: str) -> str:
    """Text without the differences that no reader would notice: width, and the shape of apostrophes."""
    return unicodedata.normalize("NFKC", text).replace("’", "'").replace("\r\n", "\n")


def printable(text: str) -> str:
    """Text in which no control character can act on a terminal."""
    controls = "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(controls, lambda match: match[0].encode("unicode_escape").decode(), text)
