"""Students' names. They are only ever shown as text, so anything visible is welcome."""

import unicodedata

LONGEST = 30
JOINERS = "\u200c\u200d"  # invisible, but Persian and emoji need them
BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and signs that look like spaces


def tidy(name: str) -> str:
    """`name` as it is kept. A ValueError says, to the student, why it will not do."""
    # Marks of direction and other invisible signs come along when a name is pasted, and could garble its neighbours.
    kept = (sign for sign in name if sign in JOINERS or unicodedata.category(sign) != "Cf")
    name = " ".join(unicodedata.normalize("NFC", "".join(kept)).split())
    if len(name) > LONGEST:
        raise ValueError(f"A name can have {LONGEST} characters at most.")
    if any(unicodedata.category(sign) in ("Cc", "Cs") for sign in name):
        raise ValueError("That name has a character that cannot be shown.")
    if not any(unicodedata.category(sign)[0] in "LNPS" and sign not in BLANKS for sign in name):
        raise ValueError("Please type a name.")
    return name


def likeness(name: str) -> str:
    """Equal for names that differ only in letter case, width or invisible signs."""
    return "".join(sign for sign in unicodedata.normalize("NFKC", name).casefold() if sign not in JOINERS + BLANKS)
