"""What may be a name, and when two names are the same."""

import unicodedata

from depthface.errors import DepthfaceError

MAX_NAME_LENGTH = 100

# Byte-order marks, zero-width spaces and direction marks come along unseen when a name is pasted.
_PASTED_ALONG = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
# These reverse or reorder the text that follows them on a line.
_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
# Unicode files these as letters and symbols, but they draw nothing.
_FILLERS = frozenset("\u115f\u1160\u3164\uffa0\u2800")


def clean_name(text: str) -> str:
    """The name as it is stored: composed, with single spaces, and safe to print."""
    name = text.translate(_PASTED_ALONG).strip()
    for character in name:
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in _DIRECTION_CONTROLS:
            raise DepthfaceError(
                f"The name holds a character that cannot be printed (U+{ord(character):04X}). "
                "Type it again as one line of plain text."
            )
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if all(unicodedata.category(each) in ("Zs", "Cf", "Mn", "Me") or each in _FILLERS for each in name):
        raise DepthfaceError("The name is blank. Give the name that this person should be shown by.")
    if len(name) > MAX_NAME_LENGTH:
        raise DepthfaceError(f"The name is too long. Use at most {MAX_NAME_LENGTH} characters.")
    return name


def name_key(text: str) -> str:
    """Equal for names that differ only by case, spacing, Unicode form or invisible characters."""
    visible = "".join(each for each in text if unicodedata.category(each) not in ("Cf", "Cs"))
    # Folding can undo normalization and the other way round, so Unicode's caseless match does each twice.
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFD", visible).casefold()).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())
