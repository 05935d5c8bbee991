"""Any text as TOML holds it: as a string, as a key or in a comment."""

import json
import re


def toml_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_text(key)


def toml_comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text)
