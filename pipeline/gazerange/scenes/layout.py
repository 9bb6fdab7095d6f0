"""Keeping a scene file's comments and layout where tomlkit would not."""

import difflib
import json
import re
import tomllib
import uuid

import tomlkit

from gazerange.errors import InputError


def with_object_renamed(text: str, name: str, new_name: str) -> str:
    """tomlkit cannot rename a key in place, so the name is replaced wherever it is the object's key."""
    spellings = (name, f"'{name}'", json.dumps(name), json.dumps(name, ensure_ascii=False))
    key = rf"(?<![\w-])(?:{'|'.join(map(re.escape, spellings))})(?=[ \t]*[.=\]])"
    probe = uuid.uuid4().hex

    def renamed(match: re.Match[str]) -> str:
        try:
            probed = tomllib.loads(text[: match.start()] + probe + text[match.end() :])
        except tomllib.TOMLDecodeError:
            return match[0]
        return tomlkit.key(new_name).as_string() if probe in probed.get("objects", {}) else match[0]

    new_text = re.sub(key, renamed, text)
    if name in tomllib.loads(new_text)["objects"]:
        raise InputError(f"'{name}' is spelt with escapes in the scene file. Rename it in a text editor.")
    return new_text


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def with_comments_in_place(old: str, new: str) -> str:
    """tomlkit files a comment above a header under the table before, so it would go or move with that one."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    changes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    lines: list[str] = []
    for change, start, end, new_start, new_end in changes:
        added = after[new_start:new_end]
        splits_comment_from_header = (
            change == "insert"
            and 0 < end < len(before)
            and _is_comment(before[end - 1])
            and before[end][0] == "["
        )
        if splits_comment_from_header:
            at = len(lines)
            while at and (_is_comment(lines[at - 1]) or not lines[at - 1].strip()):
                at -= 1
            lines.insert(at or len(lines), "".join(added).rstrip() + "\n")  # the file's title stays on top
        else:
            lines += added + [line for line in before[start:end] if _is_comment(line) and line not in added]
    return "".join(lines)
