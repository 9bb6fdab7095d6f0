"""Taking a wearer's name out of folder and event names."""

import re
import unicodedata

PARTICIPANT_CODE = re.compile(r"([a-z]|participant|subject|sub)?[-_ ]?\d+", re.IGNORECASE)


def pseudonym(video_sha256: str) -> str:
    """A participant code that nobody can trace to a name, since the original video is not shared."""
    return f"P{int(video_sha256, 16) % 10**6:06}"


def without_name(text: str, wearer: str | None, code: str) -> str:
    """`text` with `code` in place of the wearer's name or any word of it. Codes such as P07 stay."""
    if not wearer or PARTICIPANT_CODE.fullmatch(wearer.strip()):
        return text
    text, wearer = (unicodedata.normalize("NFC", each) for each in (text, wearer))
    words = re.findall(r"[^\W\d_]+", wearer)
    if not words:
        return text
    # Longest first, so that "Anna Smith" becomes one code and "Ann" leaves no "a" of "Anna".
    forms = [r"[\W_]*".join(words), *sorted((word for word in words if len(word) > 1), key=len, reverse=True)]
    # Only a capital may follow or start a name inside a word: "AnnaWalk" holds one, "banner" does not.
    return re.sub(rf"(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z]))(?i:{'|'.join(forms)})(?![a-z])", code, text)
